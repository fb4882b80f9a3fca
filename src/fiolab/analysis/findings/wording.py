"""Puts a finding's cases into sentences, with their proof, their caveats and the advice."""

from collections.abc import Collection, Sequence
from statistics import fmean

from fiolab.analysis.findings.phrases import listed, name_intervals
from fiolab.analysis.findings.subject import Case, Subject
from fiolab.model.facts import TargetFacts
from fiolab.model.metrics import Metric, metric

# Past this a sentence is a table, and the report has that.
_MOST_CASES = 8
_UNSURE = ("same", "unclear")
_CAVEATS = {
    "too-short": "some samples were too short to time well",
    "foreign-io": "something else used the device meanwhile",
    "not-queued": "some requests were not queued at the device",
    "throttled": "the host slowed itself for heat",
    "unverified": "no counters show that the I/O reached a device",
}


class Wording:
    def __init__(self, subject: Subject, cases: Sequence[Case], facts: TargetFacts) -> None:
        self.subject, self.spec, self.cases, self.facts = subject, subject.spec, cases, facts
        self.flags = {flag for case in cases for m in case.used for flag in m.flags}
        self._names = _telling(cases)

    @property
    def clear(self) -> bool:
        sure = [case for case in self.cases if case.outcome not in (*_UNSURE, "unproven")]
        return not all(map(self._lone, sure)) and "cache-hit" not in self.flags

    def text(self, lead: str) -> str:
        sentences = [self._verdict(), f"{lead.strip()} {self._results()}.", *self._evidence()]
        if "cache-hit" in self.flags:
            sentences.append("The page cache served some of this, so it does not judge the device.")
        else:
            sentences += self._advice()
        if any(self._lone(case) for case in self.cases):
            sentences.append("One repeat gives no interval; use --repeats 3 to decide.")
        elif self._verdict() and self._with(["unclear"]):
            sentences.append("More repeats, or a quieter host, would narrow the interval.")
        if caveats := [words for flag, words in _CAVEATS.items() if flag in self.flags]:
            sentences.append(f"Take care: {listed(caveats)}.")
        if self.subject.metric_name != self.spec.metric:
            sentences.append(
                "This is an estimate from the device's power table, not a measurement."
            )
        return name_intervals(" ".join(" ".join(filter(None, sentences)).split()))

    def _lone(self, case: Case) -> bool:
        return any(len(m.values(self.subject.metric_name)) == 1 for m in case.used)

    def _label(self, case: Case) -> str:
        return self.subject.label({n: case.choice[n] for n in self._names if n in case.choice})

    def _labels(self, cases: Sequence[Case]) -> str:
        return _some([self._label(case) for case in cases]) or "this case"

    def _with(self, outcomes: Collection[str]) -> list[Case]:
        return [case for case in self.cases if case.outcome in outcomes]

    def _no_effect(self, case: Case) -> bool:
        return case.outcome in _UNSURE and self.spec.analysis != "figure" and not self._lone(case)

    def _verdict(self) -> str:
        return "No clear effect." if all(map(self._no_effect, self.cases)) else ""

    def _results(self) -> str:
        if len(self.cases) == 1:
            [case] = self.cases
            return case.result + (f" for {self._label(case)}" if case.choice else "") + case.detail
        unsure = [case for case in self.cases if self._no_effect(case)]
        sure = [case for case in self.cases if not self._no_effect(case)]
        first, second = (
            _some([f"{case.result} for {self._label(case)}" for case in cases])
            for cases in (sure, unsure)
        )
        return f"{first}. No clear effect: {second}" if sure and unsure else first or second

    def _evidence(self) -> list[str]:
        proof = self.spec.proof
        names = dict.fromkeys([*([proof.metric] if proof else []), *self.spec.beside])
        sentences = [
            self._quoted(n, known) if (known := metric(n)) else self._fact(n) for n in names
        ]
        if proof and (unproven := self._with(["unproven"])):
            if all(m.values(proof.metric) for case in unproven for m in case.quoted):
                sentences.append(proof.otherwise.replace("{cases}", self._labels(unproven)))
            else:
                sentences.append(f"The cause is unproven: {proof.metric} could not be measured.")
        return sentences

    def _quoted(self, name: str, known: Metric) -> str:
        pick = _least if self.spec.proof and name == self.spec.proof.metric else fmean
        alike: dict[str, list[Case]] = {}
        for case in self.cases:
            if all(m.values(name) for m in case.quoted):
                figures = (known.format(pick(m.values(name))) for m in case.quoted)
                alike.setdefault(" against ".join(figures), []).append(case)
        parts = [
            figures if len(cases) == len(self.cases) else f"{figures} for {self._labels(cases)}"
            for figures, cases in alike.items()
        ]
        return f"{known.label}: {_some(parts)}." if parts else ""

    def _fact(self, name: str) -> str:
        if name == "direct_access":
            dax = "The target is mounted with DAX, so mmap reads the device itself, with no cache."
            return dax if self.facts.direct_access else ""
        value = getattr(self.facts, name)
        described = TargetFacts(**{name: value}).described() or {name: value}
        label, text = next(iter(described.items()))
        return "" if value is None else f"{label}, as the kernel reports it: {text}."

    def _advice(self) -> list[str]:
        return [
            advice.replace("{cases}", self._labels(cases))
            for outcome, advice in self.spec.advice.items()
            if (cases := [case for case in self._with([outcome]) if not self._lone(case)])
            # Advice that names no case must hold for all of them.
            and ("{cases}" in advice or len(cases) == len(self.cases))
        ]


def prove(subject: Subject, case: Case) -> None:
    """An effect is credited to its cause only where the proof's counter shows that cause."""
    if proof := subject.spec.proof:
        counts = [_least(values) for m in case.quoted if (values := m.values(proof.metric))]
        if len(counts) < 2 or counts[0] < max(counts[1] + proof.more_by, 2 * counts[1]):
            case.outcome = "unproven"


def _least(repeats: Sequence[float]) -> float:
    """Others' I/O can only add to a counter, so the least of the repeats is the truest."""
    return min(repeats)


def _some(items: list[str]) -> str:
    more = len(items) - _MOST_CASES
    return listed([*items[:_MOST_CASES], f"{more} more"] if more > 0 else items)


def _telling(cases: Sequence[Case]) -> list[str]:
    """The fewest dimensions that tell the cases apart."""
    names = list(dict.fromkeys(name for case in cases for name in case.choice))
    for name in reversed(names.copy() if cases[1:] else []):
        rest = [other for other in names if other != name]
        if len({tuple(case.choice.get(other) for other in rest) for case in cases}) == len(cases):
            names = rest
    return names
