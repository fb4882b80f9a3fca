"""Looks for steps and ramps at the end of many series at once.

A series is a row of logarithms, higher being better, with the newest last and NaN before the
oldest. Every test is a regression of the row on one shape.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from fiolab.model.arrays import Floats, Integers

MEMORY = 90
# No night counts for more than this many standard deviations in a test of several nights, so
# that one freak figure cannot pass for a lasting change.
CLIP = 3.0
# Stands for "gradually" among the nights on which a change may have begun.
GRADUALLY = -1

_STEPS = (1, 3, 5, 10, 20)
_RAMPS = (20, 40, MEMORY)
# The chance, for a whole run, that each test raises a false alarm. It is less for the long
# shapes, whose false alarms take longer to clear.
_RISKS = np.array([0.012, 0.002, 0.002, 0.001, 0.0005, 0.0005, 0.0005, 0.0005])
_SHORTEST_RAMP = 8
# In squared standard deviations: by how much a ramp must beat the best step to be called drift,
# and how far behind the best fit another is still plausible.
_DRIFT_MARGIN, _PLAUSIBLE = 2.0, 16.0

_AGE = np.arange(MEMORY)[::-1, None]
_EVERY_STEP = (np.arange(1, MEMORY + 1) > _AGE).astype(float)
_EVERY_RAMP = np.maximum(1 - _AGE / np.arange(1, MEMORY + 1), 0)
_SHAPES = np.hstack([_EVERY_STEP[:, np.array(_STEPS) - 1], _EVERY_RAMP[:, np.array(_RAMPS) - 1]])
# For each shape, the nights whose scatter is its noise. A step must not inflate its own.
QUIET = np.hstack([1 - _SHAPES[:, : len(_STEPS)], np.repeat(_AGE > 0, len(_RAMPS), axis=1)])


def median(rows: Floats) -> Floats:
    """Of each row. NumPy's nanmedian is ten times slower."""
    ordered, count = np.sort(rows), np.isfinite(rows).sum(axis=1)
    each = np.arange(len(rows))
    middle: Floats = (ordered[each, (count - 1) // 2] + ordered[each, count // 2]) / 2
    return middle


def _regress(centred: Floats, shapes: Floats) -> tuple[Floats, Floats]:
    """Each shape's height in each row, and its weight: noise variance over the height's."""
    known = np.isfinite(centred)
    values, mask = np.where(known, centred, 0), known.astype(float)
    count = mask.sum(axis=1, keepdims=True)
    total = mask @ shapes
    weight = np.maximum(mask @ shapes**2 - total**2 / count, 0)
    product = values @ shapes - total * values.sum(axis=1, keepdims=True) / count
    return np.where(weight > 1e-9, product / np.maximum(weight, 1e-9), 0), weight


def detect(
    rows: Floats, variance: Floats, freedom: Floats, tests: int, least: tuple[float, float]
) -> Integers:
    """For each row, -1 if it has worsened by `least[0]`, 1 if improved by `least[1]`, else 0.

    `variance` and `freedom` have a column for each column of QUIET.
    """
    centred = rows - median(rows)[:, None]
    limit = CLIP * np.sqrt(variance[:, :1])
    clipped = np.clip(centred, -limit, limit)
    height, weight = _regress(clipped, _SHAPES)
    height[:, 0] += centred[:, -1] - clipped[:, -1]
    score = height * np.sqrt(weight / variance)

    count = np.isfinite(rows).sum(axis=1, keepdims=True)
    size = np.abs(height)
    # A series shorter than a ramp has climbed only part of it.
    climbed = np.minimum((count - 1) / np.array(_RAMPS), 1)
    size[:, len(_STEPS) :] *= climbed * (count >= _SHORTEST_RAMP)

    # The distribution is slow to compute, and no score under 2 can pass.
    likely = (np.abs(score) > 2) & (size >= np.where(height < 0, *least)) & (freedom > 0)
    chance = np.ones_like(score)
    chance[likely] = stdtr(freedom[likely], -np.abs(score[likely]))
    chance *= tests / _RISKS
    best = np.arange(len(rows)), chance.argmin(axis=1)
    return np.where(chance[best] < 1, np.sign(score[best]), 0).astype(np.int64)


@dataclass(frozen=True, slots=True)
class Fit:
    """The best account of a change. Its lengths count nights back from the newest."""

    drift: bool
    length: int
    before: float
    after: float
    # The lengths of all steps that fit nearly as well, and GRADUALLY if a ramp does.
    plausible: list[int]


def _without_freaks(values: Floats, variance: float) -> Floats:
    """Replaces a lone figure that is far from both of its neighbours. The last is kept."""
    padded = np.concatenate([values[2:3], values, values[-1:]])
    middle = np.median([padded[:-2], values, padded[2:]], axis=0)
    return np.where((values - middle) ** 2 > (CLIP + 1) ** 2 * variance, middle, values)


def locate(row: Floats, variance: float, sign: int) -> Fit:
    """Tries a step and a ramp from every night of a row in which `detect` found a change."""
    known = np.isfinite(row)
    count = int(known.sum())
    if count > 3:
        row = np.concatenate([row[~known], _without_freaks(row[known][:-1], variance), row[-1:]])
    shapes = np.hstack([_EVERY_STEP[:, : count - 1], _EVERY_RAMP[:, : count - 1]])
    (height,), (weight,) = _regress(row[None] - row[-1], shapes)
    merit = height * np.abs(height) * sign * weight / variance
    steps, ramps = merit[: count - 1], merit[count - 1 :]
    # One or two nights are too few to be the normal that all the rest depart from.
    steps[max(count - 3, 1) :] = -np.inf
    ramps[: _SHORTEST_RAMP - 2] = -np.inf
    ramps -= _DRIFT_MARGIN

    best = int(merit.argmax())
    enough = merit[best] - _PLAUSIBLE
    plausible = [int(index) + 1 for index in np.flatnonzero(steps >= enough)]
    before = float((row - height[best] * shapes[:, best])[known].mean())
    return Fit(
        drift=best >= count - 1,
        length=best % (count - 1) + 1,
        before=before,
        after=before + float(height[best]),
        plausible=plausible + [GRADUALLY] * bool(ramps.max() >= enough),
    )
