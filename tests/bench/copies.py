"""Large run folders, made of a recording's samples with seeded noise."""

import os
import shutil
from datetime import timedelta

import numpy as np
import orjson

from fiolab.model.plan import sample_id
from fiolab.store.folder import RunFolder


class Copies:
    """Holds `variants` different samples of each point. Runs link to them, to spare the disk."""

    def __init__(self, bench, points, repeats, variants):
        self._chance = np.random.default_rng(1)
        self._manifest = bench.recording.read_manifest()
        (self._host,) = bench.recording.hosts()
        self._plan = self._host.read_plan()
        del self._plan.points[points:]
        for point in self._plan.points:
            point.repeats = repeats
        pool = bench.folder()
        self._pool = [
            [self._vary(point, pool / f"{point}-{n}") for n in range(variants)]
            for point in range(points)
        ]

    def write_run(self, path, hosts, night=0, linked=True):
        """Uses every variant once before it uses any twice."""
        created = self._manifest.created + timedelta(days=night - 1000)
        manifest = self._manifest.model_copy(update={"id": f"night-{night}", "created": created})
        run, entry = RunFolder.create(path, manifest), self._host.read_entry()
        place = os.symlink if linked else shutil.copytree
        waiting = [[] for _ in self._pool]
        for number in range(hosts):
            entry.name = f"host{number + 1}"
            host = run.host(entry.name)
            host.write_entry(entry)
            host.write_plan(self._plan)
            host.samples.mkdir()
            for name in ("facts.txt", "progress.json"):
                shutil.copyfile(self._host.path / name, host.path / name)
            for index, point in enumerate(self._plan.points):
                for repeat in range(point.repeats):
                    if not waiting[index]:
                        waiting[index] = list(self._pool[index])
                        self._chance.shuffle(waiting[index])
                    place(waiting[index].pop(), host.samples / sample_id(index, repeat + 1))
        return run

    def _vary(self, point, path):
        original = self._host.samples / sample_id(point, 1)
        path.mkdir()
        for file in original.iterdir():
            if file.name != "fio.json":
                os.link(file, path / file.name)
        document = orjson.loads((original / "fio.json").read_bytes())
        read, speed = document["jobs"][0]["read"], self._chance.lognormal(0, 0.02)
        for key in ("iops", "bw", "bw_bytes", "io_bytes", "io_kbytes", "total_ios"):
            read[key] = type(read[key])(read[key] * speed)
        for key in ("clat_ns", "lat_ns"):
            read[key]["mean"] /= speed
        bins = read["clat_ns"]["bins"]
        counts = 1 + self._chance.poisson((np.array(list(bins.values())) - 1) * speed)
        bins.update(zip(list(bins), counts.tolist(), strict=True))
        read["clat_ns"]["N"] = int(counts.sum())
        text = orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
        (path / "fio.json").write_bytes(text.replace(b'": ', b'" : '))
        return path
