"""fio without fiolab."""

import json
import shutil

from fiolab.store.folder import RunFolder
from tests.bench.cost import cost


def read_iops(folder, count):
    """Fails unless that many outputs are there, and each did I/O without an error."""
    jobs = [json.loads(path.read_bytes())["jobs"][0] for path in folder.rglob("*.json")]
    assert len(jobs) == count, f"wanted {count} outputs of fio, and got {len(jobs)}"
    assert all(job["error"] == 0 and job["read"]["iops"] > 0 for job in jobs)
    return [job["read"]["iops"] for job in jobs]


def same_jobs(folder, run):
    """A shell loop over the very jobs that a run of one host did: its cost, and the IOPS."""
    (host,) = RunFolder(run.path).hosts()
    for number, job in enumerate(host.read_plan().preparations):
        (folder / f"{number}.layout").write_text(job.text)
    for sample in host.collected():
        shutil.copy(host.samples / sample / "job.fio", folder / f"{sample}.fio")
    loop = """for job in *.layout; do fio "$job"; done
        for job in *.fio; do fio --output-format=json+ "$job" >"$job.json"; done"""
    return cost("sh", "-ec", loop, cwd=folder), read_iops(folder, len(run.samples))
