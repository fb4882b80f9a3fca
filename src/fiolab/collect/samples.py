"""Reads one sample's files, and merges fio's figures with the collectors'."""

import re
from functools import partial
from pathlib import Path

from fiolab.analysis.evidence import Evidence
from fiolab.collect.counters import counters
from fiolab.collect.fio.logs import read_timelines
from fiolab.collect.fio.output import Unreadable
from fiolab.collect.fio.parse import parse_output
from fiolab.collect.readings import Readings, Section
from fiolab.model.experiment import Experiment
from fiolab.model.facts import HostFacts, TargetFacts
from fiolab.model.plan import Point
from fiolab.model.result import Timeline
from fiolab.model.run import Sample

# fio lists the engines that it was built with; only trying one shows that the kernel forbids it.
_ENGINE_REFUSED = re.compile(r"err=(1|13|38)/.*func=io_queue_init|doesn't support io_uring")


def fill(
    sample: Sample,
    folder: Path,
    point: Point,
    experiment: Experiment,
    host: HostFacts,
    target: TargetFacts,
) -> None:
    """Raises OSError or Unreadable if the stored files are damaged."""
    sample.job_file = partial(_text, folder / "job.fio")
    readings = Readings((folder / "readings.txt").read_bytes())
    end = readings["end"]
    if not end.values:
        raise Unreadable("its readings are cut short")
    if "exit" not in end:
        sample.status = "skipped" if "skipped" in end else "failed"
        sample.reason = end.text(sample.status)
        return
    if end.number("exit") != 0 or "time_limit" in end:
        _fail(sample, folder, end)
        return
    output = parse_output((folder / "fio.json").read_bytes())
    if output.error or not output.results:
        sample.status, sample.reason = "failed", output.error or "fio ended without doing any I/O"
        return
    evidence = Evidence(
        output.results, counters(readings["before"], readings["after"]), host, target
    )
    metrics = evidence.metrics()
    if extents := [int(count) for count in readings["after"].all("extents") if count.isdigit()]:
        metrics["extents"] = sum(extents)
    sample.status, sample.reason, sample.results = "ok", None, output.results
    sample.flags = tuple(evidence.flags(point.cached, experiment.latency_only))
    sample.evidence = metrics
    sample.timelines = partial(_timelines, folder)


def _fail(sample: Sample, folder: Path, end: Section) -> None:
    """A failed sample keeps no figures: those of a job that broke off would only mislead."""
    said = (_text(folder / "fio.log") or "") + (_text(folder / "fio.json") or "").partition("{")[0]
    lines = [line.strip() for line in said.split("\n") if line.strip()]
    sample.status = "failed"
    if limit := end.text("time_limit"):
        sample.reason = (
            f"fio was still running after {limit} s and was ended; "
            "if the device is merely slow, raise --time-limit"
        )
    elif _ENGINE_REFUSED.search(said):
        sample.status, sample.reason = "skipped", "the host's kernel does not allow this engine"
    else:
        cause = " ".join([line for line in lines if not line.startswith("note:")][:2])
        # Without the process and the offset, like failures read alike and can be counted.
        cause = re.sub(r"pid=\d+, |: \w+ offset=\d+, buflen=\d+", "", cause)[:300]
        sample.reason = cause or f"fio ended with status {end.text('exit')}"


def _text(path: Path) -> str | None:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None


def _timelines(folder: Path) -> list[Timeline]:
    try:
        return read_timelines(sorted(folder.glob("*.*.log")))
    except (OSError, Unreadable):
        return []
