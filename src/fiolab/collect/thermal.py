"""A sample's temperatures, and whether the host slowed itself for heat or a weak supply."""

import re
from collections.abc import Sequence

from fiolab.collect.readings import Section

# A Raspberry Pi's firmware has four bits for what holds now: under-voltage, a capped clock,
# throttling and the soft temperature limit. Four higher ones say that each has occurred.
_NOW, _OCCURRED = 0xF, 0xF0000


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
        alarms = (*reading.prefixed("cooling."), *reading.prefixed("undervoltage."))
        # Before Linux 6.3, an idle intel_powerclamp reads -1.
        if any((reading.number(key) or 0) > 0 for key in alarms):
            return True
        # Older runs read the kernel's copy, in which "occurred" means in the last two seconds.
        if any(_bits([reading], "raspberry.get_throttled")):
            return True
    # For vcgencmd it means since the boot, so only a bit that is new tells of this sample.
    answers = _bits(readings, "throttled")
    return any(bits & _NOW or bits & ~answers[0] & _OCCURRED for bits in answers)


def _bits(readings: Sequence[Section], key: str) -> list[int]:
    texts = (reading.text(key) or "" for reading in readings)
    return [int(text, 16) for text in texts if re.fullmatch(r"(0x)?[0-9a-f]+", text)]
