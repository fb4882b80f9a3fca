"""Decides one limit on one target."""

from collections.abc import Sequence
from dataclasses import replace

from fiolab.analysis.intervals import Interval
from fiolab.analysis.looks import Looks
from fiolab.analysis.qualify.matching import Match
from fiolab.model.flags import FLAGS
from fiolab.model.metrics import PERCENTILES
from fiolab.model.profile import FEWEST_SAMPLES, INTACT, Limit
from fiolab.model.run import Sample
from fiolab.model.verdict import Check, Outcome
from fiolab.units import plural

BAD_OFFSET = "first_bad_offset"
STRADDLES = "the interval includes the limit"
# fio's latency bins are 1.6% wide, so equal percentiles do not show that there is no doubt.
_HALF_A_BIN = 0.008


def blank(limit: Limit, reason: str | None = None) -> Check:
    check = Check(limit.name, limit.metric, reason=reason)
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


def figures(limit: Limit, match: Match) -> list[float]:
    return [row.metrics[limit.metric] for row in match.rows if limit.metric in row.metrics]


def check_figures(limit: Limit, match: Match, threshold: float | None, looks: Looks) -> Check:
    """With no threshold, the figures are given and nothing is decided."""
    check = blank(limit, objection(match.samples))
    check.flags, check.notes = flags_of(match.samples), tuple(match.notes)
    if not (values := figures(limit, match)):
        check.reason = check.reason or f"{limit.metric} was not measured"
        return check
    interval = _widened(looks.interval(values), limit.metric)
    check.mean, check.low, check.high = interval.mean, interval.low, interval.high
    check.samples, check.threshold = len(values), threshold
    check.confidence = looks.confidence if len(values) > 1 else None
    check.margin = _margin(limit, interval.mean, threshold)
    if len(values) < len(match.samples):
        check.reason = check.reason or f"{limit.metric} was not measured in every sample"
    if len(values) < FEWEST_SAMPLES:
        few = f"{plural(len(values), 'sample')}, and a limit needs {FEWEST_SAMPLES}"
        check.reason = check.reason or few
    elif threshold is not None:
        check.outcome = decide(limit, interval, threshold)
        if check.outcome == "inconclusive":
            check.reason = check.reason or STRADDLES
        elif check.outcome == "pass" and check.reason:
            check.outcome = "inconclusive"
    return check


def check_health(limit: Limit, samples: Sequence[Sample]) -> Check:
    """A reading, not a measurement: it needs no interval."""
    values = [s.evidence[limit.metric] for s in samples if limit.metric in s.evidence]
    if not values:
        return blank(limit, f"{limit.metric} was not measured")
    check = blank(limit)
    check.mean = min(values) if limit.floor else max(values)
    check.samples, check.margin = 1, _margin(limit, check.mean, limit.value)
    check.outcome = "pass" if limit.met(check.mean, limit.value) else "fail"
    return check


def verifying(sample: Sample) -> bool:
    """Whether it answers yes or no: does the data read back?"""
    return sample.experiment == "integrity" or BAD_OFFSET in sample.evidence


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
