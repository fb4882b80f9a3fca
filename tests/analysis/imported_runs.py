"""Run folders on disk, imported from one real fio result whose speed and time are changed."""

import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from fiolab.collect.importer.create import create_run
from fiolab.collect.importer.sources import read_sources
from tests.fio_outputs import fio
from tests.synthetic import START


@cache
def _real_result():
    with TemporaryDirectory() as folder:
        return fio(Path(folder), "[scan]\nrw=randread\nsize=256k\n", "--output-format=json")


def import_run(out, night, speeds, labels=None):
    """`speeds` has each host's IOPS."""
    with TemporaryDirectory() as folder:
        for host, iops in speeds.items():
            result = json.loads(_real_result())
            seconds = int(START.timestamp()) + night * 86400
            result.update(timestamp=seconds, timestamp_ms=seconds * 1000)
            result["jobs"][0]["read"].update(iops=iops, bw=iops * 4, bw_bytes=iops * 4096)
            (Path(folder) / host).mkdir()
            (Path(folder) / host / "fio.json").write_text(json.dumps(result))
        only = next(iter(speeds)) if len(speeds) == 1 else None
        create_run(read_sources([Path(folder)]), out, only, labels or {})
    return out
