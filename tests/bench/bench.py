"""What the rows share: a scratch folder, checked runs of fiolab, and a recording."""

import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fiolab.collect.load import load_run
from fiolab.store.folder import RunFolder
from tests.bench.cost import cost
from tests.hosts import inventory

FIOLAB = Path(sys.executable).with_name("fiolab")


def sweep(repeats=1, **values):
    """The arguments for direct 4 KiB random reads, with these parameters changed."""
    values = {"rw": "randread", "size": "64m", "runtime": 1} | values
    return ["sweep", f"--repeats={repeats}", *(f"--set={k}={v}" for k, v in values.items())]


def depths(points):
    return ",".join(str(n + 1) for n in range(points))


def run_fiolab(folder, hosts, arguments, samples, **options):
    """The cost and the run, which is `folder`/run. Fails unless it did all of its work."""
    out, where = folder / "run", ["-i", inventory(folder, **hosts)] if hosts else []
    spent = cost(FIOLAB, "run", *arguments, *where, "--out", out, cwd=folder, **options)
    run = load_run(out)
    statuses = Counter(sample.status for sample in run.samples)
    assert statuses == {"ok": samples}, (
        f"wanted {samples} samples ok, and got {statuses} {run.problems}"
    )
    assert RunFolder(out).report.stat().st_size
    return spent, run


@dataclass
class Bench:
    scratch: Path
    small: bool

    def size(self, full, small):
        return small if self.small else full

    def folder(self):
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def run_here(self, arguments, samples, **variables):
        folder = self.folder()
        (folder / "target").mkdir()
        own = variables | {"fiolab_state_dir": folder / "state"}
        options = ["--target=target", *(f"--extra-vars={k}={v}" for k, v in own.items())]
        return run_fiolab(folder, {}, [*arguments, *options], samples)

    @cached_property
    def recording(self):
        """A real run of 20 points of 1 s, to replay and to copy."""
        points = self.size(20, 2)
        return RunFolder(self.run_here(sweep(iodepth=depths(points)), points)[1].path)
