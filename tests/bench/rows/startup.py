"""The commands that should answer at once, against starting Python."""

import sys
from functools import partial

from tests.bench.bench import FIOLAB
from tests.bench.cost import alternate, cost, seconds
from tests.bench.table import Line

# Each with a word that it must print.
_COMMANDS = {"--help": "report", "list": "sweep"}


def measure(bench):
    python, *commands = alternate(
        bench.size(9, 1),
        partial(cost, sys.executable, "-c", "pass"),
        *(partial(cost, FIOLAB, argument) for argument in _COMMANDS),
    )
    for (argument, word), costs in zip(_COMMANDS.items(), commands, strict=True):
        assert all(word in one.output for one in costs)
        more = seconds(costs) - seconds(python)
        yield Line(
            f"`fiolab {argument}`",
            f"{seconds(costs):.2f} s ({more:+.2f} s)",
            f"starting Python: {seconds(python):.2f} s",
            "at most 0.3 s more",
            more <= 0.3,
        )
