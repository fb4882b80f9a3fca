"""Every reader of users' files takes the same encodings."""

import gzip
import random

import pytest

from fiolab.collect.fio import text as fio_text
from fiolab.collect.fio.output import Unreadable
from fiolab.errors import FiolabError
from fiolab.fleet.inventory_files import check_source
from fiolab.fleet.meter_csv import read_csv
from fiolab.spec.document import read_text

TEXT = "title: café 東京 💾\nunit: µs\n"
WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
ENCODINGS = pytest.mark.parametrize("encoding", ["utf-8", *WIDE])
MARKS = pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["plain", "marked"])


@pytest.fixture
def saved(tmp_path):
    def save(data, name="file"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


@ENCODINGS
@MARKS
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_the_text_is_the_same_however_it_was_saved(saved, encoding, mark, end):
    data = (mark + TEXT.replace("\n", end)).encode(encoding)
    assert read_text(saved(data)) == TEXT
    assert fio_text.read_text(saved(data)) == TEXT
    assert fio_text.read_text(saved(gzip.compress(data))) == TEXT


@ENCODINGS
@MARKS
def test_a_meter_keeps_its_unit(saved, encoding, mark):
    data = f"{mark}time,power (µW)\r\n1769860800,2000000\r\n".encode(encoding)
    assert read_csv(saved(data)) == [(1769860800, 2)]


@ENCODINGS
def test_a_long_file_comes_in_blocks_of_whole_lines(saved, encoding):
    blocks = list(fio_text.read_blocks(saved((TEXT * 20_000).encode(encoding))))
    assert len(blocks) > 2 and all(block.endswith("\n") for block in blocks)
    assert "".join(blocks) == TEXT * 20_000


@MARKS
def test_a_code_page_is_refused_with_its_line_and_never_guessed(saved, mark):
    with pytest.raises(FiolabError, match="file:3: this is not UTF-8"):
        read_text(saved(mark.encode() + "a: 1\nb: 2\né: 3\n".encode("cp1252")))


def test_fio_output_survives_a_bad_byte_and_a_cut(saved):
    assert fio_text.read_text(saved(b"caf\xe9: IOPS=12\n")) == "caf\ufffd: IOPS=12\n"
    assert fio_text.read_text(saved("IOPS=12\n".encode("utf-16")[:-1])) == "IOPS=12\ufffd"


@pytest.mark.parametrize("start", [b"", b"a\0", b"\0a", b"\0\0", b"\xff\xfe", bytes(4096)], ids=len)
def test_random_bytes_are_not_text_however_they_start(saved, start):
    path = saved(start + random.Random(1).randbytes(9000))
    with pytest.raises(Unreadable, match="not text"):
        fio_text.read_text(path)
    with pytest.raises(FiolabError, match="UTF-8"):
        read_text(path)


@MARKS
@pytest.mark.parametrize("encoding", WIDE)
def test_an_inventory_that_ansible_cannot_read_is_named(saved, encoding, mark):
    with pytest.raises(FiolabError, match=f":1: Ansible cannot read {encoding[:6].upper()}\\. "):
        check_source(saved(f"{mark}[boards]\npi\n".encode(encoding), "hosts.ini"))


def test_a_compiled_inventory_and_marked_yaml_are_left_to_ansible(saved):
    check_source(saved(b"\x7fELF\2\1\1\0\nfiolab_targets=/a\n"))
    check_source(saved("all:\n  hosts:\n    pi:\n".encode("utf-8-sig"), "hosts.yml"))
