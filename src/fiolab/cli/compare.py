"""`fiolab compare`: is B better or worse than A?"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fiolab.cli import options
from fiolab.cli.percent import percent
from fiolab.cli.terminal import say, table
from fiolab.errors import Exit, FiolabError

if TYPE_CHECKING:
    from fiolab.analysis.compare.comparison import Comparison
    from fiolab.analysis.compare.sides import Side
    from fiolab.model.run import Run

# Takes the place of --vs among the paths. No argument can hold a NUL.
_VERSUS = "\0"


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, [_VERSUS if arg == "--vs" else arg for arg in args])


@click.command(cls=_Command)
@click.argument(
    "paths", metavar="A B", nargs=-1, required=True, shell_complete=options.complete_file
)
@click.option(
    "--host",
    "hosts",
    metavar="NAME",
    multiple=True,
    help="Only this host, on both sides. Given twice: A's, then B's.",
)
@click.option("--target", "targets", metavar="NAME", multiple=True, help="Likewise for targets.")
@click.option(
    "--metric",
    "metrics",
    metavar="NAME",
    multiple=True,
    help="A metric as `export` names it. Repeatable.  [default: each experiment's headline]",
)
@click.option(
    "--min-change",
    type=percent,
    default="5%",
    show_default=True,
    help="The least change that counts.",
)
@click.option(
    "--noise",
    type=percent,
    default="3%",
    show_default=True,
    help="The standard deviation between runs to assume where a side has one run.",
)
@click.option("--strict", is_flag=True, help="Exit 3 if anything is undecided or unpaired.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "json", "html"]),
    default="text",
    show_default=True,
)
def command(
    paths: tuple[str, ...],
    hosts: tuple[str, ...],
    targets: tuple[str, ...],
    strict: bool,
    form: str,
    **settings: Any,
) -> Exit:
    """Say whether B is better or worse than A.

    A side is a run or a folder of runs. Exits 1 if anything is worse.

    \b
      fiolab compare before after
      fiolab compare old-1 old-2 old-3 --vs new-1 new-2 new-3
      fiolab compare RUN --host pi4 --host pi5
      fiolab compare RUN --target /mnt/ext4 --target /mnt/xfs
    """
    from fiolab.analysis.compare.comparison import check_metrics, compare
    from fiolab.report import compare as report

    check_metrics(settings["metrics"])
    a, b = _sides(paths, hosts, targets)
    comparison = compare(a, b, **settings)
    if form == "text":
        _print(comparison)
    elif form == "json":
        click.echo(report.as_json(comparison, strict))
    else:
        write = {"markdown": report.as_markdown, "html": report.as_html}
        click.echo(write[form](comparison).encode(errors="replace"))
    return comparison.exit(strict)


def _sides(paths: Sequence[str], hosts: Sequence[str], targets: Sequence[str]) -> list["Side"]:
    from fiolab.analysis.compare.sides import Side

    for option, names in (("--host", hosts), ("--target", targets)):
        if len(names) > 2:
            raise FiolabError(f"Give {option} once for both sides, or twice: for A and for B.")
    apart = len(set(hosts)) == 2 or len(set(targets)) == 2
    if _VERSUS in paths:
        middle = paths.index(_VERSUS)
        groups = [paths[:middle], paths[middle + 1 :]]
    elif apart:
        groups = [paths, paths]
    else:
        groups = [paths[:1], paths[1:]] if len(paths) == 2 else []
    if not groups or not all(groups) or _VERSUS in groups[1]:
        raise FiolabError(
            "Name two sides: `A B`, `A1 A2 --vs B1 B2`, or one run with --host or --target twice."
        )
    first = _load(groups[0])
    runs = [first, first if groups[0] == groups[1] else _load(groups[1])]
    if not apart:
        runs = _disjoint(*runs)
    return [
        Side(", ".join(group), its_runs, _nth(hosts, end), _nth(targets, end))
        for group, its_runs, end in zip(groups, runs, (0, -1), strict=True)
    ]


def _disjoint(a: list["Run"], b: list["Run"]) -> list[list["Run"]]:
    """A run on both sides would hide its own change. It stays in B, unless it is all of A."""
    in_a, in_b = (set(map(_identity, runs)) for runs in (a, b))
    if in_a == in_b:
        raise FiolabError(
            "Both sides are the same runs. Name others, or give --host or --target twice."
        )
    if in_a < in_b:
        return [a, [run for run in b if _identity(run) not in in_a]]
    return [[run for run in a if _identity(run) not in in_b], b]


def _nth(names: Sequence[str], end: int) -> str | None:
    return names[end] if names else None


def _load(paths: Sequence[str]) -> list["Run"]:
    """A copy of a run, or a second measurement of its suspects, is no further run."""
    from fiolab.collect.load import load_runs
    from fiolab.store.search import find_runs

    found = load_runs(run for path in paths for run in find_runs(Path(path)))
    ids = {run.manifest.id for run in found}
    runs = {_identity(run): run for run in sorted(found, key=lambda run: run.complete)}
    return [run for run in runs.values() if run.manifest.remeasures not in ids]


def _identity(run: "Run") -> object:
    """Each import of the same files has an id of its own, so an import is known by its figures."""
    if not run.manifest.imported:
        return run.manifest.id
    return frozenset((row.sample.host, row.job, repr(row.metrics)) for row in run.rows)


def _print(comparison: "Comparison") -> None:
    from fiolab.report.compare_tables import outline

    page = outline(comparison)
    for line in page.sides:
        say(line)
    for section in page.sections:
        say(f"\n{section.title}", "bold")
        table(section.headings, section.rows, section.figures)
    say()
    for note in page.notes:
        say(note)
    say(page.summary, "bold")
