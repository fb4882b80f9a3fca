"""`make soak`: injects faults into runs on ssh hosts, at seeded random moments.

After each run, every sample that a host was seen to finish must be stored under that host, once
and unchanged. The settings must be as before, and no process or file may be left.
"""

import argparse
import json
import os
import random
import signal
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from tests.hosts import TINY, collected, inventory, processes_using, rows, spawn, wait_for
from tests.lab.loop import LoopDisk, sh
from tests.lab.servers import login, sshd

FAULTS_A_RUN = 10
SETTINGS = [*TINY, "--set", "read_ahead_kb=8,16"]
CLONES = 512
MANY_FILES = [*TINY[:3], f"--set=numjobs={CLONES}", "--set=size=16k", "--set=runtime=0.1"]
MANY_FILES += ["--set=ioengine=psync", "--set=direct=false"]
# The hosts' shell. Each file in `damage` spoils one reply: it names the percentage that arrives.
SHELL = """#!/bin/sh
cd {folder}
for order in damage/*; do
    if [ -e "$order" ] && mv "$order" done/ 2>/dev/null; then
        sh "$@" >reply.$$
        head -c $(($(wc -c <reply.$$) * ${{order##*.}} / 100)) reply.$$
        exec rm reply.$$
    fi
done
exec sh "$@"
"""


class Scenario(NamedTuple):
    name: str
    # Each host's state folder and disk, by number.
    hosts: dict[str, tuple[int, int]]
    sweep: list[str]
    repeats: int
    points: int = 1
    # The host finishes before anything is fetched, so the faults hit the transfer.
    backlog: bool = False


SCENARIOS = [
    Scenario("one host", {"a": (0, 0)}, SETTINGS, 15, points=2),
    Scenario("two names for one machine", {"a": (0, 0), "b": (0, 1)}, SETTINGS, 8, points=2),
    Scenario("one target for two hosts", {"a": (0, 0), "b": (1, 0)}, TINY, 30),
    Scenario("a backlog of 60,000 files", {"a": (0, 0)}, MANY_FILES, 60, backlog=True),
]


class Faults:
    """Each public method is one, and tells whether it found something to break."""

    def __init__(self, folder, disk, port, chance):
        self._folder, self._disk, self._port, self._chance = folder, disk, port, chance
        self.controller = None

    def _kill(self, pids, number=signal.SIGKILL):
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, number)
        return bool(pids)

    def _damage(self, percent):
        """Up to four replies in a row, which is more than one call's retries."""
        orders = [
            self._folder / f"damage/{time.time_ns()}.{percent()}"
            for _ in range(self._chance.randint(1, 4))
        ]
        for order in orders:
            order.touch()
        wait_for(lambda: not orders[0].exists() or self.controller.poll() is not None, "a call")
        return not orders[0].exists()

    def kill_controller(self):
        return self._kill([self.controller.pid])

    def ctrl_c(self):
        return self._kill([self.controller.pid], signal.SIGINT)

    def kill_runner(self):
        return self._kill(on_hosts(self._folder)[:1])

    def terminate_runner(self):
        return self._kill(on_hosts(self._folder)[:1], signal.SIGTERM)

    def kill_everything_on_the_host(self):
        return self._kill(on_hosts(self._folder))

    def cut_connections(self):
        clients = lambda: processes_using(f"Port={self._port}")  # noqa: E731
        wait_for(lambda: self.controller.poll() is not None or self._kill(clients()), "a call")
        return self.controller.poll() is None

    def truncate_replies(self):
        return self._damage(lambda: self._chance.randrange(1, 100))

    def empty_replies(self):
        return self._damage(lambda: 0)

    def read_only_target(self):
        refused = sh("sh", "-c", f"mount -o remount,ro {self._disk.path} 2>&1", check=False)
        time.sleep(0.5)
        sh("mount", "-o", "remount,rw", self._disk.path)
        return not refused


KINDS = [name for name in vars(Faults) if name[0] != "_"]


def on_hosts(folder):
    """A runner first, then all that it started. Only they have such a folder in their name."""
    return sorted(pid for n in (0, 1) for pid in processes_using(f"{folder}/state{n}/runs/"))


class Soak:
    def __init__(self, folder, disks, port, seed):
        self.folder, self.disks, self.port = folder, disks, port
        self.chance, self.injected = random.Random(seed), Counter()
        self.faults = Faults(folder, disks[0], port, self.chance)
        (folder / "damage").mkdir(), (folder / "done").mkdir()
        (folder / "shell").write_text(SHELL.format(folder=folder))
        (folder / "shell").chmod(0o755)

    def run(self, scenario, run):
        shared = login(self.folder, self.port) | {"ansible_shell_executable": self.folder / "shell"}
        hosts = {
            name: shared
            | {"fiolab_state_dir": self.folder / f"state{state}"}
            | {"fiolab_targets": self.disks[disk].path}
            for name, (state, disk) in scenario.hosts.items()
        }
        path = inventory(self.folder, **hosts)
        begin = ["run", *scenario.sweep, "--repeats", scenario.repeats, "-i", path, "--out", run]
        self.seen, self.allowance = {}, FAULTS_A_RUN
        if scenario.backlog:
            with spawn(self.folder, *begin, "--detach") as started:
                assert started.wait() == 0, started.stdout.read()
            wait_for(lambda: not on_hosts(self.folder), "the backlog", seconds=1800)
            assert len(list(self.folder.glob("state0/runs/*/out/*/*"))) > 60_000
        while True:
            # A runner that was hit a moment ago may still be on its way out.
            undisturbed = not self.allowance and not on_hosts(self.folder)
            code, said = self.attempt(
                ["resume", run] if (run / "run.json").exists() else begin, run
            )
            wait_for(lambda: not processes_using("playbooks/run.yml", self.folder), "Ansible")
            if code == 0:
                return
            assert not undisturbed, f"it does not complete, though nothing is broken:\n{said}"

    def attempt(self, command, run):
        self.observe(run)
        with ExitStack() as stack:
            # A `status` that is asking the hosts must be in nobody's way.
            if command[0] == "resume" and self.chance.random() < 0.3:
                status = stack.enter_context(spawn(self.folder, "status", run))
                stack.callback(status.communicate)
                time.sleep(self.chance.uniform(0, 2))
            controller = self.faults.controller = stack.enter_context(spawn(self.folder, *command))
            while self.allowance and controller.poll() is None:
                time.sleep(self.chance.uniform(0.3, 5))
                self.observe(run)
                kind = self.chance.choice(KINDS)
                if controller.poll() is None and getattr(self.faults, kind)():
                    self.injected[kind] += 1
                    self.allowance -= 1
            said = controller.communicate()[0]
        for order in self.folder.glob("damage/*"):
            order.unlink(missing_ok=True)
        assert "Traceback" not in said and "Another fiolab" not in said, said
        self.observe(run)
        return controller.returncode, said

    def observe(self, run):
        """Notes every finished sample, on a host or here. None may ever change."""
        for file in (
            *self.folder.glob("state?/runs/*/out/*/fio.json"),
            *run.glob("*/*/s*/0*/*.json"),
        ):
            with suppress(FileNotFoundError):
                key, content = (file.parts[-4][-1], file.parts[-2]), file.read_bytes()
                assert self.seen.setdefault(key, content) == content, f"{file} changed"

    def check(self, scenario, run):
        stored = {(s.parts[-3], s.name): (s / "fio.json").read_bytes() for s in collected(run)}
        count = len(scenario.hosts) * scenario.points * scenario.repeats
        assert stored == self.seen
        assert len(set(stored.values())) == count
        assert {row["status"] for row in rows(run)} == {"ok"}
        for (host, name), content in stored.items():
            logs = len(list(run.glob(f"hosts/{host}/samples/{name}/*.*.log")))
            assert logs == 2 * (CLONES if scenario.backlog else 1), (host, name, logs)
            # fio's own word for which disk it measured.
            disks = {disk["name"] for disk in json.loads(content).get("disk_util", [])}
            assert disks <= {self.disks[scenario.hosts[host][1]].sysfs.name}, (host, name)
        assert not on_hosts(self.folder)
        assert not list(self.folder.glob("state?"))
        assert [disk.leftovers() for disk in self.disks] == [[], []]
        assert not list(run.rglob(".*")), list(run.rglob(".*"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="fiolab-soak-"))
    print(f"Working in {folder}, which is kept if anything is wrong.")
    with LoopDisk(folder / "a") as first, LoopDisk(folder / "b") as second, sshd(folder) as port:
        soak = Soak(folder, (first, second), port, given.seed)
        settings = [disk.sysfs / "queue/read_ahead_kb" for disk in soak.disks]
        original = [setting.read_text() for setting in settings]
        # A backlog takes minutes to make.
        for number, scenario in enumerate(cycle([*SCENARIOS, *SCENARIOS[:-1] * 2]), 1):
            soak.run(scenario, run := folder / f"run{number}")
            soak.check(scenario, run)
            assert [setting.read_text() for setting in settings] == original
            total = soak.injected.total()
            print(
                f"Run {number} ({scenario.name}) is whole, after {total} faults in all.", flush=True
            )
            if total >= given.faults:
                break
    sh("rm", "-r", folder)
    print(", ".join(f"{kind.replace('_', ' ')}: {n}" for kind, n in soak.injected.items()))


if __name__ == "__main__":
    main()
