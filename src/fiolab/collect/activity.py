"""When the device worked and when it rested, from its counters at every tick of a sample."""

from collections.abc import Sequence
from itertools import pairwise

from fiolab.analysis.validity import Evidence
from fiolab.collect.counters import device, uptime
from fiolab.collect.readings import Parsed, Section
from fiolab.model.result import Timeline


def parse(readings: Sequence[Section], evidence: Evidence) -> Parsed:
    return activity(readings, evidence.seconds)


def activity(readings: Sequence[Section], seconds: float) -> Parsed:
    """`seconds` is how long fio did I/O, counted here from the first tick in which there was any.

    A tick with any request in it is busy: a drive cannot sleep between requests that close, and
    the kernel's own busy time ranks a few large reads above many small ones.
    """
    timed = [
        (time, reading)
        for reading in readings
        if (time := uptime(reading)) is not None and len(reading.numbers("disk")) >= 11
    ]
    windows = [
        (end - start, moved)
        for (start, first), (end, last) in pairwise(timed)
        if end > start and (moved := device(first, last))
    ]
    if len(windows) < 3 or seconds <= 0:
        return {}, []
    # fio's start-up is no rest of the device's; nor is another's write in it the start of ours.
    slack = sum(length for length, _ in windows) - seconds
    while windows and not windows[0][1].reads and windows[0][0] <= slack:
        slack -= windows.pop(0)[0]
    clock = busy = idle = longest = 0.0
    times, rates = [], []
    for whole, moved in windows:
        length = min(whole, seconds - clock)
        if length <= 0:
            break
        clock += length
        if moved.reads or moved.writes:
            busy, idle = busy + length, 0.0
        else:
            idle += length
            longest = max(longest, idle)
        times.append(round(clock, 2))
        rates.append(moved.read_bytes / whole)
    if not clock:
        return {}, []
    metrics = {"device_busy_percent": 100 * busy / clock, "longest_idle_s": longest}
    return metrics, [Timeline("device_read_bytes_per_s", times, rates)]
