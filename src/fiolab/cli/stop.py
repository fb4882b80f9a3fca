"""`fiolab stop`"""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fiolab.cli import options
from fiolab.cli.terminal import tell
from fiolab.errors import Exit

if TYPE_CHECKING:
    from fiolab.fleet.ansible import Fleet


@click.command("stop")
@click.argument("run", type=options.PATH)
@options.fleet
def command(run: Path, fleet: "Fleet") -> Exit:
    """Stop a run, restore its hosts, and report what finished.

    Exits 0 once every host has ended, though the run be incomplete.
    """
    from fiolab.cli import controller

    folder = controller.reopen(run, fleet)
    if followed := folder.has_controller():
        tell("Asking the fiolab that follows this run to stop it.")
        # Again and again, since a controller that is only just starting withdraws old requests.
        while folder.has_controller():
            folder.request_stop()
            time.sleep(0.2)
        folder.withdraw_stop()
    # That fiolab may have been killed, or may only have been starting a detached run.
    if not followed or not all(host.read_progress().over for host in folder.hosts()):
        controller.drive(folder, fleet, stop=True)
    controller.conclude(folder)
    ended = [host.read_progress() for host in folder.hosts()]
    # Of a host that failed after it was started, it is not known that it has ended.
    return (
        Exit.OK
        if all(p.state in ("done", "stopped") or not p.started for p in ended)
        else Exit.INCOMPLETE
    )
