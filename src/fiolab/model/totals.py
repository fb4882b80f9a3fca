"""Adds up a sample's directions and jobs."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from fiolab.model.merge import known_sum, merge_latency
from fiolab.model.result import Result
from fiolab.model.workload import Workload

TOTAL = "total"


def reporting_groups(jobs: Iterable[tuple[str, Workload]]) -> list[list[str]]:
    """The jobs that have one total: each alone, or those that `group_reporting` joins."""
    groups: list[list[str]] = []
    joined: list[str] | None = None
    for name, job in jobs:
        joined = None if job.waits else joined
        if job.options.get("group_reporting", "0") == "0":
            groups.append([name])
        elif joined:
            joined.append(name)
        else:
            groups.append(joined := [name])
    return groups


def totals(results: Sequence[Result], singles: bool) -> list[Result]:
    """One for each reporting group. With `singles`, also where there is nothing to add."""
    jobs = _by_job(results)
    found = []
    for names in reporting_groups((name, _options(own)) for name, own in jobs.items()):
        parts = [result for name in names for result in jobs[name]]
        if singles or names[1:] or (parts[1:] and not _verifies_after(parts)):
            found.append(total(parts))
    return found


def total(results: Sequence[Result]) -> Result:
    """All of their I/O, over the time from the first one's start to the last one's end."""
    if len(results) == 1:
        return replace(results[0], direction="total")
    jobs = _by_job(results)
    seconds = _span(jobs.values())

    def spread(amounts: Iterable[tuple[float, float]]) -> float:
        return sum(rate * (lasted / seconds if seconds else 1) for rate, lasted in amounts)

    def cpu(kind: str) -> float | None:
        shares = [(getattr(own[0], kind), job_seconds(own)) for own in jobs.values()]
        return None if any(share is None for share, _ in shares) else spread(shares)

    counts = [result.io_count or result.iops * result.runtime_s for result in results]
    return Result(
        job="+".join(jobs),
        direction="total",
        iops=spread((result.iops, result.runtime_s) for result in results),
        bytes_per_s=spread((result.bytes_per_s, result.runtime_s) for result in results),
        io_bytes=sum(result.io_bytes for result in results),
        io_count=known_sum(result.io_count for result in results),
        runtime_s=seconds,
        clat=merge_latency([result.clat for result in results], counts),
        lat=merge_latency([result.lat for result in results], counts),
        sync=merge_latency([result.sync for result in results], counts),
        usr_percent=cpu("usr_percent"),
        sys_percent=cpu("sys_percent"),
        options=results[0].options,
    )


def job_seconds(own: Sequence[Result]) -> float:
    """How long one job ran, from its result in each direction."""
    times = [result.runtime_s for result in own]
    return sum(times) if _verifies_after(own) else max(times)


def _verifies_after(own: Sequence[Result]) -> bool:
    job = _options(own)
    return job.rw in ("write", "randwrite") and "verify_backlog" not in job.options


def _span(jobs: Iterable[Sequence[Result]]) -> float:
    stages: list[list[tuple[float, float]]] = []
    for own in jobs:
        job, start = _options(own), 0.0
        with suppress(ValueError):
            start = job.seconds("startdelay") + job.seconds("ramp_time")
        if job.waits or not stages:
            stages.append([])
        stages[-1].append((start, start + job_seconds(own)))
    return sum(max(end for _, end in s) - min(start for start, _ in s) for s in stages)


def _by_job(results: Sequence[Result]) -> dict[str, list[Result]]:
    jobs: dict[str, list[Result]] = {}
    for result in results:
        jobs.setdefault(result.job, []).append(result)
    return jobs


def _options(own: Sequence[Result]) -> Workload:
    return Workload(own[0].options or {})
