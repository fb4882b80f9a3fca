"""The samples that `--precision 3%` takes in a seeded simulation, against a fixed count."""

from tests.bench.table import Line
from tests.simulations.qualify import precision


def measure(bench):
    found = precision(trials=bench.size(20_000, 500))
    assert found.reached > 0.99, f"only {found.reached:.1%} of the points reached the precision"
    share = found.samples / found.fixed_same
    yield Line(
        "Device time to reach 3% precision",
        f"{found.samples:.1f} samples a point ({share:.2f}x)",
        f"a fixed count: {found.fixed_same}",
        "at most 0.6x",
        share <= 0.6,
    )
