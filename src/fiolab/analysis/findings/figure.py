"""A plain figure, perhaps judged against a threshold."""

from fiolab.analysis.findings.levels import Estimate
from fiolab.analysis.findings.phrases import with_interval
from fiolab.analysis.findings.subject import Case, Subject
from fiolab.analysis.intervals import mean_interval


def lead(subject: Subject) -> str:
    return f"{subject.metric.label} is"


def cases(subject: Subject) -> list[Case]:
    found = []
    for choice, members in subject.split(subject.group):
        interval = mean_interval(members[0].values(subject.metric_name))
        estimate = Estimate(interval.mean, interval.low, interval.high)
        result = with_interval(estimate, subject.metric.format)
        case = Case(choice, _outcome(estimate, subject.spec.threshold), result, members, members)
        found.append(case.record("figure", subject.metric.unit, estimate))
    return found


def _outcome(estimate: Estimate, threshold: float | None) -> str:
    if threshold is None:
        return "unclear" if estimate.low is None else "found"
    if estimate.above(threshold):
        return "higher"
    return "lower" if estimate.below(threshold) else "unclear"
