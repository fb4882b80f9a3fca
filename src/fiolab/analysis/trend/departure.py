"""One series away from its normal: where it is now, and whether it has come back."""

from dataclasses import dataclass, field
from typing import Literal

State = Literal["standing", "recovered", "accepted"]

# The most nights that make up the present level.
_LATELY = 10
# The log of the odds at which a series is back to normal.
_RECOVERY = 7.0
# The evidence for a real change grows with every night. A departure has faded when it is down to
# this share of what it first was, and to fewer standard errors than a fleet's alarm needs.
_FADED_SHARE, _FADED_SCORE = 0.8, 3.5


@dataclass(slots=True)
class Departure:
    """Figures are logarithms, higher being better. Nights are positions in the history."""

    row: int
    sign: int
    drift: bool
    since: int
    noticed: int
    # The nights on which it may have begun, and GRADUALLY if it may be drift.
    plausible: frozenset[int]
    before: float
    after: float
    variance: float
    # How many nights `before` rests on.
    support: int
    # Seen again in a second measurement.
    confirmed: bool
    nights: list[int]
    values: list[float]
    # Nights measured after it was noticed.
    age: int = 0
    state: State = "standing"
    ended: int | None = None
    _total: float = field(init=False)
    _count: int = field(init=False)
    _least_score: float = field(init=False)

    def __post_init__(self) -> None:
        # The first half of a drift is still close to normal.
        evidence = self.values[len(self.values) // 2 * self.drift :]
        self._total = sum(self.sign * (value - self.before) for value in evidence)
        self._count = len(evidence)
        self._least_score = min(_FADED_SHARE * self._score(self._total, self._count), _FADED_SCORE)

    def extend(self, night: int, value: float) -> None:
        self.nights.append(night)
        self.values.append(value)
        self.age += 1
        self._total += self.sign * (value - self.before)
        self._count += 1
        settled = self.settled()
        self.after = sum(self.values[-settled:]) / settled
        if self.sign * (self.after - self.before) <= 0:
            # Too few good nights to be a recovery must not turn the change around.
            self.after = self.before + self.sign * self._total / self._count

    def settled(self) -> int:
        """How many of the last nights are at the present level."""
        lately = self.values[-(_LATELY // 2 if self.drift else _LATELY) :][::-1]
        far = 5 * self.variance**0.5
        return next((n for n, v in enumerate(lately) if abs(v - lately[0]) > far), len(lately))

    def recovery(self, value: float, least: float) -> int:
        """How many of the last nights, with tonight's `value`, show it back to normal, if any."""
        gap = max(self.sign * (self.after - self.before), least)
        total = 0.0
        for count, each in enumerate([value, *self.values[: -2 * _LATELY : -1]], 1):
            total += self.sign * (each - self.before)
            odds = (count * gap / 2 - total) * gap / self.variance
            # Half way back from a deep fall is still a fall.
            near = total / count < max(least / 2, 2.5 * (self.variance / count) ** 0.5)
            if odds > _RECOVERY and near:
                return count
        return 0

    def faded(self, value: float, least: float) -> bool:
        """Whether, with tonight's `value`, it looks to have been chance or too small to matter."""
        total, count = self._total + self.sign * (value - self.before), self._count + 1
        return total / count < least / 2 or self._score(total, count) < self._least_score

    def _score(self, total: float, count: int) -> float:
        return float(total / count / (self.variance * (1 / count + 1 / self.support)) ** 0.5)
