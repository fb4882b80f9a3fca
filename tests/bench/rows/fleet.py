"""A thousand hosts, against a hundred."""

from tests.bench.cost import seconds
from tests.bench.replay import Replay
from tests.bench.table import Line


def measure(bench):
    few, many, forks = bench.size((100, 1000, 50), (3, 6, 2))
    replay = Replay(bench)

    def run(count):
        return replay.run(count, points=2, forks=forks, gated=True), replay.most_at_once()

    # The large run takes minutes, so there is one, between two of the small.
    (before, at_once_few), (large, at_once), (after, _) = map(run, (few, many, few))
    small = seconds([before, after])
    yield Line(
        f"{many:,} hosts, all complete",
        f"{large.seconds:.0f} s ({large.seconds / small:.1f}x)",
        f"{few} hosts: {small:.0f} s",
        f"linear: at most {1.1 * many / few:g}x",
        large.seconds / small <= 1.1 * many / few,
    )
    yield Line(
        "Their controller's memory",
        f"{large.megabytes:,.0f} MB",
        f"{few} hosts: {max(before.megabytes, after.megabytes):,.0f} MB",
        "under 1.5 GB",
        large.megabytes < 1500,
    )
    yield Line(
        f"Those measuring at once, with {forks} forks",
        f"{at_once:,}",
        f"{few} hosts: {at_once_few}",
        "all",
        at_once == many,
    )
