"""What a report lacks, and why: samples without figures, and hosts with a problem."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from fiolab.report.sections import ReportSection
from fiolab.report.subjects import Key, Subject

_ORDER = ("failed", "missing", "skipped")


@dataclass
class Gap:
    """The samples that share a status and a reason. The dicts are sets that keep their order."""

    status: str
    reason: str
    samples: int = 0
    subjects: dict[Subject, None] = field(default_factory=dict)
    points: dict[str, None] = field(default_factory=dict)


def gaps(section: ReportSection, subjects: Mapping[Key, Subject]) -> list[Gap]:
    lacking = [sample for sample in section.samples if sample.status != "ok"]
    if not lacking:
        return []
    first = section.samples[0].params
    swept = {k for s in section.samples for k, v in s.params.items() if first.get(k) != v}
    found: dict[tuple[str, str], Gap] = {}
    for sample in lacking:
        cause = (sample.status, sample.reason or "No reason was recorded.")
        gap = found.setdefault(cause, Gap(*cause))
        gap.samples += 1
        gap.subjects[subjects[sample.run, sample.host, sample.target]] = None
        gap.points[section.describe({k: v for k, v in sample.params.items() if k in swept})] = None
    return sorted(found.values(), key=lambda gap: (_ORDER.index(gap.status), -gap.samples))


def problems(subjects: Iterable[Subject]) -> dict[str, list[Subject]]:
    found: dict[str, list[Subject]] = {}
    for subject in subjects:
        if subject.problem:
            found.setdefault(subject.problem, []).append(subject)
    return found
