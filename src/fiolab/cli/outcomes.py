"""Prints what a playbook of one step came to on each host."""

from typing import Any

from fiolab.cli.terminal import say
from fiolab.errors import Exit


def tell_outcomes(results: dict[str, dict[str, Any]]) -> Exit:
    for host, result in sorted(results.items()):
        say(f"{host}: {result.get('msg', '')}", "red" if result.get("failed") else None)
    if all(result.get("refused") for result in results.values()):
        return Exit.BAD_INPUT
    return Exit.INCOMPLETE if any(r.get("failed") for r in results.values()) else Exit.OK
