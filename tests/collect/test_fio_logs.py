import pytest
from hypothesis import given
from hypothesis import strategies as st

from fiolab.collect.fio.logs import read_timelines
from tests.fio_outputs import fio


def timelines(folder, **options):
    found = read_timelines(folder.glob("*.log"), **options)
    return {(line.job, line.direction, line.metric): line for line in found}


def write(path, rows):
    path.write_text("".join(", ".join(map(str, row)) + "\n" for row in rows))


@pytest.mark.parametrize("window", ["log_avg_msec=200", "", "log_avg_msec=200\nlog_unix_epoch=1"])
def test_the_rates_of_real_clones_add_up(tmp_path, window):
    logs = "write_bw_log=a\nwrite_iops_log=a\nwrite_lat_log=a"
    fio(tmp_path, f"[a]\nsize=800k\nrate_iops=200\nnumjobs=2\n{logs}\n{window}\n")
    lines = timelines(tmp_path)
    metrics = {"iops", "bytes_per_s", "clat_mean_ns", "lat_mean_ns"}
    assert set(lines) == {("a", "read", metric) for metric in metrics}
    iops, rate = (lines["a", "read", metric] for metric in ("iops", "bytes_per_s"))
    assert sorted(iops.values)[len(iops.values) // 2] == pytest.approx(400, rel=0.3)
    assert sum(rate.values) == pytest.approx(sum(iops.values) * 4096, rel=0.1)
    assert rate.seconds[-1] < 1000


def test_drift_makes_no_ripple_and_a_stall_is_zero(tmp_path):
    write(tmp_path / "a_bw.1.log", [(1001 * n, 100, 1, 0) for n in range(1, 5001)])
    write(tmp_path / "a_bw.2.log", [(1001 * n + n % 2, 50, 1, 0) for n in range(1, 5001)])
    write(tmp_path / "b_iops.1.log", [(1000 * n, 7, 0, 0) for n in (1, 2, 3, 6, 7)])
    lines = timelines(tmp_path)
    steady = lines["a", "write", "bytes_per_s"].values
    assert 200 <= len(steady) <= 400
    assert steady == pytest.approx([150 * 1024] * len(steady), rel=0.001)
    assert lines["b", "read", "iops"].values == [7, 7, 7, 0, 0, 7, 7]


def test_latency_is_weighed_by_each_clones_ios(tmp_path):
    for clone, iops, latency in ((1, 900, 10), (2, 100, 110)):
        write(tmp_path / f"a_iops.{clone}.log", [(ms, iops, 0, 0) for ms in (500, 1000)])
        write(tmp_path / f"a_clat.{clone}.log", [(ms, latency, 0, 0) for ms in (500, 1000)])
    line = timelines(tmp_path, microseconds=True)["a", "read", "clat_mean_ns"]
    assert (line.seconds, line.values) == ([0.5, 1], [20_000, 20_000])


def test_a_maximum_column_a_shared_file_and_a_cut_line(tmp_path):
    write(tmp_path / "a_lat.1.log", [(500, 70, 90, 1, 0, "0x0000"), (1000, 80, 95, 1, 0, "0x0000")])
    (tmp_path / "b_iops.log").write_text("500, 1, 0, 0\n \n1000, 2, 0, 0\n" * 2 + "1500, 1")
    (tmp_path / "c_iops.log").write_text("500, 1, 0, 0\n1000, 2, 0, 0")
    lines = timelines(tmp_path)
    assert lines["a", "write", "lat_mean_ns"].values == [70, 80]
    assert lines["b", "read", "iops"].values == [2, 4]
    assert lines["c", "read", "iops"].values == [1, 2]


CELL = st.sampled_from([0, 0, 1, 2, 500, 1000, 4096, 2**62, 10**30, -1, "", "x"])


@given(rows=st.lists(st.tuples(CELL, CELL, st.integers(0, 2), CELL), max_size=4))
def test_a_mangled_log_gives_sane_lines_or_none(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("logs")
    write(folder / "a_bw.1.log", rows)
    write(folder / "a_lat.1.log", rows)
    for line in timelines(folder).values():
        assert len(line.seconds) == len(line.values)
        assert all(0 <= value < float("inf") for value in line.values)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("size", [0, 4096], ids=["averaged", "each I/O"])
def test_reading_in_blocks_changes_no_result(tmp_path, monkeypatch, size, encoding):
    # The numbers outgrow 8, 16 and 32 bits on the way.
    rows = [f"{n * 255 + n % 3}, {n**4}, {n % 2}, {size}\r\n" for n in range(1, 400) if n % 50]
    for kind in ("bw", "clat"):
        (tmp_path / f"a_{kind}.log").write_bytes(("".join(rows) * 2 + "9, 1").encode(encoding))
    whole = timelines(tmp_path)
    monkeypatch.setattr("fiolab.collect.fio.text._BLOCK", 100)
    monkeypatch.setattr("fiolab.collect.fio.log_merge._BLOCK_ROWS", 7)
    assert len(whole) == 4 and max(whole["a", "write", "clat_mean_ns"].values) > 2**32
    for key, line in timelines(tmp_path).items():
        assert line.seconds == whole[key].seconds
        assert line.values == pytest.approx(whole[key].values)
