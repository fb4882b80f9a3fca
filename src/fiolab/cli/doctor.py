"""`fiolab doctor`"""

from typing import TYPE_CHECKING

import click

from fiolab.cli import options
from fiolab.cli.terminal import say
from fiolab.errors import Exit

if TYPE_CHECKING:
    from fiolab.fleet.inventory import Fleet

_STYLES = {"ok": None, "note": "yellow", "fault": "red"}


@click.command("doctor")
@options.targets
@options.fleet
def command(targets: tuple[str, ...], fleet: "Fleet") -> Exit:
    """Say what works on each host, what does not, and how to fix it."""
    from fiolab.engine.diagnosis import diagnose
    from fiolab.engine.dry_run import gather_facts

    code = Exit.OK
    for entry, host in gather_facts(fleet, fleet.target_paths(targets)):
        say(host.name, "bold")
        for level, text in diagnose(entry, host):
            say(f"  {level:5}  {text}", _STYLES[level])
            code = Exit.INCOMPLETE if level == "fault" else code
    return code
