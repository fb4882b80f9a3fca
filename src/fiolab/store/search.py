"""Finds the run folders anywhere below a folder."""

import os
from collections import deque
from pathlib import Path

from fiolab.errors import FiolabError
from fiolab.store.folder import RunFolder


def find_runs(root: Path) -> list[Path]:
    """Also a run that has lost its manifest, and a folder that cannot be opened.

    Whoever loads them then names the fault, where leaving them out would hide it.
    """
    if not root.is_dir():
        cause = "is not a folder" if root.exists() else "does not exist"
        raise FiolabError(f"{root} {cause}. Name a run or a folder of runs.")
    found, seen, waiting = [], set(), deque([root])
    while waiting:
        path = waiting.popleft()
        if (real := os.path.realpath(path)) in seen:
            continue
        seen.add(real)
        try:
            if RunFolder(path).manifest.exists() or any(path.glob("hosts/*/host.json")):
                found.append(path)
                continue
            for inner in sorted(path.iterdir()):
                if inner.is_dir() and not inner.name.startswith(".") and inner.name != "lost+found":
                    # Links come last, so that a run goes by its own name and not by `latest`.
                    (waiting.append if inner.is_symlink() else waiting.appendleft)(inner)
        except PermissionError:
            found.append(path)
    if not found:
        raise FiolabError(
            f"{root} holds no runs. Make one with `fiolab run`, "
            "or from fio's own output with `fiolab import`."
        )
    return sorted(found)
