"""`fiolab list`"""

import click


@click.command("list")
def command() -> None:
    """List the experiments, suites and profiles."""
    from fiolab.spec import catalog

    titles = {kind: catalog.titles(kind) for kind in catalog.KINDS}
    width = max(len(name) for names in titles.values() for name in names)
    for kind, entries in titles.items():
        if entries:
            click.secho(f"{kind.capitalize()}s", bold=True)
            for name, title in entries.items():
                click.echo(f"  {name:{width}}  {title}")
            click.echo()
    click.echo("`fiolab show NAME` explains one, and `fiolab run NAME` runs it.", err=True)
