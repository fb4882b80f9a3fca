"""A local sweep, from the command to its report, against fio-plot and a shell loop."""

import subprocess
import sys
from pathlib import Path

from fiolab.deploy.cache import cache_folder
from tests.bench.bare import read_iops
from tests.bench.bench import depths, sweep
from tests.bench.cost import alternate, cost, seconds
from tests.bench.table import Line

VERSION = "1.1.21"

_PEER = """bench-fio --target target --type directory --size 64m --mode randread --block-size 4k \
        --iodepth $0 --numjobs 1 --runtime 1 --time-based --engine libaio --direct 1 --output out
    fio-plot -i out/target/4k -T Sweep -l -r randread -d $0 -n 1 -o chart.png"""
_LOOP = """for depth in $0; do
    fio --name=job --directory=target --size=64m --rw=randread --bs=4k --iodepth=$depth \
        --runtime=1 --time_based --ioengine=libaio --direct=1 --output-format=json+ >$depth.json
    done"""


def fio_plot():
    """The folder of its programs, in an environment of its own."""
    venv = cache_folder() / "bench" / f"fio-plot-{VERSION}"
    if not (venv / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True)
        subprocess.run([venv / "bin/pip", "install", "-q", f"fio-plot=={VERSION}"], check=True)
        # Builds matplotlib's font cache, which a user waits for only once.
        subprocess.run([venv / "bin/python", "-c", "import matplotlib.pyplot"], check=True)
        (venv / "installed").touch()
    return venv / "bin"


def measure(bench):
    points, programs = bench.size(12, 2), fio_plot()

    def script(text, *made):
        folder = bench.folder()
        (folder / "target").mkdir()
        spent = cost(
            *("sh", "-ec", f'PATH="$1:$PATH"; {text}', depths(points).replace(",", " "), programs),
            cwd=folder,
        )
        read_iops(folder, points)
        assert all(Path(folder, name).stat().st_size for name in made)
        return spent

    ours, peer, loop = map(
        seconds,
        alternate(
            bench.size(3, 1),
            lambda: bench.run_here(sweep(iodepth=depths(points)), points)[0],
            lambda: script(_PEER, "chart.png"),
            lambda: script(_LOOP),
        ),
    )
    yield Line(
        f"Local sweep of {points} points of 1 s, to the finished report",
        f"{ours:.1f} s ({ours / loop:.2f}x)",
        f"a shell loop: {loop:.1f} s; fio-plot {VERSION}: {peer:.1f} s",
        "at most 1.05x the loop",
        ours <= 1.05 * loop,
    )
