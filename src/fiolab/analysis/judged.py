"""What comparisons and trends take from a run: its metrics, its facts and its gaps."""

from collections.abc import Mapping
from dataclasses import fields

from fiolab.analysis.measurements import WorkloadKey
from fiolab.model.experiment import Experiment
from fiolab.model.facts import HostFacts, TargetFacts
from fiolab.model.metrics import METRICS
from fiolab.model.record import Value
from fiolab.model.run import Host, Run, Target
from fiolab.units import KIB, plural

# One is the other times the block size, so together they are one test.
THROUGHPUT = ("iops", "bytes_per_s")
_LARGE_BLOCK = 64 * KIB
_FACT_KEYS = {"Path": "path", "Flags": "flags"} | {
    item.metadata["label"]: item.name
    for item in (*fields(HostFacts), *fields(TargetFacts))
    if item.metadata
}


def judged_metrics(experiment: Experiment | None, like: WorkloadKey) -> list[str]:
    """The headline metrics that can be better or worse, with throughput only once."""
    headline = experiment.headline if experiment else Experiment.model_fields["headline"].default
    names = [name for name in headline if name in METRICS and METRICS[name].better]
    if all(name in names for name in THROUGHPUT):
        block = dict(like.params).get("bs")
        names.remove("iops" if isinstance(block, int) and block >= _LARGE_BLOCK else "bytes_per_s")
    return names


def goodness(metric: str) -> int:
    """1 where more is better, -1 where less is."""
    return 1 if METRICS[metric].better == "higher" else -1


def describe(experiment: Experiment | None, params: Mapping[str, Value]) -> tuple[str, ...]:
    """Each of a point's parameters for people, such as `bs=4 KiB`."""
    return tuple(
        experiment.describe({name: value}) if experiment else f"{name}={value}"
        for name, value in params.items()
    )


def circumstances(run: Run, host: Host, target: Target) -> dict[str, str]:
    """All that is known of a target in one run, as label and text."""
    labels = {**run.manifest.labels, **host.labels}
    return {
        **host.facts.described(),
        **target.facts.described(),
        **({"Path": target.path} if target.path else {}),
        **{f"Label {name}": value for name, value in labels.items()},
    }


def fact_key(label: str) -> str:
    """The name for scripts, which stays when a label is reworded."""
    return _FACT_KEYS.get(label) or f"label.{label.removeprefix('Label ')}"


def differences(
    before: Mapping[str, str], after: Mapping[str, str]
) -> list[tuple[str, str | None, str | None]]:
    """Each fact that differs, with both values. None is "not known"."""
    return [
        (fact, before.get(fact), after.get(fact))
        for fact in {**before, **after}
        if before.get(fact) != after.get(fact)
    ]


def gaps(run: Run, host: str | None = None, target: str | None = None) -> list[str]:
    """What should have been measured and was not, on one host or target if those are given."""
    found = list(run.problems)
    for each in run.hosts:
        if host in (None, each.name):
            problems = [t.problem for t in each.targets if target in (None, t.name)]
            found += [f"{each.name}: {problem}" for problem in (each.problem, *problems) if problem]
    lost: dict[tuple[str, str], list[str | None]] = {}
    for sample in run.samples:
        chosen = host in (None, sample.host) and target in (None, sample.target)
        if chosen and sample.status in ("failed", "missing"):
            lost.setdefault((sample.host, sample.status), []).append(sample.reason)
    for (name, status), reasons in lost.items():
        cause = f" ({reasons[0]})" if reasons[0] else ""
        found.append(f"{name}: {plural(len(reasons), 'sample')} {status}{cause}")
    return found
