"""`fiolab nightly`"""

from contextlib import chdir
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fiolab.cli import options
from fiolab.errors import Exit, FiolabError

if TYPE_CHECKING:
    from fiolab.fleet.ansible import Fleet
    from fiolab.model.manifest import Manifest
    from fiolab.nightly.config import Config
    from fiolab.spec.document import Document


@click.command("nightly")
@click.argument("file", metavar="CONFIG", type=options.PATH)
@click.option("--dry-run", is_flag=True, help="Check the file and show each host's plan.")
@click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True
)
def command(file: Path, dry_run: bool, form: str) -> Exit:
    """Run, judge and publish one night, unattended.

    CONFIG is a YAML file that says what to run, and where. The results folder gets a static site,
    summary.md, junit.xml and fiolab.prom.
    """
    from fiolab.cli.night import Night
    from fiolab.cli.preview import preview
    from fiolab.nightly.config import read_config, salvage
    from fiolab.nightly.hooks import complete_environment
    from fiolab.spec.document import Document

    if dry_run and form != "text":
        raise FiolabError("--dry-run makes no night to print as JSON. Leave one of them out.")
    complete_environment()
    document = Document(file.absolute())
    # So that every relative path means the same under cron, Ansible's own included.
    with chdir(document.path.parent):
        try:
            config = read_config(document)
            manifest, fleet = _request(config, document)
        except FiolabError as error:
            if not dry_run and (enough := salvage(document)):
                Night(enough, document, form).refuse(error)
            raise
        if dry_run:
            return preview(manifest, fleet, show_jobs=False)
        return Night(config, document, form).run(manifest, fleet)


def _request(config: "Config", document: "Document") -> tuple["Manifest", "Fleet"]:
    from fiolab.fleet.ansible import Fleet
    from fiolab.nightly.config import manifest_of

    manifest = manifest_of(config, document)
    for index, source in enumerate(config.inventory):
        try:
            manifest.inventory.append(options.inventory_source(source))
        except FiolabError as error:
            raise document.error(("inventory", index), str(error)) from None
    fleet = Fleet(manifest.inventory, config.limit, config.ansible_options)
    manifest.targets = options.target_paths(tuple(config.targets), fleet)
    return manifest, fleet
