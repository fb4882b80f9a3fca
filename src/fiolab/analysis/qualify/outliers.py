"""Names the devices that stand apart from the others of their model."""

import math
from collections.abc import Iterable, Iterator, Sequence
from statistics import median

from fiolab.analysis.intervals import Interval, t_quantile
from fiolab.analysis.judged import goodness, judged_metrics
from fiolab.analysis.measurements import Like, Measurement, measurements
from fiolab.analysis.qualify.devices import Device
from fiolab.model.verdict import Outlier

_FEWEST_DEVICES = 3
# Real, and large enough to matter. Tails differ more between healthy devices than speeds do.
_LEAST_GAP = {"higher": math.log(1.1), "lower": math.log(1.5)}
# The chance that one figure of one ordinary device is named.
_FALSE_ALARM = 0.002
# Turns a median absolute deviation into a standard deviation.
_MAD = 1.4826


def outliers(fleet: Sequence[Device]) -> dict[Device, list[Outlier]]:
    groups: dict[tuple[object, Like], list[tuple[Device, Measurement]]] = {}
    for device in fleet:
        samples = [s for point in device.points for s in point] if device.kind else []
        for each in measurements(row for sample in samples for row in sample.rows()):
            if "cache-hit" not in each.flags:
                groups.setdefault((device.kind, each.like), []).append((device, each))
    found: dict[Device, list[Outlier]] = {}
    for (_, like), group in groups.items():
        if len(group) < _FEWEST_DEVICES:
            continue
        experiment = group[0][0].experiments.get(like.experiment)
        swept = {k: v for k, v in like.params if _swept(k, like, groups)}
        words = [like.experiment, experiment.describe(swept) if experiment else "", like.direction]
        for metric in judged_metrics(experiment, like):
            figures = {d: i for d, m in group if (i := m.interval(metric)) and i.mean > 0}
            for device, centre in _apart(figures, metric):
                value = figures[device].mean
                found.setdefault(device, []).append(
                    Outlier(
                        *(" ".join(filter(None, words)), metric, value, centre),
                        peers=len(figures) - 1,
                        worse=(value - centre) * goodness(metric) < 0,
                    )
                )
    return found


def _swept(name: str, own: Like, groups: Iterable[tuple[object, Like]]) -> bool:
    value = dict(own.params)[name]
    kin = (like for _, like in groups if like.experiment == own.experiment)
    return any(dict(like.params).get(name) != value for like in kin)


def _apart(figures: dict[Device, Interval], metric: str) -> Iterator[tuple[Device, float]]:
    """By the median and its absolute deviation, so that a few bad devices hide no other."""
    if len(figures) < _FEWEST_DEVICES:
        return
    logs = {device: math.log(interval.mean) for device, interval in figures.items()}
    centre = median(logs.values())
    spread = _MAD * median(abs(value - centre) for value in logs.values())
    # With few devices the spread is itself uncertain. Past six times it, that is no excuse.
    reach = min(t_quantile(len(logs) - 1, 1 - _FALSE_ALARM / 2), 6) * spread
    least = _LEAST_GAP["higher" if goodness(metric) > 0 else "lower"]
    for device, interval in figures.items():
        if abs(logs[device] - centre) <= max(reach, least):
            continue
        others = median(i.mean for other, i in figures.items() if other is not device)
        low, high = interval.low, interval.high
        if low is None or high is None or not low <= others <= high:
            yield device, others
