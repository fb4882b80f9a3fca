"""Judging one more night of a year's history, against doing so without the index."""

import itertools
import shutil
import sys

from fiolab.collect.history import INDEX
from tests.bench.copies import Copies
from tests.bench.cost import alternate, cost, seconds
from tests.bench.table import Line

_JUDGE = """import pathlib
from fiolab.collect.history import load_trend
trend = load_trend(pathlib.Path())
assert trend.series and not trend.problems, trend.problems
print(len(trend.nights))"""


def measure(bench):
    nights, hosts = bench.size((365, 50), (12, 3))
    copies, results = Copies(bench, points=2, repeats=1, variants=4 * hosts), bench.folder()
    numbers = itertools.count()

    def write_night():
        night = next(numbers)
        # The index looks at each file of the newest nights, and would not follow a link.
        copies.write_run(results / f"night-{night:03}", hosts, night, linked=night < nights - 10)

    def judge():
        spent = cost(sys.executable, "-c", _JUDGE, cwd=results)
        assert int(spent.output) == len(list(results.glob("night-*")))
        return spent

    def rebuild():
        shutil.rmtree(results / INDEX, ignore_errors=True)
        return judge()

    def add():
        write_night()
        return judge()

    for _ in range(nights):
        write_night()
    baseline, ours = map(seconds, alternate(bench.size(3, 1), rebuild, add))
    yield Line(
        f"Adding a night to {nights} nights of {hosts} hosts",
        f"{ours:.1f} s ({baseline / ours:.0f}x faster)",
        f"rebuilding from raw: {baseline:.0f} s",
        "at least 10x faster",
        baseline >= 10 * ours,
    )
