"""Starts a run on a host, or whatever is left of it."""

import time
from collections.abc import Collection

from fiolab.collect.facts import read_host
from fiolab.errors import FiolabError
from fiolab.fleet.meters import read_clock
from fiolab.fleet.remote import Remote, Unreachable, command
from fiolab.fleet.revision import revise_plan
from fiolab.fleet.survey import survey_with_fio
from fiolab.model.manifest import Manifest
from fiolab.model.plan import Plan, Progress
from fiolab.model.run import Host
from fiolab.plan import steps
from fiolab.plan.planner import make_plan
from fiolab.store.files import write_whole
from fiolab.store.folder import HostFolder


class Refused(FiolabError):
    """Nothing was run on the host, because it would have been wrong to."""


class SameMachine(Refused):
    """The machine is being measured in this very run, under another name."""

    def __init__(self, other: str) -> None:
        super().__init__(
            f"this is the same machine as {other}, which was being measured at the time. Run "
            "`fiolab resume` once that has ended, or list the targets of both under one name."
        )
        self.other = other


def start(
    remote: Remote, manifest: Manifest, folder: HostFolder, written: dict[int, int]
) -> Progress:
    """A host that has begun keeps its plan, once it is shown to be the same host.

    Planned anew, an experiment that fills its target would shrink to what its own files leave.
    """
    host, raw = survey_with_fio(remote)
    _refuse_if_busy(remote, host.facts.busy)
    try:
        plan = make_plan(manifest, remote.entry, host)
    except FiolabError as error:
        raise Refused(str(error)) from None
    collected = folder.collected()
    begun = collected or folder.read_progress().started or remote.run_id in host.facts.runs
    if begun and (earlier := folder.read_plan()):
        _check_same(read_host(folder.read_entry(), folder.facts.read_bytes()), host, earlier)
        if earlier.refusals.keys() - plan.refusals.keys():
            write_whole(folder.facts, raw)
        plan = _carry_over(earlier, plan, host)
        revise_plan(manifest, folder, plan)
    else:
        folder.write_entry(remote.entry)
        write_whole(folder.facts, raw)
    folder.write_plan(plan)
    if len(plan.refusals) == len(host.targets):
        return Progress(state="refused", written_bytes=written)
    total = len(plan.samples())
    if not (remaining := set(plan.samples()) - collected):
        return Progress(state="done", done=total, total=total, written_bytes=written)
    if remote.entry.metered:
        read_clock(remote, folder, times=5)
    bundle = steps.Steps(manifest, plan, remote.entry, host, remote.run_id, written).text(remaining)
    launched = _launch(remote, remote.script(steps.libraries(manifest, host), bundle))
    now, seconds = time.time(), steps.seconds_for(plan, remaining)
    return Progress(
        state="running",
        doing="starting",
        done=total - len(remaining),
        total=total,
        uid=host.facts.uid,
        started=now,
        seen=now,
        planned_seconds=seconds,
        expected_end=now + seconds,
        unconfirmed_starts=0 if launched else 1,
        written_bytes=written,
        max_written_bytes=manifest.max_written_bytes,
    )


def _launch(remote: Remote, bundle: str) -> bool:
    """False if the reply was lost. The host may be at work even so, and must be followed."""
    try:
        reply = remote.call(["visits"], command("start", bundle))
    except Unreachable:
        return False
    _refuse_if_busy(remote, reply.readings[""].text("busy"))
    return True


def _refuse_if_busy(remote: Remote, holder: str | None) -> None:
    if not holder:
        return
    this_run = remote.description.removesuffix(remote.entry.name)
    if holder.startswith(this_run) and holder != remote.description:
        raise SameMachine(holder.removeprefix(this_run))
    raise Refused(f"the host is busy with {holder}. Wait for it, or end it with `fiolab stop`.")


def _identity(host: Host, refused: Collection[int]) -> dict[str, object]:
    known: dict[str, object] = {"the kernel": host.facts.kernel, "fio": host.facts.fio_version}
    for target in (t for number, t in enumerate(host.targets) if number not in refused):
        facts = target.facts
        # Elsewhere the id follows the device's number, which a reboot may change.
        lasting = facts.filesystem_id if facts.filesystem in ("ext4", "btrfs") else None
        device = (facts.device_model, facts.serial, facts.firmware, facts.capacity_bytes)
        known[f"the device under {target.path}"] = (*device, facts.filesystem, lasting)
    return known


def _check_same(before: Host, now: Host, plan: Plan) -> None:
    was, current = _identity(before, plan.refusals), _identity(now, plan.refusals)
    if changed := [name for name in was if was[name] != current.get(name)]:
        raise Refused(
            f"{' and '.join(changed)} changed since the run began, so new samples would not "
            "belong with the old. Put that back (is the target mounted?), or start a new run."
        )


def _carry_over(earlier: Plan, fresh: Plan, host: Host) -> Plan:
    """The earlier plan, with the sysfs paths of today: a reboot may rename the disks."""
    if [point.params for point in earlier.points] != [point.params for point in fresh.points]:
        raise Refused("the host no longer has the points that it began with. Start a new run.")
    # A target that was refused has nothing to carry over, and may have been mended.
    offset = len(earlier.preparations)
    if mended := earlier.refusals.keys() - fresh.refusals.keys():
        earlier.preparations += fresh.preparations
    for index, (old, new) in enumerate(zip(earlier.points, fresh.points, strict=True)):
        if old.target in mended:
            earlier.points[index] = new.model_copy(
                update={"needs": [offset + n for n in new.needs]}
            )
            earlier.refusals.pop(old.target, None)
        if old.settings and new.skip:
            raise Refused(f"{new.skip}. Resume with the options that the run began with.")
        old.settings = new.settings
    # Its own test files may now fill a folder; a device must pass its guard again.
    for number, target in enumerate(host.targets):
        if number in fresh.refusals.keys() - earlier.refusals.keys() and (
            target.facts.kind != "directory" or not target.facts.writable
        ):
            raise Refused(fresh.refusals[number])
    return earlier
