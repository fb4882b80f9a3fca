"""Answers each experiment's question from one target's samples. docs/findings.md gives the rules.

An analysis is a module with `cases(question)` and `lead(question)`, its sentence's usual opening.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from fiolab.analysis.findings import figure, fit, knee, ratio
from fiolab.analysis.findings.qualification import qualification_findings
from fiolab.analysis.findings.question import Question, among
from fiolab.analysis.findings.wording import Wording, prove
from fiolab.analysis.measurements import Measurement, measurements
from fiolab.model.experiment import Experiment
from fiolab.model.facts import TargetFacts
from fiolab.model.finding import Finding, FindingSpec
from fiolab.model.flags import FLAGS
from fiolab.model.run import Run
from fiolab.model.totals import TOTAL

_ANALYSES = {"figure": figure, "ratio": ratio, "knee": knee, "fit": fit}


def findings(run: Run) -> list[Finding]:
    """By target, then as declared. One whose metric or points were not measured is left out."""
    experiments = run.manifest.experiments
    declaring = [name for name, experiment in experiments.items() if experiment.findings]
    facts = {(host.name, t.name): t.facts for host in run.hosts for t in host.targets}
    groups: dict[tuple[str, str, str], list[Measurement]] = {}
    for name in declaring:
        wanted = any(spec.on_totals for spec in experiments[name].findings)
        for m in measurements(run.rows_and_totals(name, singles=wanted)):
            groups.setdefault((m.host, m.target, name), []).append(m)
    declared = [
        finding
        for (host, target, name), group in groups.items()
        for spec in experiments[name].findings
        if (finding := _finding(spec, experiments[name], group, facts[host, target]))
    ]
    place = {key: number for number, key in enumerate(facts)}
    return sorted([*declared, *qualification_findings(run)], key=lambda f: place[f.host, f.target])


def _finding(
    spec: FindingSpec, experiment: Experiment, group: Sequence[Measurement], facts: TargetFacts
) -> Finding | None:
    chosen = among(
        spec.where, [m for m in group if spec.on_totals or m.workload.direction != TOTAL]
    )
    for metric in (spec.metric, f"estimated_{spec.metric}"):
        if measured := [m for m in chosen if (v := m.values(metric)) and math.isfinite(sum(v))]:
            break
    else:
        return None
    question, analysis = Question(spec, experiment, metric, measured), _ANALYSES[spec.analysis]
    if not (cases := analysis.cases(question)):
        return None
    for case in cases:
        prove(question, case)
    wording, first = Wording(question, cases, facts), group[0]
    return Finding(
        run=first.run,
        host=first.host,
        target=first.target,
        experiment=first.workload.experiment,
        title=spec.title if metric == spec.metric else f"{spec.title} (estimate)",
        text=wording.text(spec.says or analysis.lead(question)),
        clear=wording.clear,
        published=str(spec.published) if spec.published else None,
        flags=tuple(flag for flag in FLAGS if flag in wording.flags),
        metric=metric,
        quantities=tuple(replace(q, outcome=c.outcome) for c in cases for q in c.quantities),
    )
