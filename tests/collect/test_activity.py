from itertools import accumulate

import pytest

from fiolab.collect.activity import activity
from fiolab.collect.readings import Readings


def measure(reads, seconds, writes=None):
    """`reads` are the requests of 4 KiB in each tenth of a second."""
    counts = zip(
        accumulate([0, *reads]), accumulate([0, *(writes or [0] * len(reads))]), strict=True
    )
    ticks = "".join(
        f"[tick]\nuptime={100 + n / 10:.2f} 0\ndisk={read} 0 {8 * read} 0 {wrote} 0 0 0 0 0 0\n"
        for n, (read, wrote) in enumerate(counts)
    )
    return activity(Readings(ticks.encode()).named("tick"), seconds)


def test_fios_start_and_exit_are_not_rest():
    metrics, [timeline] = measure([0, 0, 0, *[1] * 10, 0, 0], seconds=1)
    assert metrics == pytest.approx({"device_busy_percent": 100, "longest_idle_s": 0}, abs=1e-6)
    assert timeline.values == pytest.approx([40960] * 10)


def test_the_longest_gap_may_be_the_last():
    metrics, _ = measure([0, 0, 9, 0, 0, 9, 0, 0, 0, 0, 0, 0, 0], seconds=1)
    assert metrics == pytest.approx({"device_busy_percent": 20, "longest_idle_s": 0.6})


def test_writes_keep_the_device_busy_too():
    metrics, _ = measure([0] * 10, seconds=1, writes=[1, 0] * 5)
    assert metrics["device_busy_percent"] == pytest.approx(50)


def test_without_counters_nothing_is_zero():
    for count in (2, 7):
        ticks = "".join(f"[tick]\nuptime={n} 0\n" for n in range(count))
        assert activity(Readings(ticks.encode()).named("tick"), 1) == ({}, [])
