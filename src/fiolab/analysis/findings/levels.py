"""Means with their noise, and the intervals of ratios and differences between them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fiolab.analysis.intervals import CONFIDENCE, t_quantile
from fiolab.analysis.measurements import Measurement
from fiolab.analysis.noise import LEAST_NOISE, Pool


class Estimate(NamedTuple):
    """`low` and `high` are None where one repeat says nothing of the spread."""

    value: float
    low: float | None = None
    high: float | None = None

    def above(self, limit: float) -> bool:
        return self.low is not None and self.low > limit

    def below(self, limit: float) -> bool:
        return self.high is not None and self.high < limit


@dataclass(frozen=True, slots=True)
class Level:
    mean: float
    # The standard error of the mean, and its degrees of freedom: none after one repeat.
    error: float
    freedom: float


Levels = Mapping[Measurement, Level]


def levels(group: Sequence[Measurement], metric: str) -> Levels:
    """Three repeats say little of the noise, so points that are alike in noise pool it."""
    values = [np.array(measurement.values(metric)) for measurement in group]
    means = np.array([repeats.mean() for repeats in values])
    counts = np.array([len(repeats) for repeats in values], float)
    scales = np.where(means > 0, means, 1)
    squares = np.array([((repeats - repeats.mean()) ** 2).sum() for repeats in values]) / scales**2
    squares = np.maximum(squares, LEAST_NOISE**2 * (counts - 1))
    pool = Pool.of(squares[means > 0], counts[means > 0] - 1)
    variances, freedoms = pool.moderate(squares, counts - 1)
    errors = np.sqrt(variances / counts) * np.abs(means)
    return {
        measurement: Level(float(mean), float(error), float(freedom) if count > 1 else 0)
        for measurement, mean, error, freedom, count in zip(
            group, means, errors, freedoms, counts, strict=True
        )
    }


def ratio(of: Level, against: Level, tests: int = 1) -> Estimate:
    """Of positive means, with an interval that holds for all of `tests` at once."""
    value = of.mean / against.mean
    parts = [(level.error / level.mean, level.freedom) for level in (of, against)]
    if (margin := _margin(parts, tests)) is None:
        return Estimate(value)
    # The limit keeps a hopeless interval finite.
    factor = math.exp(min(margin, 20))
    return Estimate(value, value / factor, value * factor)


def difference(of: Level, against: Level, tests: int = 1) -> Estimate:
    """Joins the two means' own intervals, which are lopsided as timings are.

    The method is Zou and Donner's recovery of variance estimates.
    """
    value, parts = of.mean - against.mean, [(side.error, side.freedom) for side in (of, against)]
    if (margin := _margin(parts, tests)) is None:
        return Estimate(value)
    quantile = margin and margin / math.hypot(of.error, against.error)

    def reach(side: Level, sign: int) -> float:
        half = sign * quantile * side.error
        return side.mean * math.expm1(min(half / side.mean, 20)) if side.mean > 0 else half

    below, above = (math.hypot(reach(of, sign), reach(against, -sign)) for sign in (-1, 1))
    return Estimate(value, value - below, value + above)


def _margin(parts: Sequence[tuple[float, float]], tests: int) -> float | None:
    """Half of Welch's interval, with Bonferroni's correction."""
    if not all(freedom for _, freedom in parts):
        return None
    if not (variance := sum(error**2 for error, _ in parts)):
        return 0.0
    freedom = variance**2 / sum(error**4 / freedom for error, freedom in parts)
    return t_quantile(round(freedom, 1), 1 - (1 - CONFIDENCE) / 2 / tests) * math.sqrt(variance)


def first_reaching(xs: Sequence[float], curve: Sequence[Estimate], limit: float) -> Estimate | None:
    """The first x whose estimate reaches the limit, from the first that may to the first that must.

    `high` is None where none is sure to.
    """

    def first(values: Sequence[float | None]) -> float | None:
        reached = zip(xs, values, strict=True)
        return next((x for x, value in reached if value is not None and value >= limit), None)

    values, lows, highs = zip(*curve, strict=True)
    x = first(values)
    return None if x is None else Estimate(x, None if None in highs else first(highs), first(lows))
