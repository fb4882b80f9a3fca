import pytest

from fiolab import units


@pytest.mark.parametrize(
    "text", ["4k", "4K", "4KB", "4 KiB", "4096", "4kib", " 4\xa0KiB ", "04096"]
)
def test_every_spelling_of_a_size_is_binary(text):
    assert units.parse_size(text) == 4096


@pytest.mark.parametrize(
    "text", ["", "k", "-4k", "4x", "1,024", "1:30", "0.3k", "4 4", "1e3", "4i"]
)
def test_a_doubtful_size_is_refused(text):
    with pytest.raises(ValueError, match="Write"):
        units.parse_size(text)


def test_rates_keep_decimal_and_binary_apart():
    assert units.parse_rate("10 MB/s") == 10**7
    assert units.parse_rate("10MiB/s") == 10 * 2**20
    assert units.format_rate(10 * 2**20) == "10.5 MB/s"
    with pytest.raises(ValueError, match="not a rate"):
        units.parse_rate("10 Mb/s")


def test_durations():
    assert [units.parse_seconds(t) for t in ("90", "1.5m", "250 ms", "010")] == [90, 90, 0.25, 10]
    with pytest.raises(ValueError, match="not a duration"):
        units.parse_seconds("1:30")


def test_figures_round_into_the_next_unit():
    assert units.format_latency(999_900) == "1 ms"
    assert units.format_size(1536) == "1.5 KiB"
    assert units.format_number(1200) == "1,200"
    assert units.cpu_list("0-1+4") == units.cpu_list("0,1,4") == [0, 1, 4]
