"""Writes the steps that the runner executes, for the samples that are still to do."""

import math
import shlex
import zlib
from collections.abc import Collection, Iterator
from itertools import groupby

from fiolab.model.experiment import Experiment
from fiolab.model.manifest import Manifest
from fiolab.model.plan import REPEAT_SEED, SEED, HostEntry, Job, Plan, point_of, repeat_of
from fiolab.model.run import Host
from fiolab.plan import devices


def in_order(plan: Plan, samples: Collection[str]) -> list[str]:
    """Within an experiment, all points and then all again, so that drift biases none of them."""

    def place(sample: str) -> tuple[int, ...]:
        point = plan.points[point_of(sample)]
        return point.target, point.chosen, repeat_of(sample), point_of(sample)

    return sorted(samples, key=place)


def job_text(job: Job, run_id: str, sample: str) -> str:
    """With a seed of its own, a sample finds no earlier one's blocks in the drive's cache."""
    own, shared = (zlib.crc32(f"{run_id} {n}".encode()) >> 1 for n in (sample, repeat_of(sample)))
    return job.text.replace(SEED, str(own)).replace(REPEAT_SEED, str(shared))


def seconds_for(plan: Plan, samples: Collection[str], prepared: Collection[str] = ()) -> float:
    return sum(job.seconds for job in jobs_for(plan, samples, prepared))


def jobs_for(plan: Plan, samples: Collection[str], prepared: Collection[str] = ()) -> list[Job]:
    """Every fio process that these samples take, when `prepared` have been measured."""
    points = [plan.points[point_of(sample)] for sample in samples]
    needs = {need for point in points for need in point.needs}
    needs -= {need for sample in prepared for need in plan.points[point_of(sample)].needs}
    jobs = [job for point in points for job in (point.warm_up, point.job) if job]
    return [plan.preparations[need] for need in sorted(needs)] + jobs


def jobs_on(plan: Plan, target: int) -> list[Job]:
    return jobs_for(plan, [s for s in plan.samples() if plan.points[point_of(s)].target == target])


def libraries(manifest: Manifest, host: Host) -> list[str]:
    """The shell files that a bundle must carry."""
    names = [name for one in manifest.chosen for name in _collectors(one.experiment, host)]
    if any(target.facts.kind == "block" for target in host.targets):
        names += ["facts", "guard"]
    return [*dict.fromkeys(names), "runner"]


def _collectors(experiment: Experiment, host: Host) -> list[str]:
    sensors = host.facts.sensors
    # Activity is the disk's collector, read often.
    asked = [name for name in experiment.collect if name != "activity"]
    # Sensors are read first, while the time that they are stamped with is still true.
    return [*(["sensors"] if sensors.quick or sensors.slow else []), "disk", "cpu", *asked]


def steps(
    manifest: Manifest, plan: Plan, entry: HostEntry, host: Host, samples: Collection[str]
) -> str:
    """A shell function for each target, and the call that runs them."""
    variables = {
        "fio": host.facts.fio or "",
        "policies": " ".join(map(str, host.facts.policies)),
        "quick_sensors": " ".join(map("=".join, host.facts.sensors.quick.items())),
        "slow_sensors": " ".join(map("=".join, host.facts.sensors.slow.items())),
    }
    lines = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
    lanes = []
    ordered = in_order(plan, samples)
    for number, on_target in groupby(ordered, lambda s: plan.points[point_of(s)].target):
        lanes.append(f"lane_{number}")
        lines += [f"{lanes[-1]}() {{", _target(plan, number, entry, host)]
        for position, group in groupby(on_target, lambda s: plan.points[point_of(s)].chosen):
            lines += _experiment(manifest, plan, entry, host, position, list(group))
        lines += ["}"]
    order = "at-once" if manifest.parallel_targets else "in-turn"
    return "\n".join([*lines, _call("run_lanes", order, *lanes)])


def _target(plan: Plan, number: int, entry: HostEntry, host: Host) -> str:
    own, facts = entry.targets[number], host.targets[number].facts
    if facts.kind != "block":
        return _call("target", number, own.path, facts.counters or "", facts.mount_number or "")
    # Without this word, fio is told to refuse every write, whatever a job may say.
    erase = any(job.writes for job in jobs_on(plan, number)) and devices.may_erase(own, facts)
    consent = ["erase", *own.erase_contents] if erase else []
    return _call("device", number, own.path, facts.counters or "", facts.identity, *consent)


def _experiment(
    manifest: Manifest, plan: Plan, entry: HostEntry, host: Host, position: int, samples: list[str]
) -> Iterator[str]:
    experiment, sensors = manifest.chosen[position].experiment, host.facts.sensors
    points = [plan.points[point_of(sample)] for sample in samples]
    # A tick costs a fork, so they are frequent only where a collector needs them.
    tick = 0.25 if sensors.has_power else 1
    tick = 0.1 if {"activity", "cores"} & set(experiment.collect) else tick
    yield _call("experiment", position, tick, *_collectors(experiment, host))
    for need in sorted({need for point in points for need in point.needs}):
        job = plan.preparations[need]
        yield _call("prepare", need, job.time_limit, job_text(job, manifest.id, samples[0]))
    for file in experiment.defragment:
        yield _call("defragment", file)
    if sensors.has_power or entry.metered:
        # A battery's gauge is slow to follow.
        yield _call("rest", 12 if ["battery"] in sensors.wholes else 4)
    for sample, point in zip(samples, points, strict=True):
        assert point.job
        yield _call("begin", sample)
        if manifest.cool_to is not None and sensors.has_temperature:
            yield _call("cool_to", round(manifest.cool_to * 1000), round(manifest.cool_limit))
        for setting in point.settings:
            yield _call("setting", setting.name, setting.value, *setting.files)
        if point.fresh:
            yield _call("remove", *point.fresh)
        if point.warm_up:
            yield _call(
                "warm_up", point.warm_up.time_limit, job_text(point.warm_up, manifest.id, sample)
            )
        limit = math.ceil(manifest.time_limit or point.job.time_limit)
        yield _call("measure", limit, job_text(point.job, manifest.id, sample))
    yield "end_experiment"


def _call(*words: object) -> str:
    return shlex.join(map(str, words))
