"""An option's value in percent."""

import click

from fiolab.units import parse_percent


def percent(text: str) -> float:
    try:
        return parse_percent(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None
