"""Exit codes, and the error that a user reads instead of a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    INCOMPLETE = 3
    INTERRUPTED = 130


class FiolabError(Exception):
    """Bad input or an unsafe request. The message names the cause and the next step."""


def worst(*codes: Exit) -> Exit:
    """The code to exit with when several apply: a failed verdict outranks a gap."""
    order = (Exit.INTERRUPTED, Exit.BAD_INPUT, Exit.FAILED, Exit.INCOMPLETE)
    return next((code for code in order if code in codes), Exit.OK)


def suggest(word: object, known: Iterable[object]) -> str:
    """A sentence that leads from a mistyped word to the right one."""
    names = sorted({str(name) for name in known})
    if close := get_close_matches(str(word).lower(), names, n=1):
        return f"Did you mean '{close[0]}'?"
    if not names:
        return "There are none to choose from."
    return f"Choose from: {', '.join(names[:30])}{', ...' if len(names) > 30 else ''}."
