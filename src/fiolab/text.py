"""Turns the bytes of a user's file into text."""

import io
import json
from typing import IO, Literal


def open_text(file: IO[bytes], errors: Literal["strict", "replace"]) -> io.TextIOWrapper:
    """The file from its start, as UTF-8, -16 or -32, less its byte-order mark and with LF ends.

    json.detect_encoding is the rule of json.loads (RFC 4627, section 3), and fits any text that
    starts in ASCII. It never guesses a code page, which could change a name or a unit.
    """
    file.seek(0)
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    return io.TextIOWrapper(file, encoding, errors)
