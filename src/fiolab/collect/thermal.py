"""A sample's temperatures, and whether the host slowed itself for heat."""

from collections.abc import Sequence
from contextlib import suppress

from fiolab.collect.readings import Section

# Of the Raspberry Pi firmware's flags: frequency capped, throttled, soft temperature limit.
_RASPBERRY_SLOWED = 0b1110


def temperatures(before: Section, after: Section) -> dict[str, float]:
    """Of the hottest sensor."""
    return {
        metric: max(degrees) / 1000
        for metric, reading in (("start_temperature_c", before), ("temperature_c", after))
        if (degrees := [n for key in reading.prefixed("temp_mc.") for n in reading.numbers(key)])
    }


def throttled(readings: Sequence[Section]) -> bool:
    before, after = readings[0], readings[-1]
    for key in before.prefixed("throttles."):
        if (after.number(key) or 0) > (before.number(key) or 0):
            return True
    for reading in readings:
        # Before Linux 6.3, an idle intel_powerclamp reads -1.
        if any((reading.number(key) or 0) > 0 for key in reading.prefixed("cooling.")):
            return True
        with suppress(ValueError):
            if int(reading.text("raspberry.get_throttled") or "0", 16) & _RASPBERRY_SLOWED:
                return True
    return False
