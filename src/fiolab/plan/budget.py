"""Limits the CPU time and memory of a user's template, wherever in Jinja or Python it spends them.

It needs the main thread, where both the command and Ansible's workers plan. A program that calls
`fiolab.run` from another thread gets no limit.
"""

import os
import resource
import signal
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

from fiolab import units

MAX_SECONDS: float = 3
MAX_BYTES = 256 * units.MIB
_TICK_S = 0.01
# Between two time-outs, for Jinja to find the template's line.
_GRACE_S = 0.1
_RSS_UNIT = 1 if sys.platform == "darwin" else units.KIB

_T = TypeVar("_T")


def within_budget(work: Callable[[], _T]) -> _T:
    """Raises TimeoutError or MemoryError in `work` once it is over a limit.

    It does so again and again, since Jinja passes over errors while it works out constants.
    """
    if threading.current_thread() is not threading.main_thread():
        return work()
    before = resource.getrusage(resource.RUSAGE_SELF)
    deadline = before.ru_utime + before.ru_stime + MAX_SECONDS

    def check(*_: object) -> None:
        nonlocal deadline
        now = resource.getrusage(resource.RUSAGE_SELF)
        if (spent := now.ru_utime + now.ru_stime) > deadline:
            deadline = spent + _GRACE_S
            raise TimeoutError
        if (now.ru_maxrss - before.ru_maxrss) * _RSS_UNIT > MAX_BYTES:
            raise MemoryError

    # CPU time, so that a busy controller refuses nothing. SIGALRM is the action plugin's.
    signal.signal(signal.SIGPROF, check)
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    used = _address_space()
    try:
        # A check comes only after an allocation. The kernel can refuse it beforehand.
        if used and (soft == resource.RLIM_INFINITY or soft > used + MAX_BYTES):
            resource.setrlimit(resource.RLIMIT_AS, (used + MAX_BYTES, hard))
        signal.setitimer(signal.ITIMER_PROF, _TICK_S, _TICK_S)
        try:
            return work()
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    finally:
        if used:
            resource.setrlimit(resource.RLIMIT_AS, (soft, hard))


def _address_space() -> int | None:
    """In bytes. macOS has no /proc."""
    try:
        descriptor = os.open("/proc/self/statm", os.O_RDONLY)
    except OSError:
        return None
    try:
        return int(os.read(descriptor, 100).split()[0]) * resource.getpagesize()
    finally:
        os.close(descriptor)
