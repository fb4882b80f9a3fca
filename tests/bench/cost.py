"""What a command costs, with every process that it starts, also those that detach."""

import ctypes
import multiprocessing
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

_PR_SET_CHILD_SUBREAPER = 36


class Cost(NamedTuple):
    seconds: float
    cpu: float
    # The part of `cpu` that detached processes took: ssh's masters, or a local runner.
    detached_cpu: float
    # The peak of the tree's summed PSS, where it was asked for.
    megabytes: float
    output: str


def cost(*command, cwd=None, memory=False, **environment):
    """Fails unless the command succeeds. Watching `memory` takes a twentieth of a core."""
    words = [str(word) for word in command]
    environment = os.environ | {name: str(value) for name, value in environment.items()}
    # A process of its own adopts the orphans, so that no server counts as one of them.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as adopter:
        return adopter.submit(_adopt, words, cwd, memory, environment).result()


def alternate(rounds, *contenders):
    """What each contender gave in each round. Every other round goes backwards."""
    results = [[] for _ in contenders]
    turns = list(zip(contenders, results, strict=True))
    for number in range(rounds):
        for contender, own in turns[:: -1 if number % 2 else 1]:
            own.append(contender())
    return results


def seconds(costs):
    return median(one.seconds for one in costs)


def cpu(costs):
    return median(one.cpu for one in costs)


def _adopt(command, cwd, memory, environment):
    assert ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
    sizes, ended, used = [0], threading.Event(), defaultdict(float)

    def reap():
        pid, status, usage = os.wait4(-1, 0)
        used[pid] += usage.ru_utime + usage.ru_stime
        return pid, status

    with tempfile.TemporaryFile("w+", errors="replace") as log:
        began = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        if memory:
            threading.Thread(target=_watch, args=[sizes, ended], daemon=True).start()
        try:
            while (last := reap())[0] != process.pid:
                pass
            taken = time.perf_counter() - began
            process.returncode = os.waitstatus_to_exitcode(last[1])
        finally:
            ended.set()
            # A process's CPU time is handed over only as it ends, and ssh's masters linger.
            for pid in _descendants():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGTERM)
            with suppress(ChildProcessError):
                while True:
                    reap()
        log.seek(0)
        output = log.read()
    assert process.returncode == 0, f"{command[:6]} exited {process.returncode}:\n{output[-3000:]}"
    total = sum(used.values())
    return Cost(taken, total, total - used[process.pid], max(sizes) / 1e6, output)


def _watch(sizes, ended):
    pause = 0.05
    while not ended.wait(pause):
        began = time.thread_time()
        sizes.append(sum(map(_pss, _descendants())))
        pause = max(0.05, 20 * (time.thread_time() - began))


def _pss(pid):
    with suppress(OSError, TypeError):
        return 1024 * int(
            re.search(r"Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1]
        )
    return 0


def _descendants():
    children = defaultdict(list)
    for stat in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            parent = (stat / "stat").read_bytes().rpartition(b") ")[2].split()[1]
            children[int(parent)].append(int(stat.name))
    found = list(children[os.getpid()])
    for pid in found:
        found += children[pid]
    return found
