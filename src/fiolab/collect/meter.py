"""An external power meter's readings, moved onto the host's clock."""

import csv
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from fiolab.collect.energy import Floats, Trace
from fiolab.errors import FiolabError
from fiolab.plan.document import read_text

_MAX_BYTES = 512 * 2**20
# Crystals differ by up to this much, so a nearer reading of the clocks may beat a quicker one.
_DRIFT = 1e-4
_LONGEST_GAP_S = 5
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


@dataclass
class Meter:
    seconds: Floats
    watts: Floats
    # Boot id, the host's uptime, and the controller's time just before and after it was read.
    clock: list[tuple[str, float, float, float]]

    @classmethod
    def load(cls, readings: Path, clock: Path) -> "Meter | None":
        if not (readings.exists() and clock.exists()):
            return None
        # Both grow line by line, so the last may be cut short.
        rows = re.findall(
            r"^([\d.]+),([\d.e+-]+)\n", readings.read_text(errors="replace"), re.MULTILINE
        )
        pairs = re.findall(
            r"^(\S+) ([\d.]+) ([\d.]+) ([\d.]+)\n", clock.read_text(errors="replace"), re.MULTILINE
        )
        seconds, watts = np.array(rows, dtype=float).reshape(-1, 2).T
        return cls(
            seconds, watts, [(boot, float(a), float(b), float(c)) for boot, a, b, c in pairs]
        )

    def mean_watts(self, boot: str | None, start: float, end: float) -> float | None:
        """Between two moments of the host's uptime, if the meter was reading throughout."""
        pairs = [pair[1:] for pair in self.clock if pair[0] == boot]
        if not pairs:
            return None
        up, sent, back = min(pairs, key=lambda p: (p[2] - p[1]) / 2 + _DRIFT * abs(p[0] - start))
        offset = (sent + back) / 2 - up
        first = int(np.searchsorted(self.seconds, start + offset, "right")) - 1
        last = int(np.searchsorted(self.seconds, end + offset)) + 1
        if first < 0 or last > len(self.seconds) or last - first < 3:
            return None
        seconds = self.seconds[first:last] - offset
        if np.diff(seconds).max() > _LONGEST_GAP_S:
            return None
        return Trace.from_watts(seconds, self.watts[first:last]).watts(start, end)
