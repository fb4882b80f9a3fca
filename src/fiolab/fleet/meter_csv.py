"""Reads the CSV of a user's power meter."""

import csv
import re
from datetime import datetime
from pathlib import Path

from fiolab.errors import FiolabError
from fiolab.plan.document import read_text

_MAX_BYTES = 512 * 2**20
_TIME = re.compile(r"time|date|epoch", re.IGNORECASE)
_POWER = re.compile(r"power|watt|(?<![a-z])m?w(?![a-z])", re.IGNORECASE)
_UNITS = {"uw": 1e-6, "µw": 1e-6, "μw": 1e-6, "mw": 1e-3, "milliwatts": 1e-3, "kw": 1e3}


def read_csv(path: Path) -> list[tuple[float, float]]:
    """Seconds since the epoch, and watts. A time without a zone is this machine's local time."""
    lines = read_text(path, _MAX_BYTES).split("\n")
    start, delimiter, columns = _heading(path, lines)
    heading = next(csv.reader([lines[start]], delimiter=delimiter))
    scale = _scale(heading[columns[1]])
    points = []
    for number, row in enumerate(csv.reader(lines[start + 1 :], delimiter=delimiter), start + 2):
        if not "".join(row).strip() or row[0].lstrip().startswith("#") or row == heading:
            continue
        try:
            moment, power = (row[column].strip() for column in columns)
            points.append((_time(moment), _watts(power, delimiter, scale)))
        except (ValueError, IndexError) as error:
            cause = error if isinstance(error, ValueError) else "a column is missing"
            raise FiolabError(f"{path}:{number}: {cause}. Mend or delete the line.") from None
    return sorted(points)


def _heading(path: Path, lines: list[str]) -> tuple[int, str, tuple[int, int]]:
    for index, line in enumerate(lines[:50]):
        for delimiter in ",;\t|":
            names = next(csv.reader([line], delimiter=delimiter), [])
            times = [n for n, name in enumerate(names) if _TIME.search(name)]
            powers = [n for n, name in enumerate(names) if _POWER.search(name) and n not in times]
            if len(times) == len(powers) == 1:
                return index, delimiter, (times[0], powers[0])
    raise FiolabError(
        f"{path}:1: there is no heading with one column of time and one of power. "
        "Start the file with: time,watts"
    )


def _scale(text: str, default: float = 1) -> float:
    words = re.findall(r"[^\W\d_]+", text.lower())
    return next((_UNITS[word] for word in words if word in _UNITS), 1 if words else default)


def _time(text: str) -> float:
    if re.fullmatch(r"\d{10}([.,]\d+)?|\d{13}", text):
        seconds = float(text.replace(",", "."))
        return seconds / 1000 if seconds > 1e11 else seconds
    try:
        if not re.search(r"\d:\d\d:\d\d", text):
            raise ValueError
        return datetime.fromisoformat(text).timestamp()
    except ValueError:
        raise ValueError(
            f"'{text}' is not a time like 2026-01-31T12:00:00.5Z or 1769860800.5"
        ) from None


def _watts(text: str, delimiter: str, scale: float) -> float:
    match = re.fullmatch(r"[+-]?(\d*[.,]?\d+(?:[eE][+-]?\d+)?)\s*([muµμk]?W)?", text)
    if not match or (delimiter == "," and "," in text):
        raise ValueError(f"'{text}' is not a power like 4.25")
    return float(match[1].replace(",", ".")) * _scale(match[2] or "", scale)
