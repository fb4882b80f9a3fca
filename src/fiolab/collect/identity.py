"""Tells which folders hold the same run, so that none counts twice."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from fiolab.collect.load import load_runs
from fiolab.errors import FiolabError
from fiolab.model.run import Run
from fiolab.store.search import find_runs


def identity(run: Run) -> str:
    """Each import of the same files has an id of its own, so an import is known by its figures."""
    if not run.manifest.imported:
        return run.manifest.id
    rows = {repr((row.sample.host, row.job, row.metrics)) for row in run.rows}
    return hashlib.sha256(repr(sorted(rows)).encode()).hexdigest()


def load_distinct(paths: Iterable[str]) -> list[Run]:
    """A copy of a run, or a second measurement of its suspects, is no further run."""
    found = load_runs(run for path in paths for run in find_runs(Path(path)))
    ids = {run.manifest.id for run in found}
    runs = {identity(run): run for run in sorted(found, key=lambda run: run.complete)}
    return [run for run in runs.values() if run.manifest.remeasures not in ids]


def disjoint(a: list[Run], b: list[Run]) -> list[list[Run]]:
    """A run on both sides would hide its own change. It stays in B, unless it is all of A."""
    in_a, in_b = (set(map(identity, runs)) for runs in (a, b))
    if in_a == in_b:
        raise FiolabError(
            "Both sides are the same runs. Name others, or give --host or --target twice."
        )
    if in_a < in_b:
        return [a, [run for run in b if identity(run) not in in_a]]
    return [[run for run in a if identity(run) not in in_b], b]
