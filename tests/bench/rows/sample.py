"""The time that each further sample adds, beyond what it adds to a shell loop."""

from tests.bench.bare import same_jobs
from tests.bench.bench import depths, sweep
from tests.bench.cost import alternate, seconds
from tests.bench.table import Line


def measure(bench):
    few, many = 2, bench.size(32, 4)

    def both(points):
        spent, run = bench.run_here(sweep(iodepth=depths(points), runtime=0.1, size="4m"), points)
        return spent, same_jobs(bench.folder(), run)[0]

    short, long = alternate(bench.size(3, 1), lambda: both(few), lambda: both(many))
    ours, loop = (
        1000 * (seconds(p[side] for p in long) - seconds(p[side] for p in short)) / (many - few)
        for side in (0, 1)
    )
    yield Line(
        "Each further sample of 0.1 s",
        f"{ours:.0f} ms ({ours - loop:+.0f} ms)",
        f"a shell loop: {loop:.0f} ms",
        "at most 50 ms more",
        ours - loop <= 50,
    )
