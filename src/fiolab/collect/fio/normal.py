"""fio's normal text: its runs, their reports, and the few options that it prints."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from fiolab.collect.fio.normal_job import quantity, read_results
from fiolab.collect.fio.output import Entry, Output, Unreadable, early_end, job_error
from fiolab.collect.fio.terse import Line
from fiolab.model.result import Result

_LANDMARK = re.compile(
    r"^(?:<[\w.:-]+> )?(?:"
    r"(?P<job>.{1,300}): \(groupid=(?P<group>\d+), jobs=(?P<jobs>\d+)\): err= ?(?P<error>\d+)"
    r"(?:.{0,300}pid=(?P<pid>\d+)(?:: (?P<time>.*))?)?"
    r"|(?P<announced>.{1,300}): \(g=(?P<g>\d+)\): rw=(?P<rw>\w+), bs=(?P<bs>.{1,200}), "
    r"ioengine=(?P<ioengine>[^,\n]+), iodepth=(?P<iodepth>\d+)"
    r"|(?P<version>fio[- ]\d\S*) *$"
    r"|(?P<summary>Run status group)"
    r")",
    re.MULTILINE,
)
_SIDES = ("read", "write", "trim")
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


@dataclass
class _Run:
    start: int
    version: str | None = None
    # Each group's jobs and their options.
    announced: dict[int, list[tuple[str, dict[str, str]]]] = field(default_factory=dict)
    # By the process id of the first job: a later report of the same process replaces it.
    reports: dict[object, tuple[list[Entry], datetime | None]] = field(default_factory=dict)
    of_clients: bool = False


def read_normal(text: str) -> list[Output]:
    marks = list(_LANDMARK.finditer(text))
    runs, entries, unfinished = [_Run(0)], list[Entry](), False
    for index, mark in enumerate(marks):
        if runs[-1].reports and (mark["announced"] or mark["version"]):
            runs.append(_Run(mark.start()))
        run = runs[-1]
        if mark["job"] == "All clients":
            run.of_clients = True
        elif mark["job"]:
            if not unfinished:
                entries = []
                run.reports[mark["pid"] or index] = entries, _time(mark["time"] or "")
            end = marks[index + 1].start() if index + 1 < len(marks) else len(text)
            entries.append(_entry(mark, text[mark.start() : end], run))
        elif mark["announced"]:
            run.announced.setdefault(int(mark["g"]), []).append((mark["announced"], _options(mark)))
        elif mark["version"]:
            run.version = mark["version"]
        unfinished = bool(mark["job"]) and mark["job"] != "All clients"
    if unfinished and runs[-1].announced:
        # Clones or whole jobs may be missing. A job pasted without fio's opening lines is let by.
        raise Unreadable("it is cut short before fio's closing 'Run status' lines")
    if runs[-1].announced and not runs[-1].reports and ";fio" not in text:
        raise Unreadable("fio started, but its results are missing")
    ends = [run.start for run in runs[1:]] + [len(text)]
    return [
        Output(
            tuple(entries),
            run.version,
            time,
            f"client {number}" if run.of_clients else None,
            early_end(text[run.start : end]),
        )
        for run, end in zip(runs, ends, strict=True)
        for number, (entries, time) in enumerate(run.reports.values(), 1)
    ]


def _entry(mark: re.Match[str], text: str, run: _Run) -> Entry:
    job, group, jobs = mark["job"], int(mark["group"]), int(mark["jobs"])
    # An entry of several jobs is its whole group, and has only the options that all share.
    alike = [o for name, o in run.announced.get(group, []) if jobs > 1 or name == job] or [{}]
    options = {k: v for k, v in alike[0].items() if all(other.get(k) == v for other in alike)}
    if jobs > 1:
        options["numjobs"] = str(jobs)
    error = job_error(job, int(mark["error"]), mark[0])
    return Entry(job, group, read_results(job, text, jobs), error, options)


def _options(mark: re.Match[str]) -> dict[str, str]:
    options = {name: mark[name] for name in ("rw", "ioengine", "iodepth")}
    # A range each for reads, writes and trims.
    ranges = re.findall(r"([\d.]+[a-zA-Z]*)-([\d.]+[a-zA-Z]*)", mark["bs"])
    words = [word in mark["rw"] or (word != "trim" and "rw" in mark["rw"]) for word in _SIDES]
    used = {sizes for sizes, is_used in zip(ranges, words, strict=False) if is_used}
    if len(used) == 1:
        least, most = (round(quantity(size, old=not size.endswith("B"))) for size in used.pop())
        options |= {"bs": str(most)} if least == most else {"bsrange": f"{least}-{most}"}
    return options


def _time(text: str) -> datetime | None:
    """The host's local time, which names no zone and is taken as UTC."""
    match = re.match(r"\w{3} (\w{3}) +(\d\d?) (\d\d):(\d\d):(\d\d) (\d{4})", text)
    if not match or match[1] not in _MONTHS:
        return None
    day, hour, minute, second, year = map(int, match.groups()[1:])
    return datetime(year, _MONTHS.index(match[1]) + 1, day, hour, minute, second, tzinfo=UTC)


def sharpen(outputs: list[Output], lines: list[Line]) -> list[Output]:
    """Where terse lines repeat the text, takes their figures, which are not rounded."""
    waiting: dict[object, deque[Entry]] = defaultdict(deque)
    for line in lines:
        waiting[_key(line.entry)].append(line.entry)

    def sharper(entry: Entry) -> Entry:
        if not waiting[_key(entry)]:
            return entry
        exact = waiting[_key(entry)].popleft().results
        return replace(entry, results=tuple(map(_sharper, entry.results, exact)))

    return [replace(output, entries=tuple(map(sharper, output.entries))) for output in outputs]


def _key(entry: Entry) -> object:
    return entry.job, entry.group, tuple((r.direction, r.runtime_s) for r in entry.results)


def _sharper(text: Result, terse: Result) -> Result:
    # Where the text has percentiles of total latency, those are the ones in the terse line.
    listed = text.clat.percentiles if text.lat.percentiles else terse.clat.percentiles
    return replace(
        text,
        iops=terse.iops or text.iops,
        bytes_per_s=terse.bytes_per_s if terse.bytes_per_s > 2**17 else text.bytes_per_s,
        io_bytes=terse.io_bytes if terse.io_bytes > 2**17 else text.io_bytes,
        clat=replace(terse.clat, percentiles=listed),
        lat=replace(terse.lat, percentiles=text.lat.percentiles),
    )
