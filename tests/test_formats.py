"""What users have stored must open in every later release. Never regenerate a stored run."""

import json
import shutil
from pathlib import Path

import pytest

import fiolab
from fiolab.cli.main import run as main
from fiolab.model.manifest import FORMAT

FORMAT_1 = Path(__file__).parent / "format1"


def test_format_1_opens_whole():
    run = fiolab.load(FORMAT_1)
    fields = ("host", "status", "repeat", "io_bytes", "clat_p99_ns", "device_read_bytes")
    assert [tuple(row[name] for name in fields) for row in run] == [
        *[("down", "missing", repeat, None, None, None) for repeat in (1, 2, 1, 2)],
        ("server", "ok", 1, 64_712_704, 40_704, 64_712_704),
        ("server", "ok", 2, 63_213_568, 62_720, 63_213_568),
        *[("server", "skipped", repeat, None, None, None) for repeat in (1, 2)],
    ]
    measured = list(run)[4]
    assert measured["iops"] == pytest.approx(31_534.93)
    assert (measured["params"]["bs"], measured["labels"]) == (4096, {"rack": "a1"})
    assert (run.complete, run.time.year, run.findings()) == (False, 2026, [])


def test_format_1_makes_a_report(tmp_path):
    assert main(["report", str(FORMAT_1), "-o", str(tmp_path / "report.html")]) == 0
    assert "EXAMPLE0001" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_format_2_opens_whole():
    rows = list(fiolab.load(FORMAT_1.with_name("format2")))
    assert [(row["host"], row["repeat"], row["status"], row["io_bytes"]) for row in rows] == [
        ("server", 1, "ok", 1 << 20),
        ("server", 2, "ok", 1 << 20),
    ]


def test_a_sample_whose_target_hung_after_fio_had_finished_is_failed(tmp_path):
    run = shutil.copytree(FORMAT_1.with_name("format2"), tmp_path / "run")
    with (run / "hosts/server/samples/00000-02/readings.txt").open("a") as readings:
        readings.write("[end]\nfailed=it stopped responding\n")
    assert [row["reason"] for row in fiolab.load(run)] == [None, "it stopped responding"]


def test_a_newer_format_is_named_as_such(tmp_path):
    manifest = shutil.copytree(FORMAT_1, tmp_path / "run") / "run.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": FORMAT + 1}))
    with pytest.raises(fiolab.FiolabError, match="newer fiolab"):
        fiolab.load(tmp_path / "run")
