"""Drives a run from this machine: starts Ansible, shows progress, and answers Ctrl-C."""

import shlex
import signal
import time
from contextlib import closing, suppress
from importlib import import_module
from pathlib import Path

from fiolab.cli.options import inventory_source
from fiolab.cli.progress import ProgressDisplay
from fiolab.cli.terminal import say, tell
from fiolab.errors import Exit, FiolabError, worst
from fiolab.fleet.ansible import Fleet, Order, Playbook, play
from fiolab.fleet.meters import MeterCommands
from fiolab.model.manifest import Manifest
from fiolab.store.folder import RunFolder


def begin(
    out: Path, manifest: Manifest, fleet: Fleet, detach: bool = False, deadline: float | None = None
) -> RunFolder:
    """Makes the run folder and runs. If every host refuses, no folder is left behind."""
    made = [path for path in (out, *out.parents) if not path.exists()]
    folder = RunFolder.create(out, manifest)
    try:
        drive(folder, fleet, skip="follow" if detach else None, deadline=deadline)
        if refusals := _all_refused(folder):
            raise FiolabError("\n".join(refusals))
    except (FiolabError, KeyboardInterrupt):
        if not folder.hosts() or _all_refused(folder):
            folder.discard()
            with suppress(OSError):
                for path in made:
                    path.rmdir()
        raise
    return folder


def _all_refused(folder: RunFolder) -> list[str]:
    reasons = []
    for host in folder.hosts():
        progress, plan = host.read_progress(), host.read_plan()
        if progress.state != "refused":
            return []
        causes = [progress.problem] if progress.problem else plan.refusals.values() if plan else []
        reasons += [f"{host.read_entry().name}: {cause}" for cause in causes]
    return reasons


def drive(
    folder: RunFolder,
    fleet: Fleet,
    skip: str | None = None,
    stop: bool = False,
    deadline: float | None = None,
) -> None:
    """Runs the playbook, less the steps tagged `skip`.

    A signal or the deadline (in seconds since the epoch) stops the hosts in good order. After a
    signal, what finished is reported and KeyboardInterrupt is raised.
    """
    signals: list[int] = []
    order = Order(str(folder.path.resolve()), folder.read_manifest().targets)

    def meanwhile() -> None:
        display.refresh()
        meters.start(playbook.meters)
        if signals[1:] or (signals and not playbook.results):
            playbook.end()
            if folder.hosts():
                tell(f"The hosts may still be at work: run `fiolab stop {folder.path}`.")
            raise KeyboardInterrupt
        if (signals or (deadline and time.time() > deadline)) and not folder.stop_requested():
            tell(
                "Stopping the hosts and collecting what they finished. Ctrl-C again leaves at once."
            )
            folder.request_stop()

    with (
        folder.controlled(),
        ProgressDisplay(folder) as display,
        closing(MeterCommands(folder)) as meters,
    ):
        if stop:
            folder.request_stop()
        handlers = {
            number: signal.signal(number, lambda number, _: signals.append(number))
            for number in (signal.SIGINT, signal.SIGTERM)
        }
        try:
            playbook = Playbook("run", fleet, order, f"--skip-tags=report,{skip or 'report'}")
            _ready_conclusion()
            results = playbook.wait(meanwhile)
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
        # What went wrong before or beside fiolab's own steps, only Ansible can tell.
        for name, result in results.items():
            if result.get("failed"):
                _record_failure(folder, name, str(result.get("msg")))
    if signals:
        conclude(folder)
        raise KeyboardInterrupt


def look(folder: RunFolder, fleet: Fleet) -> None:
    """Polls each running host once. It takes no control, so it holds up no `resume` or `stop`."""
    order = Order(str(folder.path.resolve()), folder.read_manifest().targets, once=True)
    play("run", fleet, order, "--skip-tags=report,start")


def _record_failure(folder: RunFolder, name: str, message: str) -> None:
    host = folder.host(name)
    progress = host.read_progress()
    progress.state, progress.problem = "failed", message
    try:
        host.write_progress(progress)
    except OSError:
        tell(f"{name}: {message}")


def _ready_conclusion() -> None:
    """Loads what `conclude` needs while Ansible starts: on another core, and before any sample."""
    from fiolab.report.html import compile_report

    for name in ("cli.summary", "cli.verdicts", "collect.load", "report.page"):
        import_module(f"fiolab.{name}")
    compile_report()


def conclude(folder: RunFolder) -> Exit:
    """Writes the report and prints the summary."""
    from fiolab.cli.summary import summarize
    from fiolab.cli.verdicts import announce
    from fiolab.collect.load import load_run
    from fiolab.report.page import write_report

    code = Exit.OK
    try:
        run = load_run(folder.path)
        summarize(run)
        code = announce(run)
        write_report([run], folder.report)
    except (OSError, KeyboardInterrupt) as error:
        cause = f" ({error.strerror})" if isinstance(error, OSError) else ""
        again = f"fiolab report {shlex.quote(str(folder.path))}"
        tell(f"\nThe report was not written{cause}. The samples are safe, and `{again}` writes it.")
        if isinstance(error, KeyboardInterrupt):
            raise
        return worst(code, Exit.INCOMPLETE)
    say(f"\nReport: {folder.report}", "bold")
    return code


def leave(folder: RunFolder) -> Exit:
    """Ends a detached start."""
    code = Exit.OK
    for host in folder.hosts():
        progress, plan = host.read_progress(), host.read_plan()
        problems = [progress.problem, *(plan.refusals.values() if plan else ())]
        if progress.unconfirmed_starts:
            problems.append("the connection was lost, and the host may not have started.")
        for problem in filter(None, problems):
            say(f"{host.read_entry().name}: {problem}", "red")
            code = Exit.INCOMPLETE
    if code == Exit.OK and not any(host.read_progress().total for host in folder.hosts()):
        return conclude(folder)  # Every point was skipped, and the summary says why.
    say(f"The hosts carry on alone. Collect with: fiolab resume {shlex.quote(str(folder.path))}")
    return code


def reopen(path: Path, fleet: Fleet) -> RunFolder:
    """An earlier run. Unless another is given, its own inventory fills in `fleet`."""
    folder = RunFolder(path)
    manifest = folder.read_manifest()
    if manifest.imported:
        raise FiolabError(f"{path} was imported, so it has no hosts to reach.")
    if not fleet.inventory:
        fleet.inventory = [inventory_source(source) for source in manifest.inventory]
    fleet.limit = fleet.limit or manifest.limit
    return folder
