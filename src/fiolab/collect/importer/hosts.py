"""Names the host of each file that does not name its own, from the folder that it lies in."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from fiolab.collect.importer.sources import Source

# Folders such as 4k, randrw70, qd32 and run-2 sort one host's results.
_SORTING = re.compile(
    r"(?:(?:(?:bs[-_=]?)?\d+[kmg]i?b?|512b?|(?:rand|seq)?[-_]?(?:read|write|trim|rw|readwrite)\d*"
    r"|(?:qd|iodepth|numjobs|bs|run|repeat|rep|sample|iteration)[-_=]?\d+|logs?|json)(?:[-_]|$))+",
    re.IGNORECASE,
)
_BENCH_FIO = re.compile(r"[a-z]+-\d+-\d+\.json(\.gz)?")


def absolute(path: Path) -> Path:
    """Links are left alone: their names are the ones that the user chose."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def name_hosts(sources: Sequence[Source]) -> list[str]:
    """A name for each source: as much of its folder's path as tells it from the others."""
    folders = [absolute(source.path).parent for source in sources]
    devices = {f: _bench_fio_devices(s) for f, s in zip(folders, sources, strict=True) if s.outputs}
    owners = {folder: _owner(folder, devices.get(folder, set())) for folder in set(folders)}
    distinct = set(owners.values())
    if len(distinct) == 1:
        (only,) = distinct
        named = only and any(source.in_folder for source in sources)
        return [only[-1] if named else "imported"] * len(sources)
    # The parts that all share, at either end, name no host.
    start = _shared(distinct)
    end = _shared({owner[start + 1 :][::-1] for owner in distinct})
    names = {owner: "/".join(owner[start : len(owner) - end]) for owner in distinct}
    # Files beside the hosts' folders are one more host's.
    return [names[owners[folder]] or "imported" for folder in folders]


def _owner(folder: Path, devices: set[str]) -> tuple[str, ...]:
    parts = [part for part in folder.parts[1:] if len(part) > 40 or not _SORTING.fullmatch(part)]
    if devices and folder.name.isdecimal() and parts[-1:] == [folder.name]:
        parts.pop()
    # bench-fio makes a folder for each target, unless the user has since renamed it.
    return tuple(parts[:-1] if parts and parts[-1] in devices else parts)


def _bench_fio_devices(source: Source) -> set[str]:
    options = source.outputs[0].entries[0].options or {}
    if not _BENCH_FIO.fullmatch(source.path.name):
        return set()
    return {Path(options[name]).name for name in ("filename", "directory") if name in options}


def _shared(paths: set[tuple[str, ...]]) -> int:
    """How many parts they all start with."""
    alike = [len(set(parts)) == 1 for parts in zip(*paths, strict=False)]
    return [*alike, False].index(False)
