"""`fiolab clean`"""

from typing import TYPE_CHECKING

import click

from fiolab.cli import options
from fiolab.cli.outcomes import tell_outcomes
from fiolab.errors import Exit

if TYPE_CHECKING:
    from fiolab.fleet.inventory import Fleet


@click.command("clean")
@options.fleet
def command(fleet: "Fleet") -> Exit:
    """Remove what fiolab left on each host, and restore its settings.

    Samples that were never collected go too: `fiolab resume` a run first to keep them.
    """
    from fiolab.engine.play import play

    return tell_outcomes(play("clean", fleet))
