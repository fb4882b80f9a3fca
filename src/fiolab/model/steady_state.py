"""Marks an experiment whose repeats are rounds, to be run until the device is steady."""

from fiolab.model.record import Record, Value


class SteadyState(Record):
    """What is tracked from round to round. Every point that `where` selects must be steady."""

    metric: str = "iops"
    where: dict[str, Value] = {}
