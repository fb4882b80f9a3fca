"""Writes the steps that the runner executes, for the samples that are still to do."""

import math
import re
import shlex
import zlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from fiolab.model.experiment import Experiment
from fiolab.model.manifest import Manifest
from fiolab.model.plan import REPEAT_SEED, SEED, HostEntry, Job, Plan, point_of, repeat_of
from fiolab.model.run import Host
from fiolab.plan import devices
from fiolab.plan.estimate import fastest_speed

# The host counts writes in these, in 32 bits.
WRITE_UNIT = 10**6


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


def origin(run_id: str, entry: HostEntry, plan: Plan, sample: str) -> dict[str, str]:
    """What a sample must say of itself."""
    target = entry.targets[plan.points[point_of(sample)].target]
    return {
        "run": run_id,
        "host": _one_line(entry.name),
        "target": target.path.strip(),
        "sample": sample,
    }


def _one_line(text: str) -> str:
    return " ".join(text.split())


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


def write_limit(manifest: Manifest) -> int:
    """As the host counts it."""
    return min(max(manifest.max_written_bytes // WRITE_UNIT, 1), 2**31 - 1)


def writes_to(plan: Plan, target: int) -> bool:
    return any(job.writes for job in jobs_on(plan, target))


def libraries(manifest: Manifest, host: Host) -> list[str]:
    """The shell files that a bundle must carry."""
    names = [name for one in manifest.chosen for name in _collectors(one.experiment, host)]
    if any(target.facts.kind == "block" for target in host.targets):
        names += ["facts", "guard"]
    return [*dict.fromkeys(names), "runner", "steps", "job", "writes"]


def _collectors(experiment: Experiment, host: Host) -> list[str]:
    sensors = host.facts.sensors
    # Activity is the disk's collector, read often.
    asked = [name for name in experiment.collect if name != "activity"]
    # Sensors are read first, while the time that they are stamped with is still true.
    return [*(["sensors"] if sensors.quick or sensors.slow else []), "disk", "cpu", *asked]


@dataclass
class Steps:
    manifest: Manifest
    plan: Plan
    entry: HostEntry
    host: Host
    # The run's id on this host.
    run_id: str
    # By target position, the bytes that the run has written so far.
    written: Mapping[int, int]

    def text(self, samples: Collection[str]) -> str:
        """A shell function for each target, and the call that runs them."""
        facts, points = self.host.facts, self.plan.points
        variables = {
            "host": _one_line(self.entry.name),
            "fio": facts.fio or "",
            "policies": " ".join(map(str, facts.policies)),
            "quick_sensors": " ".join(map("=".join, facts.sensors.quick.items())),
            "slow_sensors": " ".join(map("=".join, facts.sensors.slow.items())),
        }
        lines = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
        lanes = []
        ordered = in_order(self.plan, samples)
        for number, on_target in groupby(ordered, lambda s: points[point_of(s)].target):
            lanes.append(number)
            lines += [f"lane_{number}() {{", f"own_counters={shlex.quote(self._counters(number))}"]
            lines += [self._target(number), self._limit_writes(number)]
            for position, group in groupby(on_target, lambda s: points[point_of(s)].chosen):
                lines += self._experiment(position, list(group))
            lines += ["}"]
        order = "at-once" if self.manifest.parallel_targets else "in-turn"
        return "\n".join([*lines, _call("run_lanes", order, *lanes)])

    def _target(self, number: int) -> str:
        own, facts = self.entry.targets[number], self.host.targets[number].facts
        if facts.kind != "block":
            return _call("target", number, own.path, facts.counters or "", facts.mount_number or "")
        # Without this word, fio is told to refuse every write, whatever a job may say.
        erase = writes_to(self.plan, number) and devices.may_erase(own, facts)
        consent = ["erase", *own.erase_contents] if erase else []
        return _call("device", number, own.path, facts.counters or "", facts.identity, *consent)

    def _counters(self, number: int) -> str:
        """Of a partition its own, since its neighbours' I/O is neither its wear nor its work."""
        facts = self.host.targets[number].facts
        if facts.counters and facts.partition:
            return f"{facts.counters}/{facts.device}"
        return facts.counters or ""

    def _limit_writes(self, number: int) -> str:
        earlier = self.written.get(number, 0) // WRITE_UNIT
        in_10_ms = fastest_speed(self.host.targets[number].facts) / 100 / WRITE_UNIT
        return _call("limit_writes", write_limit(self.manifest), earlier, math.ceil(in_10_ms))

    def _experiment(self, position: int, samples: list[str]) -> Iterator[str]:
        manifest, sensors = self.manifest, self.host.facts.sensors
        experiment = manifest.chosen[position].experiment
        points = [self.plan.points[point_of(sample)] for sample in samples]
        # A tick costs a fork, so they are frequent only where a collector needs them.
        tick = 0.25 if sensors.has_power else 1
        tick = 0.1 if {"activity", "cores"} & set(experiment.collect) else tick
        yield _call("experiment", position, tick, *_collectors(experiment, self.host))
        for need in sorted({need for point in points for need in point.needs}):
            yield _call("prepare", need, *self._job(self.plan.preparations[need], samples[0]))
        for file in experiment.defragment:
            yield _call("defragment", file)
        if sensors.has_power or self.entry.metered:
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
                yield _call("warm_up", *self._job(point.warm_up, sample))
            yield _call("measure", *self._job(point.job, sample, manifest.time_limit))
        yield "end_experiment"

    def _job(self, job: Job, sample: str, time_limit: float | None = None) -> tuple[object, ...]:
        timed = re.search(r"^(runtime|timeout)=", job.text, re.MULTILINE)
        size = 0 if timed else min(math.ceil(job.written_bytes / WRITE_UNIT), 2**31 - 1)
        limit = math.ceil(time_limit or job.time_limit)
        return limit, size if job.writes else "reads", job_text(job, self.run_id, sample)


def _call(*words: object) -> str:
    return shlex.join(map(str, words))
