"""Sorts terse lines into fio processes.

The lines hold no time and no process id, so clones (to be added), appended runs (repeats) and
the reports of --status-interval (of which the last counts) look alike but for their figures.
"""

from itertools import groupby

from fiolab.collect.fio.output import Output, early_end
from fiolab.collect.fio.terse import Line


def read_terse(lines: list[Line], messages: str) -> list[Output]:
    servers = [line for line in lines if line.entry.job != "All clients"]
    of_clients = len(servers) < len(lines)
    reports = [part for run in _split_at_restarts(servers) for part in _split_by_share(run)]
    final: list[list[Line]] = []
    running = False
    for report in reports:
        running = bool(final) and not of_clients and _continues(final[-1], report, running)
        if running:
            final.pop()
        final.append(report)
    return [
        Output(
            tuple(line.entry for line in report),
            report[0].version,
            host=f"client {number}" if of_clients else None,
            ended=early_end(messages),
        )
        for number, report in enumerate(final, 1)
    ]


def _job(line: Line) -> tuple[int, str]:
    return line.entry.group, line.entry.job


def _split_at_restarts(lines: list[Line]) -> list[list[Line]]:
    """A report has one set of disk statistics, and goes through its groups and jobs once."""
    reports: list[list[Line]] = []
    seen: set[tuple[int, str]] = set()
    for (job, disks), same in groupby(lines, lambda line: (_job(line), line.disks)):
        last = reports[-1][-1] if reports else None
        if not last or job in seen or job[0] < last.entry.group or disks != last.disks:
            reports.append([])
            seen.clear()
        reports[-1] += same
        seen.add(job)
    return reports


def _split_by_share(lines: list[Line]) -> list[list[Line]]:
    """Without disk statistics: the lines of one group have 100% of its bandwidth together."""
    busy_disk = any(field not in ("0", "0.00%") for field in lines[0].disks[1:])
    if busy_disk or lines[-1].entry.group or not any(line.share for line in lines):
        return [lines]
    sizes = [size for size in range(len(lines), 0, -1) if len(lines) % size == 0]
    splits = [[lines[at : at + size] for at in range(0, len(lines), size)] for size in sizes]
    return min(splits, key=lambda split: sum(map(_miss, split)) / len(split))


def _miss(report: list[Line]) -> float:
    longest = max(line.seconds for line in report) or 1
    return abs(100 - sum(line.share * line.seconds / longest for line in report))


def _continues(earlier: list[Line], later: list[Line], running: bool) -> bool:
    if list(map(_job, earlier)) != list(map(_job, later)):
        return False
    pairs = list(zip(earlier, later, strict=True))
    if any(x > y for a, b in pairs for x, y in zip(a.counters, b.counters, strict=False)):
        return False
    # A repeat runs about as long as the run before it, or moves as much. Only the last report
    # of a series can follow closely on another.
    return running or any(
        b.seconds > a.seconds * 1.05 + 0.1 and _moved(b) > _moved(a) * 1.001 for a, b in pairs
    )


def _moved(line: Line) -> int:
    return sum(result.io_bytes for result in line.entry.results)
