"""An option's value in percent."""

import re

import click


def percent(text: str) -> float:
    """`5%` and `5` both give 0.05."""
    match = re.fullmatch(r"\s*(\d+(?:\.\d*)?|\.\d+)\s*(%?)\s*", text, re.ASCII)
    if not match or (number := float(match[1])) >= 100:
        raise click.BadParameter(f"'{text}' is not a percentage under 100. Write it like 5%.")
    if 0 < number < 1 and not match[2]:
        raise click.BadParameter(f"'{text}' is ambiguous. Write {number:g}% or {number * 100:g}%.")
    return number / 100
