"""Nights that meet a fault: on ARM guests, and on this machine."""

import json
import signal
import socket

import pytest

from fiolab.collect.load import load_run
from fiolab.nightly.results import Results
from tests.lab.guests import Board, Disk
from tests.lab.guests.fio import static_fio
from tests.nightly.real import Real

pytestmark = pytest.mark.lab


def test_the_alarm_names_the_throttled_host_and_night_and_no_other(tmp_path, fiolab):
    static_fio("arm64")
    disks = {name: Disk(64 << 20, iops=100, mount="/mnt/a") for name in ("steady", "slowed")}
    results = Results(tmp_path / "results")
    config = {"run": "sweep", "inventory": "hosts.yml", "targets": "/mnt/a", "repeats": 1}
    config["set"] = {"rw": "randread", "size": "2m", "runtime": 4, "iodepth": 4}
    (tmp_path / "lab.yml").write_text(json.dumps(config))

    def night(code):
        fiolab("nightly", "lab.yml", code=code)
        return results.read()[0][-1]

    with (
        Board(tmp_path / "1", disks=[disks["steady"]]) as steady,
        Board(tmp_path / "2", disks=[disks["slowed"]]) as slowed,
    ):
        hosts = {"steady": steady.inventory_vars, "slowed": slowed.inventory_vars}
        (tmp_path / "hosts.yml").write_text(json.dumps({"all": {"hosts": hosts}}))
        for _ in range(5):
            assert night(3).hosts == {"steady": "learning", "slowed": "learning"}
        assert night(0).hosts == {"steady": "passed", "slowed": "passed"}

        slowed.throttle(disks["slowed"], 60)
        bad = night(1)
        assert bad.hosts == {"steady": "passed", "slowed": "regressed"}
        (alarm,) = [alarm for alarm in bad.alarms if alarm.worse]
        assert alarm.headline.startswith(f"Regression on slowed since {bad.name} ")
        assert [host.name for host in load_run(results.again_path(bad)).hosts] == ["slowed"]

        found = json.loads(fiolab("trend", "results", "--format", "json", code=1).stdout)
        assert {(r["host"], r["since"]) for r in found["regressions"]} == {("slowed", bad.name)}
        (iops,) = [r for r in found["regressions"] if r["metric"] == "iops"]
        assert (iops["change"], iops["confirmed"]) == (pytest.approx(-0.4, abs=0.05), True)

        slowed.throttle(disks["slowed"], 100)
        assert night(0).hosts == {"steady": "passed", "slowed": "passed"}


@pytest.fixture
def real(tmp_path):
    return Real(tmp_path)


def test_the_time_budget_stops_the_hosts(real):
    night = real.night(3, runtime=600, time_budget="8s")
    assert "The time budget of 8 s ran out" in night.problems[0]
    real.assert_tidy()


@pytest.mark.parametrize("finishes_alone", [False, True])
def test_the_next_night_collects_one_that_was_killed(real, finishes_alone):
    runtimes = [0.1, 3 if finishes_alone else 600]
    process = real.start(runtimes)
    real.wait_for("results/*/hosts/*/samples/0*")
    process.kill()
    process.wait()
    assert real.results.summary.read_text().startswith("# Unfinished")
    if finishes_alone:
        real.wait_for("state/runs/*/out/00001-01")
    tonight = real.night(3, before="false")
    killed = real.results.read()[0][0]
    assert real.statuses(killed) == ["ok", "ok" if finishes_alone else "missing"]
    assert killed.hosts == {"one": "learning" if finishes_alone else "incomplete"}
    assert (killed.status, "was killed" in tonight.notes[0]) == ("incomplete", True)
    real.assert_tidy()


def test_a_service_that_is_stopped_still_reports(real):
    process = real.start(600)
    real.wait_for("state/runs/*/now.*")
    process.send_signal(signal.SIGTERM)
    assert process.wait(300) == 130
    assert "interrupted" in (real.folder / "told").read_text()
    real.assert_tidy()


def test_every_host_is_down(real):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        real.inventory(ansible_host="127.0.0.1", ansible_port=deaf.getsockname()[1])
        assert real.night(3).hosts == {"one": "incomplete"}
