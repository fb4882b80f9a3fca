"""Nights with Ansible and fio. Those that wait for a fault are in tests/lab."""

import json

import pytest

from tests.nightly.real import Real


@pytest.fixture
def real(tmp_path):
    return Real(tmp_path)


def test_two_profiles_are_one_run_and_each_is_judged(real):
    for name, iops in (("easy", 1), ("hard", 10**9)):
        limit = {"name": "Reads", "experiment": "sweep", "require": f"iops >= {iops}"}
        entry = {"experiment": "sweep", "set": {"rw": "randread"}}
        profile = {"title": name, "experiments": [entry], "limits": [limit], "max_repeats": 5}
        (real.folder / f"{name}.yml").write_text(json.dumps(profile))
    night = real.night(1, run=["easy.yml", "hard.yml"], repeats=5)
    found = {case.name: case.status for case in night.cases}
    assert found.pop("easy: Reads") in ("passed", "inconclusive")  # Such short samples are noisy.
    assert found == {"measurement": "passed", "hard: Reads": "failed", "trend": "learning"}
    assert real.statuses(night) == ["ok"] * 5
    real.assert_tidy()


def test_every_host_refuses(real):
    (real.folder / "target").rmdir()
    assert "target" in real.night(2).problems[0]
