"""Decides, while a host runs, which of its points need more repeats and which need fewer."""

from collections.abc import Iterator

from fiolab.analysis.judged import judged_metrics
from fiolab.analysis.measurements import measurements
from fiolab.analysis.qualify import checks
from fiolab.analysis.qualify.devices import Device, devices
from fiolab.analysis.qualify.verdict import looks_at
from fiolab.model.manifest import Manifest
from fiolab.model.params import ParamsKey, params_key
from fiolab.model.profile import FEWEST_SAMPLES
from fiolab.model.run import Run, Sample

PointKey = tuple[str, str, ParamsKey]
"""A target's name, an experiment's name, and the parameters in order of name."""


def revise(run: Run) -> dict[PointKey, int]:
    """The new total of repeats for each point that should change. `run` holds one host."""
    counts: dict[PointKey, int] = {}
    for device in devices(run):
        counts |= _withdrawn(device)
        for samples in (*_undecided(run.manifest, device), *imprecise(run.manifest, device)):
            # More of the same would not fix a failed sample or a cache hit.
            more = looks_at(run.manifest, samples[0].experiment).after(len(samples))
            if more and not checks.objection(samples):
                counts[_key(samples[0])] = more
    return counts


def _key(sample: Sample) -> PointKey:
    return sample.target, sample.experiment, params_key(sample.params)


def _withdrawn(device: Device) -> dict[PointKey, int]:
    """Once steady, the round in hand is finished and no other is begun."""
    counts: dict[PointKey, int] = {}
    for name, rounds in device.rounds.items():
        if rounds.window:
            own = [sample for sample in device.samples if sample.experiment == name]
            last = max(s.repeat for s in own if s.status in ("ok", "failed"))
            counts |= {_key(sample): last for sample in own if sample.repeat > last}
    return counts


def _undecided(manifest: Manifest, device: Device) -> Iterator[list[Sample]]:
    profile = manifest.profile
    for limit in profile.limits_for(device.host.groups, device.model) if profile else ():
        found = device.matches(limit.subject) if limit.subject and limit.on_figure else []
        for match in [] if isinstance(found, str) else found:
            looks = looks_at(manifest, match.samples[0].experiment)
            values = checks.figures(limit, match)
            if len(values) < len(match.samples) or match.samples[0].experiment in device.rounds:
                continue
            if limit.relative and not limit.by_worst:
                # Its peers are on other hosts, so aim to be sure of a device that is like them.
                decided = looks.precise(values, abs(1 - limit.value) / 2)
            elif limit.by_worst:
                decided = True
            else:
                check = checks.check_figures(limit, match, limit.value, looks)
                decided = check.outcome != "inconclusive"
            if not decided or len(values) < FEWEST_SAMPLES:
                yield match.samples


def imprecise(manifest: Manifest, device: Device) -> Iterator[list[Sample]]:
    """The points whose first headline figure is not yet within `--precision`."""
    for samples in device.points if manifest.precision else ():
        name = samples[0].experiment
        experiment = device.experiments[name]
        # Rounds end by their own test, and a second pass over a whole device is another test.
        if experiment.steady_state or (experiment.heavy and experiment.repeats == 1):
            continue
        looks = looks_at(manifest, name)
        if any(
            values and not looks.precise(values, manifest.precision or 0)
            for each in measurements(row for sample in samples for row in sample.rows())
            for metric in judged_metrics(experiment, each.like)[:1]
            for values in [each.values(metric)]
        ):
            yield samples
