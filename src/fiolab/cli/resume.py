"""`fiolab resume`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from fiolab.cli import options
from fiolab.errors import Exit

if TYPE_CHECKING:
    from fiolab.fleet.ansible import Fleet


@click.command("resume")
@click.argument("run", type=options.PATH)
@click.option(
    "--max-written",
    type=options.SIZE,
    help="A new limit on all that the run writes to a target.  [default: the run's own]",
)
@options.fleet
@options.consent
def command(run: Path, max_written: int | None, fleet: "Fleet") -> Exit:
    """Collect a run's results, and measure whatever it still lacks.

    The run remembers its inventory. Give again any options that reach the hosts, such as
    --become, -e or a vault password, and any consent to erase.
    """
    from fiolab.cli import controller

    folder = controller.reopen(run, fleet)
    if max_written is not None:
        with folder.controlled():
            manifest = folder.read_manifest()
            manifest.max_written_bytes = max_written
            folder.write_manifest(manifest)
    controller.drive(folder, fleet)
    return controller.conclude(folder)
