"""Runs for notebooks. It imports on use, since every command's start passes through here."""

from collections.abc import Iterator
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fiolab.model.run import Run


class Results:
    """A loaded run. Iterating gives the rows of `fiolab export`."""

    def __init__(self, run: "Run") -> None:
        self._run = run
        self.name: str = run.name
        self.time: datetime = run.time
        self.complete: bool = run.complete

    def __iter__(self) -> Iterator[dict[str, Any]]:
        from fiolab.report.export import records

        return records([self._run])

    def __repr__(self) -> str:
        return f"<fiolab run {self.name}: {len(self._run.samples)} samples>"

    def findings(self) -> list[dict[str, Any]]:
        """As `fiolab findings --format json` gives them."""
        from dataclasses import asdict

        from fiolab.analysis.findings import findings

        return [asdict(finding) for finding in findings(self._run)]


def load(path: str | PathLike[str]) -> Results:
    """Reads a run folder. Raises FiolabError if it is none."""
    from fiolab.collect.load import load_run

    return Results(load_run(Path(path).expanduser()))
