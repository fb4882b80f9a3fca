"""The rows of one fio log. It may have a row for every I/O, so its text is never held whole."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fiolab.collect.fio.log_merge import CloneLog, Column
from fiolab.collect.fio.output import Unreadable
from fiolab.collect.fio.text import read_blocks
from fiolab.model.result import Direction

_DIRECTIONS: tuple[Direction, ...] = ("read", "write", "trim")


def read_rows(path: Path) -> Iterator[NDArray[np.int64]]:
    """Blocks of rows, each with time in ms, value, direction and block size."""
    columns = None
    for text in read_blocks(path):
        lines = list(filter(str.strip, text.splitlines()))
        if lines and not text.endswith("\n") and not re.match(r"(?:[^,]+,){3} *\d", lines[-1]):
            # fio was stopped while it wrote this one.
            lines.pop()
        if not lines:
            continue
        try:
            columns = columns or _columns(lines[0])
            rows = np.loadtxt(
                lines, np.int64, delimiter=",", usecols=columns, ndmin=2, comments=None
            )
        except (ValueError, OverflowError):
            raise Unreadable("it is named like a fio log, but its lines are not a log's") from None
        if rows.min() < 0 or rows[:, 2].max() > 8:
            raise Unreadable("it is named like a fio log, but its columns are not a log's")
        yield rows


def _columns(line: str) -> tuple[int, ...]:
    first = [int(cell, 0) for cell in line.split(",")]
    # log_window_value=both puts the window's maximum after its mean.
    both = len(first) > 5 and first[2] >= max(first[1], 3)
    return (0, 1, 3, 4) if both else (0, 1, 2, 3)


def read_series(path: Path) -> dict[Direction, list[CloneLog]]:
    """A series for each job that wrote to the log, by direction."""
    found: dict[Direction, list[Column]] = {}
    for rows in read_rows(path):
        for code, direction in enumerate(_DIRECTIONS):
            if len(own := rows[rows[:, 2] == code]):
                columns = found.setdefault(direction, [np.empty(0, np.uint8) for _ in range(3)])
                for index, source in enumerate((0, 1, 3)):
                    columns[index] = _extended(columns[index], own[:, source])
    return {direction: _split(*found[direction]) for direction in _DIRECTIONS if direction in found}


def _extended(column: Column, more: NDArray[np.int64]) -> Column:
    """In place and in the narrowest type: at 8 bytes a number, rows would outgrow their text."""
    kind = np.promote_types(column.dtype, np.min_scalar_type(more.max()))
    column = column.astype(kind, copy=False)
    column.resize(len(column) + len(more), refcheck=False)
    column[-len(more) :] = more
    return column


def _split(ms: Column, values: Column, sizes: Column) -> list[CloneLog]:
    """With per_job_logs=0 the jobs share a file, one after another, so time starts again."""
    (ends,) = (ms[1:] < ms[:-1]).nonzero()
    starts = [0, *(ends[:4096] + 1), len(ms)]
    return [CloneLog(ms[a:b], values[a:b], sizes[a:b]) for a, b in pairwise(starts)]
