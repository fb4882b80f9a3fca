from itertools import accumulate

import pytest

from fiolab.collect.activity import activity
from fiolab.collect.readings import Readings


def measure(folder, reads, seconds, writes=None):
    """`reads` are the requests of 4 KiB in each tenth of a second."""
    counts = zip(
        accumulate([0, *reads]), accumulate([0, *(writes or [0] * len(reads))]), strict=True
    )
    first, *ticks, last = (
        f"uptime={100 + tick / 10:.2f} 0\ndisk={read} 0 {8 * read} 0 {wrote} 0 0 0 0 0 0\n"
        for tick, (read, wrote) in enumerate(counts)
    )
    (folder / "ticks.txt").write_text("".join(f"[tick]\n{tick}" for tick in ticks))
    return activity(folder, Readings(f"[before]\n{first}[after]\n{last}".encode()), seconds)


def test_fios_start_and_exit_are_not_rest(tmp_path):
    metrics, [timeline] = measure(tmp_path, [0, 0, 0, *[1] * 10, 0, 0], seconds=1)
    assert metrics == pytest.approx({"device_busy_percent": 100, "longest_idle_s": 0}, abs=1e-6)
    assert timeline.values == pytest.approx([40960] * 10)


def test_the_longest_gap_may_be_the_last(tmp_path):
    metrics, _ = measure(tmp_path, [0, 0, 9, 0, 0, 9, 0, 0, 0, 0, 0, 0, 0], seconds=1)
    assert metrics == pytest.approx({"device_busy_percent": 20, "longest_idle_s": 0.6})


def test_writes_keep_the_device_busy_too(tmp_path):
    metrics, _ = measure(tmp_path, [0] * 10, seconds=1, writes=[1, 0] * 5)
    assert metrics["device_busy_percent"] == pytest.approx(50)


def test_without_counters_nothing_is_zero(tmp_path):
    readings = Readings(b"[before]\nuptime=1 0\n[after]\nuptime=2 0\n")
    assert activity(tmp_path, readings, 1) == ({}, [])
    (tmp_path / "ticks.txt").write_text("[tick]\nuptime=1.5 0\n" * 5)
    assert activity(tmp_path, readings, 1) == ({}, [])
