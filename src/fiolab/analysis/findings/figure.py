"""A plain figure, perhaps judged against a threshold."""

from fiolab.analysis.findings.levels import Estimate
from fiolab.analysis.findings.question import Case, Question, with_interval
from fiolab.analysis.intervals import mean_interval


def lead(question: Question) -> str:
    return f"{question.metric.label} is"


def cases(question: Question) -> list[Case]:
    found = []
    for choice, members in question.split(question.group):
        interval = mean_interval(members[0].values(question.metric_name))
        estimate = Estimate(interval.mean, interval.low, interval.high)
        result = with_interval(estimate, question.metric.format)
        case = Case(choice, _outcome(estimate, question.spec.threshold), result, members, members)
        found.append(case.record("figure", question.metric.unit, estimate))
    return found


def _outcome(estimate: Estimate, threshold: float | None) -> str:
    if threshold is None:
        return "unclear" if estimate.low is None else "found"
    if estimate.above(threshold):
        return "higher"
    return "lower" if estimate.below(threshold) else "unclear"
