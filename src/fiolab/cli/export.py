"""`fiolab export`: every sample as JSON or CSV."""

import io
import sys
from pathlib import Path

import click

from fiolab.cli import options
from fiolab.cli.report import tell_gaps
from fiolab.collect.gc_pause import gc_paused
from fiolab.errors import Exit


@click.command()
@click.argument("paths", metavar="RUN...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--format", "form", type=click.Choice(["json", "csv"]), default="json", show_default=True
)
@click.option("--totals", is_flag=True, help="One row for each sample, with all its I/O added up.")
@gc_paused()
def command(paths: tuple[Path, ...], form: str, totals: bool) -> Exit:
    """Print every sample of the runs as JSON or CSV.

    There is a row for each sample, job and direction. What was not measured is null.
    """
    from fiolab.collect.load import load_runs
    from fiolab.report.export import write_csv, write_json

    runs = load_runs(paths)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    (write_csv if form == "csv" else write_json)(runs, sys.stdout, totals)
    return tell_gaps(runs)
