"""`fiolab setup`"""

from typing import TYPE_CHECKING

import click

from fiolab.cli import options
from fiolab.cli.outcomes import tell_outcomes
from fiolab.errors import Exit

if TYPE_CHECKING:
    from fiolab.fleet.inventory import Fleet


@click.command("setup")
@options.fleet
def command(fleet: "Fleet") -> Exit:
    """Install fio with each host's package manager."""
    from fiolab.engine.play import play

    return tell_outcomes(play("setup", fleet))
