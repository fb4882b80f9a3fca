"""`fiolab report`: any runs as one offline HTML file."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fiolab.cli import options
from fiolab.cli.terminal import say, tell
from fiolab.collect.gc_pause import gc_paused
from fiolab.errors import Exit

if TYPE_CHECKING:
    from fiolab.model.run import Run


@click.command()
@click.argument("paths", metavar="RUN...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "-o",
    "--out",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write.  [default: RUN/report.html, or ./report.html for several runs]",
)
@gc_paused()
def command(paths: tuple[Path, ...], out: Path | None) -> Exit:
    """Write one offline HTML report of the runs."""
    from fiolab.collect.load import load_runs
    from fiolab.report.page import save_report
    from fiolab.store.folder import RunFolder

    runs = load_runs(paths)
    out = out or RunFolder(runs[0].path if len(runs) == 1 else Path()).report
    save_report(runs, out)
    say(str(out))
    return tell_gaps(runs)


def tell_gaps(runs: Sequence["Run"]) -> Exit:
    """Says what the runs lack. Only files that could not be read leave our own job unfinished."""
    from fiolab.analysis.completeness import gap_counts

    for run in runs:
        for problem in run.problems:
            tell(f"{run.name}: {problem}", "yellow")
        if gaps := gap_counts(run):
            tell(f"{run.name} is incomplete: {', '.join(gaps)}.", "yellow")
    return Exit.INCOMPLETE if any(run.problems for run in runs) else Exit.OK
