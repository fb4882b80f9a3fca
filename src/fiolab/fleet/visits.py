"""What each step of the playbooks does. The action plugin only adapts Ansible to this."""

import getpass
import os
import socket
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from fiolab.analysis.repeats import may_revise
from fiolab.errors import FiolabError
from fiolab.fleet import standalone
from fiolab.fleet.ansible import Order
from fiolab.fleet.follow import Follower
from fiolab.fleet.inventory import Mistake, check_numbers, host_entry, locate
from fiolab.fleet.meters import store_csv
from fiolab.fleet.remote import Execute, HostError, Remote
from fiolab.fleet.start import Refused, start
from fiolab.fleet.survey import survey
from fiolab.model.manifest import Manifest
from fiolab.model.plan import Expected, HostEntry, Progress
from fiolab.plan.points import expected_params
from fiolab.store.folder import HostFolder, RunFolder

Outcome = dict[str, Any]


@dataclass
class Visit:
    """One step on one host."""

    host: str
    variables: Mapping[str, Any]
    execute: Execute
    order: Order

    def entry(self, host: str) -> HostEntry:
        sources = self.variables["ansible_inventory_sources"]
        try:
            entry = host_entry(host, self.variables["hostvars"][host], self.order.targets)
            if entry.labels:
                check_numbers(entry, sources)
        except Mistake as mistake:
            raise locate(mistake, host, sources) from None
        entry.allow_erase, entry.erase_contents = self.order.allow_erase, self.order.erase_contents
        return entry

    def setting(self, host: str, name: str) -> str | None:
        """A variable that is not stored with the run, since it may hold a password."""
        value = self.variables["hostvars"][host].get(name)
        return None if value is None else str(value)

    @cached_property
    def run(self) -> RunFolder:
        return RunFolder(Path(self.order.run or self.variables["_fiolab_opened"]["run"]))

    def remote(self) -> Remote:
        """The host as the inventory has it now."""
        return Remote(self.execute, self.entry(self.host))

    def in_run(self, folder: HostFolder, manifest: Manifest, progress: Progress) -> Remote:
        """The host as the run knows it."""
        entry = folder.read_entry().with_consent_of(self.entry(self.host))
        about = f"run {self.run.path} of {_user()}@{socket.gethostname()}"
        return Remote(self.execute, entry, manifest.id, about, progress.uid)

    def abandoned(self) -> bool:
        """Whether the `fiolab` command that started Ansible has been killed."""
        with suppress(ProcessLookupError):
            os.kill(self.order.controller or os.getpid(), 0)
            return False
        return True


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return str(os.getuid())


def check(visit: Visit) -> Outcome:
    """Runs once, before any host is touched."""
    for host in visit.variables["ansible_play_hosts_all"]:
        visit.entry(host)
    return {}


def open_run(visit: Visit) -> Outcome:
    """Runs once: checks every host's variables, then lists them all in the run folder."""
    entries = [visit.entry(host) for host in visit.variables["ansible_play_hosts_all"]]
    run = visit.run if visit.order.run else standalone.create_run(visit.variables)
    # A resumed run keeps to its own hosts, whatever the inventory has gained since.
    if not run.hosts():
        chosen = run.read_manifest().chosen
        run.write_expected(Expected(params=[expected_params(one) for one in chosen]))
        for entry in entries:
            run.host(entry.name).write_entry(entry)
    meters = {e.name: visit.setting(e.name, "fiolab_meter_command") for e in entries if e.metered}
    commands = {
        host: line for host, line in meters.items() if line and run.host(host).path.exists()
    }
    return {"run": str(run.path.resolve()), "meters": commands}


def start_host(visit: Visit) -> Outcome:
    folder, manifest = visit.run.host(visit.host), visit.run.read_manifest()
    if not folder.path.exists() or visit.abandoned():
        return {"over": True}
    progress, plan = folder.read_progress(), folder.read_plan()
    remote = visit.in_run(folder, manifest, progress)
    try:
        whole = plan and progress.state == "done" and set(plan.samples()) <= folder.collected()
        if whole and not may_revise(manifest):
            return _over(visit, progress)
        # A resumed host may still be at work, or hold samples that were never fetched.
        if plan and _needs_following(Follower(remote, manifest, folder, plan, progress), visit.run):
            progress.state, progress.problem, progress.lost = "running", None, None
        elif not visit.run.stop_requested():
            progress = start(remote, manifest, folder)
        elif not progress.over:
            progress.state, progress.problem = (
                "stopped",
                "the run was stopped. `fiolab resume` continues it.",
            )
    except (Refused, HostError) as error:
        progress.state = "refused" if isinstance(error, Refused) else "failed"
        progress.problem = str(error)
    folder.write_progress(progress)
    return _over(visit, progress) if progress.over else {"changed": True}


def _needs_following(follower: Follower, run: RunFolder) -> bool:
    """Fetches what the host holds. Its end is the follower's to conclude, unless work is left."""
    runner = follower.recover().text("runner")
    if runner == "absent":
        return False
    work_left = set(follower.plan.samples()) - follower.folder.collected()
    return runner == "running" or run.stop_requested() or not work_left


def follow_host(visit: Visit) -> Outcome:
    """Stays with the host if that starves no other of a fork; otherwise polls it once."""
    folder, manifest = visit.run.host(visit.host), visit.run.read_manifest()
    progress, plan = folder.read_progress(), folder.read_plan()
    if progress.over or not plan:
        return {"over": True}
    remote = visit.in_run(folder, manifest, progress)
    follower = Follower(remote, manifest, folder, plan, progress, visit.run.stop_requested)
    hosts = len(visit.variables["ansible_play_batch"])
    stay = hosts <= visit.variables["ansible_forks"]
    # Each round nests one include deeper, so rounds are spread to number under a hundred.
    age = time.time() - (progress.started or 0)
    interval = max(2, hosts / 3) if stay else max(10, progress.planned_seconds / 40, age / 10)
    try:
        if visit.order.once:
            progress.lost, follower.may_start = None, False
            follower.poll()
            return {"over": True}
        while True:
            follower.wait(interval, visit.abandoned, may_linger=stay)
            if visit.abandoned():
                return {"over": True}
            follower.poll(may_linger=stay)
            if progress.over:
                return _over(visit, progress)
            if not stay:
                return {"over": False}
    except (Refused, HostError) as error:
        progress.state, progress.problem = "failed", str(error)
        folder.write_progress(progress)
        return {"over": True}


def _over(visit: Visit, progress: Progress) -> Outcome:
    """A meter's CSV is read last, when it covers the whole run."""
    folder = visit.run.host(visit.host)
    if progress.state == "done" and (path := visit.setting(visit.host, "fiolab_meter_csv")):
        try:
            store_csv(Path(path).expanduser(), folder)
            progress.problem = None
        except FiolabError as error:
            progress.problem = f"{error} Then `fiolab resume` adds the meter's readings."
        folder.write_progress(progress)
    return {"over": True}


def survey_host(visit: Visit) -> Outcome:
    remote = visit.remote()
    _, raw = survey(remote)
    return {"entry": remote.entry.model_dump(), "facts": raw.decode(errors="replace")}


def setup_host(visit: Visit) -> Outcome:
    remote = visit.remote()
    if remote.entry.fio:
        return {"msg": f"nothing to install: fiolab_fio names {remote.entry.fio}"}
    said = remote.call(["setup"], "setup", patience=1800).readings[""]
    if installed := said.text("installed"):
        return {"changed": True, "msg": f"installed {installed}"}
    return {"msg": f"{said.text('present')} is installed already"}


def clean_host(visit: Visit) -> Outcome:
    said = visit.remote().call(["visits"], "clean").readings[""]
    if holder := said.text("busy"):
        raise Refused(f"the host is busy with {holder}. End it first, with `fiolab stop`.")
    if stuck := said.all("kept") + said.all("unrestored"):
        raise HostError(
            f"cannot undo {', '.join(stuck)}. Is it unmounted or read-only, or is --become needed?"
        )
    if "cleaned" not in said:
        return {"msg": "nothing to clean"}
    parts = [f"removed {said.text('cleaned')}"]
    parts += [f"the test files of run {run}" for run in said.all("removed")]
    parts += [f"{len(lost)} samples never collected" for lost in [said.all("unfetched")] if lost]
    return {"changed": True, "msg": ", ".join(parts)}


STEPS: dict[str, Callable[[Visit], Outcome]] = {
    "check": check,
    "open": open_run,
    "start": start_host,
    "follow": follow_host,
    "report": lambda visit: standalone.report(visit.run),
    "survey": survey_host,
    "setup": setup_host,
    "clean": clean_host,
}


def perform(step: str, visit: Visit) -> Outcome:
    try:
        return STEPS[step](visit)
    except (FiolabError, HostError) as error:
        return {"failed": True, "refused": isinstance(error, FiolabError), "msg": str(error)}
    except OSError as error:
        cause = f"cannot store results in {error.filename or 'the run folder'}: {error.strerror}"
        return {
            "failed": True,
            "msg": f"{cause}. The host keeps them: make room, then `fiolab resume`.",
        }
