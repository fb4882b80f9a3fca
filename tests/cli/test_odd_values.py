"""Bytes that are not UTF-8, and numbers that nothing could hold, wherever a user can type them."""

import os
import sys
from pathlib import Path

import pytest

from fiolab.cli.main import run
from fiolab.fleet.inventory import Mistake, host_entry

LATIN = os.fsdecode(b"caf\xe9")
HUGE = "9" * 400
EXPERIMENT = "title: T\nquestion: Q\ntemplate: j.fio\n"
PROFILE = "title: T\nexperiments: [j.fio]\n"


@pytest.fixture
def refused(tmp_path, monkeypatch, capfd):
    """The message of a command that must exit 2 and make nothing."""
    monkeypatch.chdir(tmp_path)
    # If a check were missing, no host would be reached.
    monkeypatch.setattr("fiolab.engine.session.drive", lambda *_, **__: pytest.fail("it ran"))
    Path("j.fio").write_text("[j]\nsize=64k\n")
    Path("j_iops.log").write_text("1000, 5, 0, 0\n")

    def command(line):
        before = sorted(tmp_path.rglob("*"))
        assert run(line.split()) == 2
        assert sorted(tmp_path.rglob("*")) == before
        return capfd.readouterr().err

    return command


@pytest.mark.skipif(sys.platform == "darwin", reason="its filesystems take only UTF-8 names")
@pytest.mark.parametrize(
    ("folder", "line"),
    [
        *((".", f"run j.fio {option}") for option in ("--label k={}", "--label {}=v", "-l {}")),
        *((".", f"run j.fio {option}") for option in ("--target {}", "-o {}", "-i {}/h.ini")),
        (".", "run j.fio -i {},"),
        (".", "run {}.fio -o out"),
        (".", "import j_iops.log --label k={}"),
        (".", "nightly {}/night.yml"),
        (LATIN, "run ../j.fio"),
        (LATIN, "run ../j.fio -i h.ini -o ../out"),
        (LATIN, "run ../j.fio --target . -o ../out"),
    ],
    ids=ascii,
)
def test_bytes_that_a_run_cannot_store_are_refused(refused, monkeypatch, folder, line):
    Path(LATIN).mkdir()
    Path(LATIN, "h.ini").write_text("h ansible_connection=local\n")
    Path(LATIN, "night.yml").write_text("run: ../j.fio\n")
    Path(f"{LATIN}.fio").write_text("[j]\nsize=64k\n")
    monkeypatch.chdir(folder)
    said = refused(line.format(LATIN))
    assert r"caf\xe9" in said and "is not UTF-8" in said


@pytest.mark.parametrize("line", [r'notes: "\udce9"', r'scales: {"\udce9": {}}'])
def test_a_yaml_escape_must_be_a_character(refused, line):
    Path("e.yml").write_text(f"{EXPERIMENT}{line}\n")
    assert r"e.yml:4: \udce9 is not a character" in refused("run e.yml")


@pytest.mark.parametrize(
    "line",
    [
        *(f"run sweep --set {name}={{}}" for name in ("runtime", "size", "iodepth")),
        *(f"run sweep --{name} {{}}" for name in ("time-limit", "cool-limit", "max-written")),
        "run sweep --forks {}",
        "run sweep --repeats {}",
        "model --rate {}B/s",
    ],
)
@pytest.mark.parametrize("number", ["9" * 19, HUGE], ids=len)
def test_a_huge_argument_is_refused(refused, line, number):
    said = refused(line.format(number))
    assert "is too large" in said and "The most is" in said and HUGE not in said


@pytest.mark.parametrize(
    ("command", "text"),
    [
        *(
            ("run", EXPERIMENT + f"parameters: {{n: {{type: {kind}, values: {HUGE}{unit}}}}}")
            for kind, unit in (("rate", "B/s"), ("seconds", "d"), ("size", "k"), ("number", ".5"))
        ),
        ("run", EXPERIMENT + "parameters: {n: {type: size, values: 1, min: 1e300}}"),
        ("run", EXPERIMENT + "charts: [{title: T, y: iops, references: {a: [[1, -1e300]]}}]"),
        ("run", EXPERIMENT + f"repeats: {HUGE}"),
        *(
            ("run", PROFILE + f"limits: [{{require: {limit.format(HUGE)}}}]")
            for limit in ("iops > {}", "bytes_per_s > {} B/s", "clat_p99_ns < {} s")
        ),
        ("run", PROFILE + f"limits: [{{require: iops > {HUGE}% of model}}]"),
        *(
            ("nightly", f"run: j.fio\n{line.format(HUGE)}")
            for line in ("time_budget: 1h {}m", "max_written: {}", "keep_nights: {}")
        ),
    ],
    ids=lambda text: text.replace(HUGE, "N").rpartition("\n")[2],
)
def test_a_huge_number_in_a_file_gets_its_line(refused, command, text):
    Path("f.yml").write_text(text)
    said = refused(f"{command} f.yml")
    assert f"f.yml:{len(text.splitlines())}: " in said and "is too large" in said


@pytest.mark.parametrize("option", ["size", "runtime", "loops"])
def test_a_huge_number_in_a_job_gets_its_line(refused, option):
    Path("j.fio").write_text(f"[j]\nsize=64k\n{option}={HUGE}\n")
    said = refused("run j.fio")
    assert "j.fio:3: " in said and "too large for fio" in said


def test_a_huge_inventory_variable_is_refused():
    with pytest.raises(Mistake, match="is too large"):
        host_entry("h", {"fiolab_reconnect_seconds": int(HUGE)})
    target = {"path": "/t", "busy_watts": int(HUGE), "idle_watts": 1}
    with pytest.raises(Mistake, match="busy_watts as a number"):
        host_entry("h", {"fiolab_targets": [target]})
