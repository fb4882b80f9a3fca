"""The static fio binaries on the controller, one for each architecture."""

import os
from pathlib import Path

# What `uname -m` prints. armv8l is a 32-bit system on a 64-bit CPU.
_MACHINES = {
    "arm64": ("aarch64", "arm64"),
    "armhf": ("armv7l", "armv8l"),
    "amd64": ("x86_64", "amd64"),
}
ARCHITECTURES = tuple(_MACHINES)


def arch_of(machine: str) -> str | None:
    """The `--arch` of `build-fio` whose binary runs on this `uname -m`, if there is one."""
    return next((arch for arch, machines in _MACHINES.items() if machine in machines), None)


def cache_folder() -> Path:
    # The XDG specification has a relative or empty value ignored.
    chosen = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (chosen if chosen.is_absolute() else Path.home() / ".cache") / "fiolab"


def fio_path(arch: str) -> Path:
    return cache_folder() / "fio" / arch / "fio"


def cached_fio(machine: str) -> Path | None:
    """The fio to push to a host with this `uname -m`, if it has been built."""
    arch = arch_of(machine)
    return fio_path(arch) if arch and fio_path(arch).is_file() else None
