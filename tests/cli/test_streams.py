"""A reader that leaves early, a closed stream and a full disk, as the real command meets them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from fiolab.cli.main import run

STORED = Path(__file__).parents[1] / "format1"
needs_full = pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")


def redirected(folder, redirection, *arguments):
    """Standard output is a pipe that nobody reads, unless the shell redirects it."""
    reader, writer = os.pipe()
    os.close(reader)
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", sys.executable, "-m", "fiolab"]
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run(
            [*command, *map(str, arguments)],
            cwd=folder,
            stdout=pipe,
            stderr=subprocess.PIPE,
            text=True,
            timeout=300,
            check=False,
        )
    assert "Traceback" not in done.stderr and "Exception" not in done.stderr, done.stderr
    return done


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    """The arguments of a comparison in which B is worse."""
    folder = tmp_path_factory.mktemp("failing")
    for side, rate in (("a", 1000), ("b", 10)):
        for repeat in range(3):
            log = folder / side / f"run{repeat}" / "job_iops.1.log"
            log.parent.mkdir(parents=True)
            log.write_text(f"1000, {rate + repeat}, 0, 0\n")
        assert run(["import", str(folder / side), "--host=h", f"--out={folder}/{side}-run"]) == 0
    return ["compare", folder / "a-run", folder / "b-run", "--format=json"]


@pytest.mark.parametrize("redirection", ["", "2>&1", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_closed_stream_changes_no_exit_code(tmp_path, redirection):
    assert redirected(tmp_path, redirection, "list").returncode == 0
    assert redirected(tmp_path, redirection, "--bogus").returncode == 2


def test_a_closed_pipe_hides_no_verdict(tmp_path, failing):
    assert redirected(tmp_path, "", *failing).returncode == 1
    assert redirected(tmp_path, "", "export", STORED).returncode == 0


def test_files_are_written_after_the_reader_has_left(tmp_path):
    arguments = ["qualify", STORED, "--profile=sd-a1", "--format=json", "--junit=junit.xml"]
    assert redirected(tmp_path, "2>&1", *arguments).returncode == 3
    assert "</testsuites>" in (tmp_path / "junit.xml").read_text()


@needs_full
def test_a_full_disk_is_neither_a_pass_nor_a_missed_limit(tmp_path, failing):
    for arguments in (["--help"], failing):
        done = redirected(tmp_path, ">/dev/full", *arguments)
        assert done.returncode == 3
        assert "standard output could not be written: No space left" in done.stderr


@needs_full
def test_lost_messages_change_no_exit_code(tmp_path):
    assert redirected(tmp_path, "2>/dev/full", "--bogus").returncode == 2


def test_a_hook_that_prints_outlives_the_reader(tmp_path):
    hook = "seq 100000; seq 100000 >&2; touch reached; exit 7"
    (tmp_path / "night.yml").write_text(f"run: sweep\nresults: results\nbefore: {hook}\n")
    assert redirected(tmp_path, "2>&1", "nightly", "night.yml").returncode == 3
    assert (tmp_path / "reached").exists()
