"""Finds the JSON documents in a stream that fio's messages share."""

import json
import re

import numpy as np
import orjson

from fiolab.collect.fio.json_job import Json
from fiolab.collect.fio.output import Unreadable

# fio's own documents are 8 deep.
MAX_DEPTH = 100
_START = re.compile(r'\{\s{0,200}"(?:fio version|jobs|client_stats|global options)"\s*:')
_NOT_A_NUMBER = re.compile(r'(?<=" : )-?(?:nan|inf)\b')
_MESSAGE = re.compile(r"^(?:fio: |note: |Jobs: \d|<[\w.:-]+> ).*\n", re.MULTILINE)
_GLOBALS = re.compile(r'"global options" : \{\n((?: +".*\n)*)')
_OPTION = re.compile(r'^ +"(\w+)" : "(.*)"', re.MULTILINE)
# The key that a document gains for the global options which it gives more than one value.
CONFLICTS = "conflicting options"
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def find_documents(text: str) -> tuple[list[Json], str]:
    """The documents, and the text around them."""
    first = _START.search(text)
    if not first:
        return [], text
    start, end = first.start(), text.rfind("}") + 1
    _check_depth(text[start:].encode(errors="replace"))
    if not _START.search(text, max(end, first.end())):
        try:
            document = _mark_conflicts(orjson.loads(text[start:end]), text, start)
            return [document], text[:start] + text[end:]
        except orjson.JSONDecodeError:
            pass
    return _find_leniently(text)


def _mark_conflicts(document: Json, text: str, start: int) -> Json:
    """Several [global] sections, or clients, share one object in which keys then repeat."""
    if block := _GLOBALS.search(text, start, start + 2**16):
        values: dict[str, str] = {}
        pairs = _OPTION.findall(block[1])
        document[CONFLICTS] = [k for k, v in pairs if values.setdefault(k, v) != v]
    return document


def _check_depth(body: bytes) -> None:
    brackets = np.frombuffer(body.translate(None, _NOT_BRACKETS), np.int8)
    depth = 0
    for at in range(0, len(brackets), 2**16):
        # Bit 1 is set in [ and {, and clear in ] and }.
        depths = depth + np.cumsum((brackets[at : at + 2**16] & 2) - 1)
        if depths.max() > MAX_DEPTH:
            raise Unreadable(f"its JSON is nested more than {MAX_DEPTH} deep, and fio's never is")
        depth = depths[-1]


def _find_leniently(text: str) -> tuple[list[Json], str]:
    """fio prints `nan` and raw control characters, and `2>&1` puts messages anywhere."""
    around = _MESSAGE.findall(text)
    text = _NOT_A_NUMBER.sub("0", _MESSAGE.sub("\n", text))
    decoder = json.JSONDecoder(strict=False)
    documents, end = [], 0
    while found := _START.search(text, end):
        around.append(text[end : found.start()])
        try:
            document, end = decoder.raw_decode(text, found.start())
            # Refuses what Python lets by, such as half a surrogate pair, which cannot be printed.
            orjson.dumps(document)
        except json.JSONDecodeError as error:
            if not re.search(r"^\}|\}\s*\]\s*\}", text[error.pos :], re.MULTILINE):
                raise Unreadable("its JSON is cut short, as when fio is killed") from None
            raise Unreadable(f"its JSON is damaged at line {error.lineno}") from None
        except (ValueError, RecursionError, orjson.JSONEncodeError):
            raise Unreadable("its JSON holds a value that fio cannot have written") from None
        documents.append(_mark_conflicts(document, text[found.start() : end], 0))
    return documents, "".join([*around, text[end:]])
