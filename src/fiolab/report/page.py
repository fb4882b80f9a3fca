"""The HTML report."""

from collections.abc import Sequence
from pathlib import Path

from fiolab.analysis.measurements import measurements
from fiolab.model.run import Run
from fiolab.report.html import render
from fiolab.store.files import write_whole


def write_report(runs: Sequence[Run], path: Path, plotly_src: str | None = None) -> None:
    """Writes one file. `plotly_src` is the relative address of a shared copy of Plotly."""
    measured = measurements(row for run in runs for row in run.rows)
    write_whole(path, render("report.html.j2", runs=runs, measured=measured))
