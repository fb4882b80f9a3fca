"""Seeded runs built in memory, for tests of analysis and reports.

    run = make_run(hosts=5, params={"bs": [4096, 65536]}, noise=0.03)
    run = make_run(iops=lambda host, params, repeat: 800 if host == "host2" else 1000)
    run = make_run(experiments={"mine": make_experiment({"iodepth": [1, 8]}, charts=[...])})

Hosts are host1, host2, ..., each with one target, /data. Samples may be changed afterwards.
"""

import itertools
import math
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from fiolab.model.experiment import Experiment
from fiolab.model.facts import HostFacts, TargetFacts
from fiolab.model.manifest import Manifest, ResolvedExperiment
from fiolab.model.parameter import Parameter
from fiolab.model.result import Histogram, Latency, Result
from fiolab.model.run import Host, Run, Sample, Target

START = datetime(2026, 1, 1, 2, 0, tzinfo=UTC)
_TYPES = {"bs": "size", "size": "size", "runtime": "seconds"}
_KINDS = {bool: "bool", int: "int", float: "number", str: "text"}


def make_experiment(params=None, **fields):
    """`params` maps a name to its values; `fields` are those of Experiment."""
    params = {"rw": ["randread"], "bs": [4096]} if params is None else params
    parameters = {
        name: Parameter(type=_TYPES.get(name) or _KINDS[type(values[0])], values=values)
        for name, values in params.items()
    }
    defaults = {"title": "Sweep", "question": "How fast is it?", "template": "sweep.fio.j2"}
    return Experiment(parameters=parameters, **{**defaults, **fields})


def make_histogram(mean_ns, count=100_000, spread=0.35):
    """Log-normal latencies, in bins an eighth of an octave wide."""
    centre = math.log2(mean_ns) - spread**2 / 2 / math.log(2)
    steps = np.arange(round(centre * 8) - 24, round(centre * 8) + 25) / 8
    weights = np.exp(-(((steps - centre) * math.log(2) / spread) ** 2) / 2)
    counts = np.round(weights / weights.sum() * count).astype(np.int64)
    return Histogram(np.round(2**steps).astype(np.int64)[counts > 0], counts[counts > 0])


def make_result(iops, bs=4096, job="job", direction="read", iodepth=1, histogram=True, **fields):
    """One second at this speed, with latencies to match; `fields` are those of Result."""
    mean_ns = 1e9 * iodepth / iops
    clat = (
        Latency(mean_ns, mean_ns * 5, round(iops), histogram=make_histogram(mean_ns))
        if histogram
        else Latency(mean_ns, mean_ns * 5, round(iops), {50.0: mean_ns, 99.0: mean_ns * 2})
    )
    defaults = {"clat": clat, "lat": Latency(mean_ns), "usr_percent": 2.0, "sys_percent": 8.0}
    return Result(
        job, direction, iops, iops * bs, round(iops) * bs, round(iops), 1.0, **defaults | fields
    )


def make_host(name, targets=("/data",), labels=None, model="Acme 100", facts=None, **device):
    """`model` is the device's; `facts` are of HostFacts and `device` of TargetFacts."""
    host = {"model": "Server", "cores": 8, "kernel": "6.8.0", "fio_version": "3.41"}
    disk = {"device_model": model, "device": "nvme0n1", "filesystem": "ext4", "queue_depth": 32}
    return Host(
        name,
        [Target(path, path, TargetFacts(kind="directory", **disk | device)) for path in targets],
        HostFacts(**host | (facts or {})),
        labels or {},
    )


def make_run(
    hosts=1,
    *,
    name="run",
    params=None,
    experiments=None,
    repeats=3,
    iops=1000.0,
    noise=0.01,
    seed=0,
    histograms=True,
    flags=(),
    evidence=None,
    labels=None,
    definition="d1",
    night=0,
    scale="standard",
):
    """`hosts` is a count, or a list of names or Hosts. `night` is days after START.

    `iops`, `flags` and `evidence` are values, or functions of (host name, params, repeat).
    `noise` is the relative standard deviation between repeats.
    """
    chance = random.Random(seed)
    hosts = [f"host{n + 1}" for n in range(hosts)] if isinstance(hosts, int) else hosts
    hosts = [host if isinstance(host, Host) else make_host(host) for host in hosts]
    experiments = experiments or {"sweep": make_experiment(params)}
    samples = []
    for host, (key, experiment) in itertools.product(hosts, experiments.items()):
        axes = {axis: parameter.values for axis, parameter in experiment.parameters.items()}
        points = [dict(zip(axes, each, strict=True)) for each in itertools.product(*axes.values())]
        for target, point, repeat in itertools.product(host.targets, points, range(1, repeats + 1)):
            speed, raised, read = (
                given(host.name, point, repeat) if callable(given) else given
                for given in (iops, flags, evidence or {})
            )
            result = make_result(
                speed * chance.lognormvariate(0, noise),
                bs=point.get("bs", 4096),
                direction="write" if "write" in point.get("rw", "") else "read",
                iodepth=point.get("iodepth", 1),
                histogram=histograms,
                options={option: _option(value) for option, value in point.items()},
            )
            job = "[job]\n" + "".join(f"{k}={v}\n" for k, v in result.options.items())
            sample = Sample(name, host.name, target.name, key, definition, point, repeat, "ok")
            sample.flags, sample.results, sample.evidence = tuple(raised), (result,), read
            sample.job_file = lambda job=job: job
            samples.append(sample)
    manifest = Manifest(
        fiolab="0",
        id=f"id-{seed}-{night}",
        name=name,
        created=START + timedelta(days=night),
        scale=scale,
        labels=labels or {},
        chosen=[
            ResolvedExperiment(name=k, definition=definition, experiment=e)
            for k, e in experiments.items()
        ],
    )
    return Run(name, Path(name), manifest, hosts, samples)


def spoil(sample, status="failed", reason="fio exited with 1"):
    """Makes a sample failed, skipped or missing. Do so before `run.rows` is first read."""
    sample.status, sample.reason = status, reason
    sample.results, sample.evidence, sample.flags = (), {}, ()


def _option(value):
    return str(int(value) if isinstance(value, bool) else value)
