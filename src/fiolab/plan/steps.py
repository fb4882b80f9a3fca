"""Writes the steps that the runner executes, for the samples that are still to do."""

import shlex
import zlib
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from fiolab.model.experiment import Experiment
from fiolab.model.facts import HostFacts
from fiolab.model.manifest import Manifest
from fiolab.model.plan import REPEAT_SEED, SEED, Job, Plan, point_of, repeat_of
from fiolab.model.run import Target


def in_order(plan: Plan, samples: Collection[str]) -> list[str]:
    """Within an experiment, all points and then all again, so that drift biases none of them."""

    def place(sample: str) -> tuple[int, ...]:
        point = plan.points[point_of(sample)]
        return point.target, point.chosen, repeat_of(sample), point_of(sample)

    return sorted(samples, key=place)


def job_text(job: Job, sample: str) -> str:
    """A seed of its own keeps a sample from finding the last one's blocks in the drive's cache."""
    own, shared = (zlib.crc32(text.encode()) >> 1 for text in (sample, str(repeat_of(sample))))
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


def collectors(manifest: Manifest) -> list[str]:
    """The collectors that a bundle must carry."""
    return list(dict.fromkeys(n for one in manifest.chosen for n in _collectors(one.experiment)))


def _collectors(experiment: Experiment) -> list[str]:
    # Activity is the disk's collector, read often.
    return ["disk", "cpu", *(name for name in experiment.collect if name != "activity")]


def steps(
    manifest: Manifest,
    plan: Plan,
    host: HostFacts,
    targets: Sequence[Target],
    samples: Collection[str],
) -> str:
    """A shell function for each target, and the call that runs them."""
    lines, lanes = [], []
    ordered = in_order(plan, samples)
    for number, on_target in groupby(ordered, lambda s: plan.points[point_of(s)].target):
        target = targets[number]
        lanes.append(f"lane_{number}")
        lines += [f"{lanes[-1]}() {{"]
        lines += [_call("target", number, target.path, target.facts.counters or "")]
        for position, group in groupby(on_target, lambda s: plan.points[point_of(s)].chosen):
            lines += _experiment(manifest, plan, position, list(group))
        lines += ["}"]
    order = "at-once" if manifest.parallel_targets else "in-turn"
    variables = {"fio": host.fio or "", "policies": " ".join(map(str, host.policies))}
    lines += [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
    return "\n".join([*lines, _call("run_lanes", order, *lanes)])


def _experiment(manifest: Manifest, plan: Plan, position: int, samples: list[str]) -> Iterator[str]:
    experiment = manifest.chosen[position].experiment
    points = [plan.points[point_of(sample)] for sample in samples]

    def limited(step: str, job: Job, sample: str) -> str:
        own = manifest.time_limit if step == "measure" else None
        return _call(step, round(own or job.time_limit), job_text(job, sample))

    # A tick costs a fork, so they are frequent only where a collector needs them.
    tick = 0.1 if {"activity", "cores"} & set(experiment.collect) else 1
    yield _call("experiment", position, tick, *_collectors(experiment))
    for need in sorted({need for point in points for need in point.needs}):
        job = plan.preparations[need]
        yield _call("prepare", need, job.time_limit, job_text(job, samples[0]))
    for file in experiment.defragment:
        yield _call("defragment", file)
    for sample, point in zip(samples, points, strict=True):
        assert point.job
        yield _call("begin", sample)
        for setting in point.settings:
            yield _call("setting", setting.name, setting.value, *setting.files)
        if point.warm_up:
            yield limited("warm_up", point.warm_up, sample)
        yield limited("measure", point.job, sample)
    yield "end_experiment"


def _call(*words: object) -> str:
    return shlex.join(map(str, words))
