"""Reads the CSV of a user's power meter."""

import csv
import re
from datetime import datetime
from pathlib import Path

from fiolab.errors import FiolabError
from fiolab.spec.document import read_text

_MAX_BYTES = 512 * 2**20
_POWER = re.compile(r"power|watt|(?<![a-z])[muµμk]?w(?![a-z])", re.IGNORECASE)
_NOT_POWER = re.compile(r"factor|hour|wh\b|energy|apparent|reactive", re.IGNORECASE)
_PREFIXES = {"": 1, "m": 1e-3, "milli": 1e-3, "k": 1e3, "kilo": 1e3}
_PREFIXES |= dict.fromkeys(("u", "µ", "μ", "micro"), 1e-6)
_UNIT = re.compile(rf"(?:({'|'.join(_PREFIXES)})w(?:atts?)?)?")
_HEADING = "Start the file with: time,watts"


def read_csv(path: Path) -> list[tuple[float, float]]:
    """Seconds since the epoch, and watts. A time without a zone is this machine's local time."""
    lines = read_text(path, _MAX_BYTES).split("\n")
    start, delimiter, heading = _heading(path, lines)
    spelt: dict[str, int] = {}
    points, rows = [], csv.reader(lines[start + 1 :], delimiter=delimiter)
    try:
        times, power, scale = _columns(heading)
        for row in rows:
            if not "".join(row).strip() or row[0].lstrip().startswith("#") or row == heading:
                continue
            if len(row) <= max(power, *times) or any(row[len(heading) :]):
                raise ValueError(f"the line has {len(row)} columns, not {len(heading)}. Fix it")
            moment = _time(" ".join(row[column].strip() for column in times))
            points.append((moment, _watts(row[power].strip(), delimiter, scale)))
            spelt.setdefault(row[power].strip(), start + 1 + rows.line_num)
    except (ValueError, csv.Error) as error:
        raise FiolabError(f"{path}:{start + 1 + rows.line_num}: {error}.") from None
    if not points:
        raise FiolabError(f"{path} has no readings under its heading. Export them again.")
    _refuse_thousands(path, spelt)
    return sorted(points)


def _refuse_thousands(path: Path, lines: dict[str, int]) -> None:
    """Beside 950, a spreadsheet's 1,204 is no fraction. `lines` says where each power first is."""
    for mark in ",.":
        marked = [text for text in lines if mark in text]
        grouped = all(re.fullmatch(rf"[1-9]\d?[{mark}]\d{{3}}\D*", text) for text in marked)
        if marked and grouped and any(re.match(r"[1-9]\d\d", text) for text in lines):
            raise FiolabError(
                f"{path}:{lines[marked[0]]}: '{marked[0]}' may have a thousands separator. "
                "Export the powers without one."
            )


def _heading(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    for index, line in enumerate(lines[:50]):
        for delimiter in ",;\t|":
            names = next(csv.reader([line[:10_000]], delimiter=delimiter), [])
            if names[1:] and _named(names, "time|date|epoch") and any(map(_POWER.search, names)):
                return index, delimiter, names
    raise FiolabError(f"{path}:1: there is no heading with a time and a power. {_HEADING}")


def _named(heading: list[str], words: str) -> list[int]:
    return [n for n, name in enumerate(heading) if re.search(words, name, re.IGNORECASE)]


def _columns(heading: list[str]) -> tuple[list[int], int, float]:
    """The columns that make up the time, that of the power, and its unit in watts."""
    times = _named(heading, "time|date|epoch")
    if sorted(heading[n].strip().lower() for n in times) == ["date", "time"]:
        times.sort(key=lambda n: heading[n].strip().lower())
    elif times[1:]:
        raise ValueError(
            f"{' and '.join(heading[n] for n in times)} could each be the time. Keep one"
        )
    powers = [n for n, name in enumerate(heading) if _POWER.search(name) and n not in times]
    powers = [n for n in powers if not _NOT_POWER.search(heading[n])]
    if len(powers) != 1 or _named(heading, r"^\s*units?\s*$"):
        raise ValueError(f"exactly one column must be power, with its unit in its name. {_HEADING}")
    name = heading[powers[0]]
    unit = _UNIT.fullmatch(re.sub(r"power|active|real|total|average|avg|[\W\d_]", "", name.lower()))
    if not unit:
        raise ValueError(f"the unit of '{name}' is unknown. Name the column watts, or power_mW")
    return times, powers[0], _PREFIXES[unit[1] or ""]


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
    match = re.fullmatch(r"[+-]?(\d*[.,]?\d+(?:[eE][+-]?\d+)?)\s*(?:([muµμk]?)W)?", text)
    if not match or (delimiter == "," and "," in text):
        raise ValueError(f"'{text}' is not a power like 4.25")
    return float(match[1].replace(",", ".")) * (scale if match[2] is None else _PREFIXES[match[2]])
