"""Loads a run folder. A damaged file costs only the host or sample that it belongs to."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from fiolab.collect.facts import read_host
from fiolab.collect.fio.output import Unreadable
from fiolab.collect.samples import fill
from fiolab.errors import FiolabError
from fiolab.model.plan import Plan, Point, sample_id
from fiolab.model.run import Host, Run, Sample, Target
from fiolab.store.folder import HostFolder, RunFolder

_NOT_YET = "not measured or not collected yet; `fiolab resume` continues the run"


def load_run(path: Path, name: str | None = None) -> Run:
    folder = RunFolder(path)
    manifest = folder.read_manifest()
    name = name or path.resolve().name
    if manifest.imported:
        from fiolab.collect.imported import load_imported

        return load_imported(folder, manifest, name)
    run = Run(name, path, manifest, [], [])
    for host in folder.hosts():
        try:
            add_host(run, host)
        except (FiolabError, OSError) as error:
            run.problems.append(str(error))
    if not run.hosts and not run.problems:
        run.problems.append(f"{path} holds no hosts: the run ended before it reached any.")
    return run


def load_runs(paths: Iterable[Path]) -> list[Run]:
    """Each run once, under a name of its own."""
    unique = list({path.resolve(): path for path in paths}.values())
    names = [path.resolve().name for path in unique]
    return [
        load_run(path, name if names.count(name) == 1 else str(path))
        for path, name in zip(unique, names, strict=True)
    ]


def add_host(run: Run, folder: HostFolder) -> None:
    entry, plan = folder.read_entry(), folder.read_plan()
    host = read_host(entry, folder.facts.read_bytes() if plan or folder.facts.exists() else b"")
    host.labels = run.manifest.labels | host.labels
    host.problem = folder.read_progress().problem
    host.targets = host.targets or [Target("(default)", "")]
    if plan is None:
        host.problem = host.problem or "the run never started here; `fiolab resume` starts it"
        plan = Plan(points=list(_unplanned(run, len(host.targets))))
    for number, refusal in plan.refusals.items():
        host.targets[number].problem = refusal
    run.hosts.append(host)
    run.samples += _samples(run, host, plan, folder)


def _samples(run: Run, host: Host, plan: Plan, folder: HostFolder) -> Iterator[Sample]:
    collected = folder.collected()
    for index, point in enumerate(plan.points):
        chosen, target = run.manifest.chosen[point.chosen], host.targets[point.target]
        for repeat in range(1, point.repeats + 1):
            sample = Sample(
                *(run.name, host.name, target.name, chosen.name, chosen.definition),
                params=point.params,
                repeat=repeat,
                status="skipped" if point.skip else "missing",
                reason=point.skip or target.problem or host.problem or _NOT_YET,
            )
            if (name := sample_id(index, repeat)) in collected:
                files = folder.samples / name
                try:
                    fill(sample, files, point, chosen.experiment, host.facts, target.facts)
                except (OSError, Unreadable) as error:
                    cause = error.strerror if isinstance(error, OSError) else error
                    sample.status, sample.reason = (
                        "failed",
                        f"its stored files are damaged: {cause}",
                    )
                    run.problems.append(
                        f"{files} is damaged: {cause}. Delete it, and `fiolab resume` measures it again."
                    )
            yield sample


def _unplanned(run: Run, targets: int) -> Iterator[Point]:
    """The points that a host would have had, so that its absence shows in every result."""
    from fiolab.plan.points import expected_params

    for target in range(targets):
        for position, chosen in enumerate(run.manifest.chosen):
            for params in expected_params(chosen):
                yield Point(
                    target=target, chosen=position, params=params, repeats=chosen.experiment.repeats
                )
