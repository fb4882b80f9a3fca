"""The first screen's table: a few key figures for every subject, and the facts that differ."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from fiolab.report.estimates import metric_of
from fiolab.report.sections import Cell, Section
from fiolab.report.subjects import Subject

COLUMNS = 6


@dataclass(frozen=True)
class KeyFigure:
    section: Section
    workload: int
    metric: str
    cells: dict[Subject, Cell]


def key_figures(sections: Sequence[Section]) -> list[KeyFigure]:
    """The experiments take turns at the columns."""
    offers = [_offers(section) for section in sections if section.cells]
    turns = [offer[turn] for turn in range(COLUMNS) for offer in offers if turn < len(offer)]
    return sorted(turns[:COLUMNS], key=lambda figure: figure.section.index)


def _offers(section: Section) -> list[KeyFigure]:
    """Each headline metric at its best workload; of a few named workloads, each in turn."""
    cells: list[dict[Subject, Cell]] = [{} for _ in section.workloads]
    for cell in section.cells:
        cells[cell.workload][cell.subject] = cell

    def merit(workload: int, metric: str) -> tuple[int, bool, float]:
        # The fastest workload is often the cache's, which says nothing of the device.
        held = [c.measurement for c in cells[workload].values() if c.measurement.values(metric)]
        sound = sum("cache-hit" not in m.flags for m in held)
        sign = -1 if metric_of(metric).better == "lower" else 1
        middle = median(median(m.values(metric)) for m in held) if held else -sign * float("inf")
        return sound, section.workloads[workload].get("direct") is True, sign * middle

    every = range(len(cells))
    named = all(
        isinstance(w.get(d, ""), str) for w in section.workloads for d in section.dimensions
    )
    if named and 1 < len(cells) <= 2 * COLUMNS:
        pairs = [(workload, section.headline[0]) for workload in every]
    else:
        pairs = [(max(every, key=lambda w: merit(w, name)), name) for name in section.headline]
    # Runs with other settings share no workload, and each subject deserves a figure.
    covered = {subject for workload, _ in pairs for subject in cells[workload]}
    for workload in every:
        if not cells[workload].keys() <= covered:
            pairs.append((workload, section.headline[0]))
            covered |= cells[workload].keys()
    return [KeyFigure(section, workload, name, cells[workload]) for workload, name in pairs]


@dataclass(frozen=True)
class FactTable:
    # Only subjects of which anything is known.
    rows: dict[Subject, dict[str, str]]
    shared: dict[str, str]
    # Each fact that differs, with the value that most subjects have, if there is one.
    differing: dict[str, str | None]


def fact_table(subjects: Sequence[Subject]) -> FactTable:
    rows = {s: facts | s.labels | facts for s in subjects if (facts := s.facts) or s.labels}
    table = FactTable(rows, {}, {})
    for name in dict.fromkeys(name for facts in rows.values() for name in facts):
        usual, count = Counter(facts.get(name, "") for facts in rows.values()).most_common(1)[0]
        if count == len(rows):
            table.shared[name] = usual
        else:
            table.differing[name] = usual if 2 * count > len(rows) else None
    return table
