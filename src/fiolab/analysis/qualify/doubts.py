"""Why figures that meet a limit may still say nothing of the device."""

from contextlib import suppress
from dataclasses import replace

from fiolab.analysis.qualify.devices import Device
from fiolab.analysis.qualify.matching import Match
from fiolab.model.profile import Limit
from fiolab.model.result import Result
from fiolab.model.verdict import Check
from fiolab.model.workload import Workload

# A working set of this many times the host's memory rules the cache out.
_TIMES_MEMORY = 4
_UNVERIFIED = (
    "nothing shows that the I/O reached a device (unverified). Use a working set of "
    f"{_TIMES_MEMORY} times the host's memory, or give the profile `accept_flags: [unverified]`"
)
_UNWRITTEN = (
    "The run did not write this device first. If it was never written, or was trimmed, it may "
    "answer reads without reading anything, and far faster than it will in use."
)


def without_pass(check: Check, reason: str) -> Check:
    """Makes a pass inconclusive. A failure stands."""
    return (
        replace(check, outcome="inconclusive", reason=reason) if check.outcome == "pass" else check
    )


def weigh_cache(check: Check, limit: Limit, match: Match, device: Device) -> Check:
    unverified = [sample for sample in match.samples if "unverified" in sample.flags]
    memory = device.host.facts.memory_bytes
    results = [result for sample in unverified for result in sample.results]
    beyond = memory and all(_working_set(result) >= _TIMES_MEMORY * memory for result in results)
    if unverified and not beyond and "unverified" not in limit.accept_flags:
        return without_pass(check, _UNVERIFIED)
    return check


def _working_set(result: Result) -> int:
    """Random reads may fall anywhere in a job's files. Otherwise, only what it moved counts."""
    job = Workload(result.options or {})
    with suppress(ValueError):
        size = job.number("size")
        uniform = job.options.get("random_distribution", "random") == "random"
        if job.random and uniform and result.direction == "read":
            return size
        return min(size, result.io_bytes // job.numjobs)
    return 0


def remarks(limits: list[Limit], checks: list[Check], device: Device) -> list[str]:
    """What the reader of a target's verdict must know beside its checks."""
    facts, said = device.target.facts, list[str]()
    if any(not limit.subject for limit in limits):
        said += facts.health_gaps
    accepted = {flag for limit in limits for flag in limit.accept_flags}
    for flag in accepted & {flag for check in checks for flag in check.flags}:
        said.append(f"The profile lets samples that are flagged {flag} pass.")
    measured = [check for check in checks if check.subject and check.value is not None]
    if any(check.outcome != "pass" for check in measured):
        said += facts.link_limits
    if any(limit.each_direction and limit.metric in ("iops", "bytes_per_s") for limit in limits):
        said.append(
            "A limit on a mix names no direction, so the reads and the writes must each meet it. "
            "For their sum, add `direction: total` to its `where`."
        )
    found = (match for limit in limits if limit.subject for match in device.found(limit.subject))
    rows = (row for match in found for row in match.rows)
    reads = (r for row in rows if row.sample.unwritten for r in row.sample.results)
    if any(result.direction in ("read", "mixed") for result in reads):
        said.append(_UNWRITTEN)
    return said
