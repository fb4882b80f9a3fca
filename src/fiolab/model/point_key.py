"""What tells one point from another."""

from collections.abc import Mapping
from typing import NamedTuple

from fiolab.model.record import Value


class PointKey(NamedTuple):
    experiment: str
    params: tuple[tuple[str, Value], ...]

    @staticmethod
    def of(experiment: str, params: Mapping[str, Value]) -> "PointKey":
        """The same for the same values, in whatever order they were written."""
        return PointKey(experiment, tuple(sorted(params.items())))
