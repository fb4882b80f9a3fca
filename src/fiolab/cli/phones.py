import ast
import re
import shlex

import click

from fiolab.cli.terminal import say, tell
from fiolab.errors import Exit
from fiolab.fleet.adb import Adb, AdbDevice


@click.command("phones")
def command() -> Exit:
    """Print an inventory line for each phone that adb sees.

    \b
    Save them with:  fiolab phones > phones.ini
    Add ansible_become=true to the line of a rooted phone.
    """
    devices = Adb().devices()
    if not devices:
        tell(
            "adb sees no phone. Turn on USB debugging and plug one in, "
            "or run `adb connect HOST:PORT`."
        )
        return Exit.INCOMPLETE
    if ready := [device for device in devices if not device.problem]:
        say("\n".join(["[phones]", *sorted(map(_line, ready))]))
    for device in devices:
        if device.problem:
            tell(device.problem)
    return Exit.OK if ready == devices else Exit.INCOMPLETE


def _line(device: AdbDevice) -> str:
    # History follows the name, so it must not depend on which other phones are attached.
    name = "-".join(re.findall(r"[a-z0-9]+", f"{device.model} {device.serial}".lower()))
    return f"{name} ansible_connection=adb ansible_host={shlex.quote(_as_text(device.serial))}"


def _as_text(serial: str) -> str:
    """An INI inventory reads its values as Python, to which the serial 4200e123 is a number."""
    try:
        ast.literal_eval(serial)
    except (ValueError, SyntaxError):
        return serial
    return f'"{serial}"'
