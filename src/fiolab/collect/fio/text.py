"""A file's text, however it was compressed and encoded."""

import codecs
import gzip
import io
import os
import zlib
from pathlib import Path

from fiolab import units
from fiolab.collect.fio.output import Unreadable

MAX_BYTES = 512 * units.MIB
_GZIP = b"\x1f\x8b"


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            # fio's own test files often lie beside its results, and are large.
            if _is_binary(file.peek(4096)[:4096]):
                raise Unreadable("it is not text")
            _check_size(size)
            return decode(file.read(min(size, MAX_BYTES)))
    except OSError as error:
        raise Unreadable(f"it cannot be read: {error.strerror}") from None


def decode(data: bytes) -> str:
    if data.startswith(_GZIP):
        try:
            data = _unzip(data)
        except (OSError, EOFError, zlib.error):
            raise Unreadable("its gzip data is damaged or cut short") from None
    _check_size(len(data))
    text = data.decode(_encoding(data), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _unzip(data: bytes) -> bytes:
    file, size = gzip.GzipFile(fileobj=io.BytesIO(data)), 0
    # Measured first, so that a file past the limit costs no memory.
    while block := file.read(units.MIB):
        if not size and _is_binary(block[:4096]):
            raise Unreadable("it does not hold text. If it is an archive, unpack it first")
        size += len(block)
        _check_size(size)
    return gzip.decompress(data)


def _is_binary(head: bytes) -> bool:
    text = head.decode(_encoding(head), errors="replace")
    return not head.startswith(_GZIP) and text.count("\0") + text.count("\ufffd") > len(text) / 5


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
