"""Decides one limit on one target."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fiolab.analysis.intervals import Interval
from fiolab.analysis.qualify.matching import Match
from fiolab.analysis.sequential import Looks
from fiolab.analysis.shortfalls import missed_rate
from fiolab.model.flags import FLAGS
from fiolab.model.manifest import Manifest
from fiolab.model.metrics import PERCENTILES
from fiolab.model.profile import FEWEST_SAMPLES, INTACT, Limit, verifies
from fiolab.model.run import Sample
from fiolab.model.verdict import Check, Outcome
from fiolab.units import plural

BAD_OFFSET = "first_bad_offset"
_HEALTH_LOST = "health_readings_lost"
_VERIFY = re.compile(r"^\s*verify(_pattern)?\s*=(?!\s*(0|none|null)\s*$)", re.MULTILINE)
STRADDLES = "the interval includes the limit"
# fio's latency bins are 1.6% wide, so equal percentiles do not show that there is no doubt.
_HALF_A_BIN = 0.008


def blank(limit: Limit, reason: str | None = None) -> Check:
    check = Check(limit.name, limit.metric, reason=reason, subject=limit.subject)
    if limit.metric != INTACT:
        check.comparison = limit.comparison
        check.threshold = None if limit.relative else limit.value
    return check


def decide(limit: Limit, interval: Interval, threshold: float) -> Outcome:
    """By the whole interval, never by the mean."""
    assert interval.low is not None and interval.high is not None
    met = [limit.met(end, threshold) for end in (interval.low, interval.high)]
    return "pass" if all(met) else "inconclusive" if any(met) else "fail"


def objection(samples: Sequence[Sample]) -> str | None:
    """Why these samples cannot pass, whatever their figures."""
    if lost := [sample for sample in samples if sample.status != "ok"]:
        alike = sum(sample.status == lost[0].status for sample in lost)
        return f"{plural(alike, 'sample')} {lost[0].status}: {lost[0].reason}"
    if any("cache-hit" in sample.flags for sample in samples):
        return "the I/O did not all reach the device (cache-hit)"
    return None


def underloaded(samples: Sequence[Sample]) -> str | None:
    """A latency at a lighter load than was asked for is not the one that a limit is about."""
    missed = (missed_rate(result) for sample in samples for result in sample.results)
    return (said := next(filter(None, missed), None)) and f"{said} (rate-missed)"


def figures(limit: Limit, match: Match) -> list[float]:
    return [row.metrics[limit.metric] for row in match.rows if limit.metric in row.metrics]


def check_figures(limit: Limit, match: Match, threshold: float | None, looks: Looks) -> Check:
    """With no threshold, the figures are given and nothing is decided."""
    check = blank(limit, objection(match.samples) or underloaded(match.samples))
    check.flags, check.notes = flags_of(match.samples), tuple(match.notes)
    if not (values := figures(limit, match)):
        check.reason = check.reason or f"{limit.metric} was not measured"
        return check
    check.samples, check.threshold = len(values), threshold
    enough = len(values) >= FEWEST_SAMPLES
    if limit.by_worst:
        check.value = max(values)
        if threshold is not None:
            check.outcome = "pass" if limit.met(check.value, threshold) else "fail"
    else:
        interval = _widened(looks.interval(values), limit.metric)
        check.value, check.low, check.high = interval.mean, interval.low, interval.high
        check.confidence = looks.confidence if len(values) > 1 else None
        if enough and threshold is not None:
            check.outcome = decide(limit, interval, threshold)
    check.margin = _margin(limit, check.value, threshold)
    if len(values) < len(match.samples):
        check.reason = check.reason or f"{limit.metric} was not measured in every sample"
    if not enough and check.outcome != "fail":
        few = f"{plural(len(values), 'sample')}, and a limit needs {FEWEST_SAMPLES}"
        check.reason = check.reason or few
    if check.outcome == "inconclusive" and threshold is not None:
        check.reason = check.reason or STRADDLES
    elif check.outcome == "pass" and check.reason:
        check.outcome = "inconclusive"
    return check


def health_lost(samples: Sequence[Sample]) -> bool:
    return any(sample.evidence.get(_HEALTH_LOST) for sample in samples)


def check_health(limit: Limit, samples: Sequence[Sample]) -> Check:
    """A reading, not a measurement: it needs no interval."""
    lost = "health could be read before the run, but not after" if health_lost(samples) else None
    values = [s.evidence[limit.metric] for s in samples if limit.metric in s.evidence]
    if not values:
        return blank(limit, lost or f"{limit.metric} was not measured")
    check = blank(limit, lost)
    check.value = min(values) if limit.floor else max(values)
    check.samples, check.margin = 1, _margin(limit, check.value, limit.value)
    if not limit.met(check.value, limit.value):
        check.outcome = "fail"
    elif not lost:
        check.outcome = "pass"
    return check


def verified_bytes(sample: Sample) -> int:
    return sum(
        result.io_bytes
        for result in sample.results
        if result.direction == "read" and verifies(result.options or {})
    )


def verifying(samples: Sequence[Sample], manifest: Manifest) -> list[Sample]:
    """Those that answer yes or no: does the data read back? The job decides, never its name."""
    asking = {c.name for c in manifest.chosen if any(map(_VERIFY.search, c.templates.values()))}

    def meant_to(sample: Sample) -> bool:
        if sample.status == "ok" or sample.experiment not in asking:
            return False
        return (job := sample.job_file()) is None or bool(_VERIFY.search(job))

    return [s for s in samples if BAD_OFFSET in s.evidence or verified_bytes(s) or meant_to(s)]


def check_intact(name: str, samples: Sequence[Sample], notes: Sequence[str] = ()) -> Check:
    check = Check(name, INTACT, flags=flags_of(samples), notes=tuple(notes), samples=len(samples))
    if corrupt := [sample for sample in samples if BAD_OFFSET in sample.evidence]:
        first = min(corrupt, key=lambda sample: sample.evidence[BAD_OFFSET])
        check.outcome, check.reason = "fail", first.reason
        check.first_bad_offset = int(first.evidence[BAD_OFFSET])
    else:
        check.reason = objection(samples)
        check.outcome = "inconclusive" if check.reason else "pass"
    return check


def flags_of(samples: Sequence[Sample]) -> tuple[str, ...]:
    return tuple(flag for flag in FLAGS if any(flag in sample.flags for sample in samples))


def _margin(limit: Limit, value: float, threshold: float | None) -> float | None:
    if not threshold:
        return None
    return (value - threshold if limit.floor else threshold - value) / abs(threshold)


def _widened(interval: Interval, metric: str) -> Interval:
    binned = metric in PERCENTILES or metric == "sync_p99_ns"
    if not binned or interval.low is None or interval.high is None:
        return interval
    least = _HALF_A_BIN * interval.mean
    low, high = min(interval.low, interval.mean - least), max(interval.high, interval.mean + least)
    return replace(interval, low=low, high=high)
