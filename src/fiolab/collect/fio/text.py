"""A file's text, however it was compressed and encoded."""

import codecs
import gzip
import io
import zlib
from pathlib import Path

from fiolab import units
from fiolab.collect.fio.output import Unreadable

MAX_BYTES = 512 * units.MIB


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            _check_size(path.stat().st_size)
            return decode(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise Unreadable(f"it cannot be read: {error.strerror}") from None


def decode(data: bytes) -> str:
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise Unreadable("its gzip data is damaged or cut short") from None
    _check_size(len(data))
    text = data.decode(_encoding(data), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _encoding(data: bytes) -> str:
    """PowerShell's `>` writes UTF-16, and other Windows tools add a byte-order mark."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if data[1:8:2] == bytes(4):
        return "utf-16-le"
    return "utf-16-be" if data[0:8:2] == bytes(4) else "utf-8-sig"


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Unreadable(f"it holds more than the limit of {units.format_size(MAX_BYTES)}")
