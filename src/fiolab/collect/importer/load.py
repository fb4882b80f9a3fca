"""Loads a run that `fiolab import` made, from its copies of fio's files."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from fiolab.collect.fio.output import Output, Unreadable
from fiolab.collect.importer.jobs import ImportedJob, read_jobs
from fiolab.collect.importer.logs import give_out_logs
from fiolab.collect.importer.sources import read_file
from fiolab.model.facts import HostFacts
from fiolab.model.manifest import ImportedFile, Manifest
from fiolab.model.run import Host, Run, Sample, Target
from fiolab.store.folder import RunFolder

# A line for each file that would not import. Such files are not copied: they may be anything.
REFUSED = "refused.txt"
_UNDATED = datetime.min.replace(tzinfo=UTC)


def load_imported(folder: RunFolder, manifest: Manifest, name: str) -> Run:
    refused = folder.path / REFUSED
    problems = refused.read_text("utf-8", "replace").splitlines() if refused.exists() else []
    read = []
    for file in manifest.imported:
        try:
            read.append((file, read_file(folder.imported / file.path)[0]))
        except Unreadable as error:
            problems.append(f"imported/{file.path} can no longer be read: {error}.")
    return assemble(folder, manifest, name, read, problems)


def clock_spread(folder: RunFolder, manifest: Manifest) -> timedelta:
    """How far apart the hosts' dates lie, by the first dated file of each."""
    times: dict[str, datetime] = {}
    several = len({file.host for file in manifest.imported}) > 1
    for file in manifest.imported if several else ():
        if file.host not in times:
            with suppress(Unreadable):
                outputs, _ = read_file(folder.imported / file.path)
                if dated := [output.time for output in outputs if output.time]:
                    times[file.host] = dated[0]
    return max(times.values()) - min(times.values()) if times else timedelta()


def assemble(
    folder: RunFolder,
    manifest: Manifest,
    name: str,
    read: Sequence[tuple[ImportedFile, list[Output]]],
    problems: list[str],
) -> Run:
    """`read` has each file's outputs; a log has none."""
    jobs: list[ImportedJob] = []
    logs: dict[Path, str] = {}
    for file, outputs in read:
        path = folder.imported / file.path
        if not outputs:
            logs[path] = file.host
        for output in outputs:
            jobs += read_jobs(name, file.host, path, output)
    samples = [job.sample for job in jobs]
    jobs.sort(key=lambda job: job.output.time or _UNDATED)
    logged = give_out_logs(name, jobs, logs)
    _number_repeats([job.sample for job in jobs] + logged)
    samples += logged
    return Run(name, folder.path, manifest, _hosts(samples, jobs, manifest), samples, problems)


def _number_repeats(samples: list[Sample]) -> None:
    seen: Counter[object] = Counter()
    for sample in samples:
        job = next((result.job for result in sample.results), None)
        point = (sample.host, sample.target, sample.definition, job, *sample.params.items())
        seen[point] += 1
        sample.repeat = seen[point]


def _hosts(samples: list[Sample], jobs: list[ImportedJob], manifest: Manifest) -> list[Host]:
    targets: dict[str, dict[str, Target]] = {}
    for sample in samples:
        known = targets.setdefault(sample.host, {})
        if sample.target not in known:
            known[sample.target] = Target(sample.target, sample.target)
    versions: dict[str, dict[str, None]] = {host: {} for host in targets}
    for job in jobs:
        if job.output.version:
            versions[job.sample.host][job.output.version.removeprefix("fio-")] = None
    return [
        Host(
            host,
            list(known.values()),
            HostFacts(fio_version=", ".join(versions[host]) or None),
            labels=dict(manifest.labels),
        )
        for host, known in targets.items()
    ]
