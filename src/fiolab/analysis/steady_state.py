"""The steady-state test of SNIA's Solid State Storage Performance Test Specification 2.0.2."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, linear_regression

from fiolab.model.experiment import Experiment
from fiolab.model.run import Run, Sample

WINDOW = 5
MOST_RANGE, MOST_DRIFT = 0.2, 0.1


def excursions(values: Sequence[float]) -> tuple[float, float]:
    """The range, and the least-squares line's rise from end to end, as shares of the mean."""
    mean = fmean(values)
    if not mean:
        return math.inf, math.inf
    slope = linear_regression(range(len(values)), values).slope
    return (max(values) - min(values)) / mean, slope * (len(values) - 1) / mean


def is_steady(values: Sequence[float]) -> bool:
    spread, drift = (round(share, 9) for share in excursions(values))
    return spread <= MOST_RANGE and abs(drift) <= MOST_DRIFT


@dataclass(frozen=True)
class Convergence:
    """How one target fared in one experiment."""

    # For each tracked point, its figure by round.
    tracked: list[dict[int, float]]
    # The first rounds in which all were steady.
    window: range | None

    @property
    def rounds(self) -> int:
        return max((max(series, default=0) for series in self.tracked), default=0)

    @property
    def reported(self) -> range:
        if self.window:
            return self.window
        return range(self.rounds - WINDOW + 1, self.rounds + 1) if self.rounds else range(2**31)


def convergence(experiment: Experiment, samples: Iterable[Sample]) -> Convergence:
    """Of one target's samples. A round that is missing breaks every window that it is in."""
    assert experiment.steady_state
    metric, where = experiment.steady_state.metric, experiment.steady_state.where
    series: dict[object, dict[int, float]] = {}
    for sample in samples:
        # Rows are costly, and most points are not tracked.
        if sample.status == "ok" and all(sample.params.get(k, v) == v for k, v in where.items()):
            for row in sample.rows():
                has = {**sample.params, "job": row.job, "direction": row.direction}
                if metric in row.metrics and all(has.get(k) == v for k, v in where.items()):
                    series.setdefault(tuple(has.items()), {})[sample.repeat] = row.metrics[metric]
    tracked = list(series.values())
    last = max(map(max, tracked), default=0)
    for start in range(1, last - WINDOW + 2):
        window = range(start, start + WINDOW)
        if all(
            all(n in each for n in window) and is_steady([each[n] for n in window])
            for each in tracked
        ):
            return Convergence(tracked, window)
    return Convergence(tracked, None)


def convergences(run: Run) -> Iterator[tuple[list[Sample], Convergence]]:
    """For each target and each experiment that runs until steady, with its samples."""
    experiments = {k: e for k, e in run.manifest.experiments.items() if e.steady_state}
    groups: dict[tuple[str, str, str], list[Sample]] = {}
    for sample in run.samples if experiments else ():
        if sample.experiment in experiments:
            groups.setdefault((sample.experiment, sample.host, sample.target), []).append(sample)
    for (name, _, _), samples in groups.items():
        yield samples, convergence(experiments[name], samples)


def mark_settling(run: Run) -> None:
    """Marks the rounds that give no figures: all but the window, or failing that the last five."""
    for samples, found in convergences(run):
        for sample in samples:
            sample.settling = sample.repeat not in found.reported
