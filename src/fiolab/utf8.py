"""Arguments and file names may hold any bytes, but a run stores its text as UTF-8."""

import os

from fiolab.errors import FiolabError


def require_utf8(text: str, what: str) -> str:
    """`what` starts the error's sentence, as in "The label"."""
    try:
        text.encode()
    except UnicodeEncodeError:
        shown = os.fsencode(text).decode(errors="backslashreplace")
        raise FiolabError(
            f"{what} '{shown}' is not UTF-8, so a run cannot store it. Retype or rename it."
        ) from None
    return text
