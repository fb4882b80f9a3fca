"""`make soak`: injects faults into runs on an ssh host, at seeded random moments.

After each run, every sample must be there exactly once and unchanged since it was first seen, the
settings must be as before, and no process or file may be left.
"""

import argparse
import os
import random
import signal
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from tests.hosts import TINY, collected, inventory, processes_using, rows, spawn, wait_for
from tests.lab.loop import LoopDisk, sh
from tests.lab.servers import login, sshd

REPEATS = 10
SWEEP = [*TINY, "--set", "read_ahead_kb=8,16", "--repeats", REPEATS]


class Faults:
    """Each tells whether it found something to break."""

    def __init__(self, folder, disk, port):
        self.state, self.disk, self.port = folder / "state", disk, port
        self.controller = None

    def _kill(self, pids, number=signal.SIGKILL):
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, number)
        return bool(pids)

    def on_host(self):
        """The runner first, then all that it started. Only they have this folder in their name."""
        return sorted(processes_using(f"{self.state}/runs/"))

    def kill_controller(self):
        return self._kill([self.controller.pid])

    def ctrl_c(self):
        return self._kill([self.controller.pid], signal.SIGINT)

    def kill_runner(self):
        return self._kill(self.on_host()[:1])

    def terminate_runner(self):
        return self._kill(self.on_host()[:1], signal.SIGTERM)

    def kill_everything_on_the_host(self):
        return self._kill(self.on_host())

    def cut_connections(self):
        return self._kill(processes_using(f"Port={self.port}"))

    def read_only_target(self):
        refused = sh("sh", "-c", f"mount -o remount,ro {self.disk.path} 2>&1", check=False)
        time.sleep(0.5)
        sh("mount", "-o", "remount,rw", self.disk.path)
        return not refused


KINDS = [name for name in vars(Faults) if name[0] != "_" and name != "on_host"]


def one_run(folder, run, hosts, faults, chance, injected):
    seen, allowance = {}, 8
    while True:
        # A runner that was hit a moment ago may still be on its way out.
        undisturbed = not allowance and not faults.on_host()
        started = (run / "run.json").exists()
        command = ["resume", run] if started else ["run", *SWEEP, "-i", hosts, "--out", run]
        with spawn(folder, *command) as faults.controller:
            while allowance and faults.controller.poll() is None:
                time.sleep(chance.uniform(0.5, 7))
                kind = chance.choice(KINDS)
                if faults.controller.poll() is None and getattr(faults, kind)():
                    injected[kind] += 1
                    allowance -= 1
            said = faults.controller.communicate()[0]
        assert "Traceback" not in said, said
        wait_for(lambda: not processes_using(f"--inventory={hosts}"), "Ansible to end")
        for sample in collected(run):
            content = (sample / "fio.json").read_bytes() if (sample / "fio.json").exists() else b""
            assert seen.setdefault(sample.name, content) == content, f"{sample} changed"
        if faults.controller.returncode == 0:
            return
        assert not undisturbed, f"it does not complete, though nothing is broken:\n{said}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    chance, injected, runs = random.Random(given.seed), Counter(), 0
    folder = Path(tempfile.mkdtemp(prefix="fiolab-soak-"))
    print(f"Working in {folder}, which is kept if anything is wrong.")
    with LoopDisk(folder / "disk") as disk, sshd(folder) as port:
        faults = Faults(folder, disk, port)
        host = login(folder, port) | {"fiolab_state_dir": faults.state, "fiolab_targets": disk.path}
        hosts = inventory(folder, host=host)
        setting = disk.sysfs / "queue/read_ahead_kb"
        original = setting.read_text()
        while injected.total() < given.faults:
            runs += 1
            run = folder / f"run{runs}"
            one_run(folder, run, hosts, faults, chance, injected)
            found = [(r["params"]["read_ahead_kb"], r["repeat"], r["status"]) for r in rows(run)]
            assert found == [(kb, n + 1, "ok") for kb in (8, 16) for n in range(REPEATS)], found
            assert len({(s / "fio.json").read_bytes() for s in collected(run)}) == len(found)
            assert setting.read_text() == original
            assert not processes_using(faults.state)
            assert not faults.state.exists()
            assert disk.leftovers() == []
            assert not list(run.rglob(".*")), list(run.rglob(".*"))
            print(f"run {runs} is whole, after {injected.total()} faults in all", flush=True)
    sh("rm", "-r", folder)
    print(", ".join(f"{kind.replace('_', ' ')}: {count}" for kind, count in injected.items()))


if __name__ == "__main__":
    main()
