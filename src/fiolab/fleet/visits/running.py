"""The steps of a run: open it, start each host, and follow it to its end."""

import time
from collections.abc import Callable
from pathlib import Path

from fiolab.errors import FiolabError
from fiolab.fleet import standalone
from fiolab.fleet.follow import Follower
from fiolab.fleet.meters import store_csv
from fiolab.fleet.remote import HostError
from fiolab.fleet.start import Refused, SameMachine, start
from fiolab.fleet.visits.visit import Outcome, Visit
from fiolab.model.plan import Expected, Progress
from fiolab.plan.points import expected_params
from fiolab.store.folder import HostFolder, RunFolder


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
    return _alone(visit, _start)


def follow_host(visit: Visit) -> Outcome:
    return _alone(visit, _follow)


def _alone(visit: Visit, step: Callable[[Visit, HostFolder], Outcome]) -> Outcome:
    """One process at a time talks to a host about a run. `status` gives way; the others wait."""
    folder, once = visit.run.host(visit.host), visit.order.once
    while folder.path.exists() and not visit.abandoned():
        with folder.visited(patience=0 if once else 1) as alone:
            if once and (not alone or visit.run.has_controller()):
                break
            if alone:
                return step(visit, folder)
    return {"over": True}


def _start(visit: Visit, folder: HostFolder, waits: int = 0) -> Outcome:
    manifest = visit.run.read_manifest()
    progress, plan = folder.read_progress(), folder.read_plan()
    remote = visit.in_run(folder, manifest, progress)
    # A fork costs more than all of a short run's polls, so one that need not be given up is kept.
    follow = visit.has_own_fork and "follow" not in visit.variables["ansible_skip_tags"]
    try:
        whole = plan and progress.state == "done" and set(plan.samples()) <= folder.collected()
        if whole and plan and not plan.refusals and not manifest.adaptive:
            return _over(visit, progress)
        # A resumed host may still be at work, or hold samples that were never fetched.
        if plan and _needs_following(Follower(remote, manifest, folder, plan, progress), visit.run):
            progress.state, progress.problem, progress.lost = "running", None, None
        elif not visit.run.stop_requested():
            progress = start(remote, manifest, folder, progress.written_bytes)
        elif not progress.over:
            progress.state, progress.doing = "stopped", ""
            progress.problem = "the run was stopped. `fiolab resume` continues it."
    except (Refused, HostError) as error:
        # Each other name takes one turn. More means a runner that nobody follows any longer.
        patient = follow and waits < len(visit.variables["ansible_play_batch"]) + 3
        if patient and isinstance(error, SameMachine) and _wait_for(error.other, visit, folder):
            return _start(visit, folder, waits + 1)
        progress.state = "refused" if isinstance(error, Refused) else "failed"
        progress.problem = str(error)
    folder.write_progress(progress)
    if progress.over:
        return _over(visit, progress)
    return {"changed": True} | (_follow(visit, folder) if follow else {"over": False})


def _wait_for(other: str, visit: Visit, folder: HostFolder) -> bool:
    """Two names for one machine are measured in turn. False if this one's turn will not come."""
    if other not in visit.variables["ansible_play_batch"]:
        return False
    progress = folder.read_progress()
    progress.state, progress.problem = "waiting", None
    progress.doing = f"waiting for {other}, which is the same machine"
    folder.write_progress(progress)
    while not visit.abandoned():
        time.sleep(1)
        if visit.run.host(other).read_progress().over:
            return True
    return False


def _needs_following(follower: Follower, run: RunFolder) -> bool:
    """Fetches what the host holds. Its end is the follower's to conclude, unless work is left."""
    runner = follower.recover().text("runner")
    if runner == "absent":
        return False
    work_left = set(follower.plan.samples()) - follower.folder.collected()
    return runner == "running" or run.stop_requested() or not work_left


def _follow(visit: Visit, folder: HostFolder) -> Outcome:
    """Stays with the host if that starves no other of a fork; otherwise polls it once."""
    manifest = visit.run.read_manifest()
    progress, plan = folder.read_progress(), folder.read_plan()
    if progress.over or not plan:
        return {"over": True}
    remote = visit.in_run(folder, manifest, progress)
    follower = Follower(remote, manifest, folder, plan, progress, visit.run.stop_requested)
    hosts, stay = len(visit.variables["ansible_play_batch"]), visit.has_own_fork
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
