"""`fiolab qualify`: is each target fit to use?"""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fiolab.cli import options
from fiolab.cli.percent import percent
from fiolab.cli.terminal import say, tell
from fiolab.errors import Exit, FiolabError

if TYPE_CHECKING:
    from fiolab.model.run import Run

_FILE = click.Path(path_type=Path, dir_okay=False)
_TOLERANCE = 0.1


@click.command("qualify")
@click.argument("folder", metavar="RUN", type=options.PATH)
@click.option(
    "--profile",
    metavar="NAME",
    shell_complete=options.complete_name,
    help="A name from `fiolab list`, or a file.  [default: the run's own]",
)
@click.option("--junit", type=_FILE, help="Also write the verdict as JUnit XML.")
@click.option("--report", type=_FILE, help="Also write an HTML report with this verdict on top.")
@click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True
)
@click.option("--derive", type=_FILE, help="Judge nothing: write a profile from this good run.")
@click.option(
    "--tolerance", type=percent, help="How much worse --derive lets a device be.  [default: 10%]"
)
def command(
    folder: Path,
    profile: str | None,
    junit: Path | None,
    report: Path | None,
    form: str,
    derive: Path | None,
    tolerance: float | None,
) -> Exit:
    """Judge a run against a profile's limits.

    Only samples whose workload matches are judged. Exits 0 if every target passes, 1 if one
    fails, and 3 if the data cannot decide.
    """
    from fiolab.analysis.qualify.verdict import judge
    from fiolab.cli.verdicts import show
    from fiolab.collect.load import load_run
    from fiolab.report.junit import junit as as_junit
    from fiolab.report.verdicts import as_json
    from fiolab.spec import catalog
    from fiolab.spec.limits import read_profile

    if derive and (profile or junit or report or form != "text"):
        raise FiolabError("--derive gives no verdict. Use it with --tolerance alone.")
    if derive:
        return _derive(load_run(folder), derive, _TOLERANCE if tolerance is None else tolerance)
    if tolerance is not None:
        raise FiolabError("--tolerance goes with --derive. Add it.")
    limits = read_profile(catalog.find(profile)) if profile is not None else None
    run = load_run(folder)
    verdict = judge(run, limits)
    if not verdict.profile and not verdict.targets:
        raise FiolabError(f"{folder} was not run with a profile. Name one with --profile.")
    if form == "json":
        click.echo(json.dumps(as_json(verdict), indent=2))
    else:
        show(verdict)
    if junit:
        _write(junit, as_junit(verdict))
    if report:
        from fiolab.report.page import write_report

        write_report([run], report, profile=limits)
    return verdict.exit


def _derive(run: "Run", path: Path, tolerance: float) -> Exit:
    from tempfile import TemporaryDirectory

    from fiolab.analysis.qualify.verdict import judge
    from fiolab.report.derive import derive
    from fiolab.spec.limits import read_profile
    from fiolab.units import plural

    if path.suffix.lower() not in (".yml", ".yaml"):
        raise FiolabError(f"A profile is a YAML file. Name it like {path.stem}.yml.")
    files = derive(run, path.name, tolerance)
    if taken := [name for name in files if (path.parent / name).exists()]:
        raise FiolabError(f"{path.parent / taken[0]} exists. Remove it, or choose another name.")
    # Tried out elsewhere first, so that no profile is left that would not load.
    with TemporaryDirectory() as scratch:
        for name, text in files.items():
            _write(Path(scratch, name), text)
        try:
            profile = read_profile(Path(scratch, path.name))
        except FiolabError as error:
            cause = str(error).replace(f"{scratch}/", "")
            raise FiolabError(f"This run's workloads make no profile: {cause}") from None
    for name, text in files.items():
        _write(path.parent / name, text)
    count = plural(len(profile.limits), "limit")
    say(f"Wrote {path}, with {count}. `fiolab run {path}` judges by it.")
    checks = [check for target in judge(run, profile).targets for check in target.checks]
    if short := [check for check in checks if check.outcome != "pass"]:
        tell(
            f"This run itself would not pass ({short[0].limit}: "
            f"{short[0].reason or short[0].outcome}). "
            "Derive from a run with more repeats, or raise --tolerance.",
            "yellow",
        )
    return Exit.OK


def _write(path: Path, text: str) -> None:
    from fiolab.store.files import write_whole

    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, text)
