"""The user's own commands, and the environment that cron does not give."""

import os
import pwd
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from fiolab.units import format_duration

_USUAL_PLACES = ("/usr/local/bin", "/usr/bin", "/bin", "/usr/local/sbin", "/usr/sbin", "/sbin")
_GRACE_S = 5


def complete_environment() -> None:
    """Adds what a login would have, for ssh, adb, fio and the hooks. What is set stays first."""
    with suppress(KeyError):
        user = pwd.getpwuid(os.getuid())
        for name, value in (("HOME", user.pw_dir), ("USER", user.pw_name)):
            os.environ.setdefault(name, value)
    places = [*os.environ.get("PATH", "").split(os.pathsep), *_USUAL_PLACES]
    places += ["/opt/homebrew/bin", str(Path(sys.executable).parent)]
    os.environ["PATH"] = os.pathsep.join(dict.fromkeys(filter(None, places)))


def run_hook(
    line: str, variables: Mapping[str, str], seconds: float | None, text: str = ""
) -> str | None:
    """Runs a shell line with `text` as its input. Gives what went wrong, if anything did.

    Its output goes to standard error and is not stored, since it may hold secrets.
    """
    with _output() as output:
        return _run(line, variables, seconds, text, output)


@contextmanager
def _output() -> Iterator[int]:
    """Standard error, by way of a process that goes on reading if the pipe there is closed."""
    if os.isatty(2):
        yield 2
        return
    relay = subprocess.Popen(
        ["/bin/sh", "-c", "command -p cat || command -p cat >/dev/null"],
        stdin=subprocess.PIPE,
        stdout=2,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    assert relay.stdin
    with relay.stdin:
        yield relay.stdin.fileno()
    # It lasts as long as anything that the hook has left running.
    with suppress(subprocess.TimeoutExpired):
        relay.wait(1)


def _run(
    line: str, variables: Mapping[str, str], seconds: float | None, text: str, output: int
) -> str | None:
    try:
        # A session of its own, so that whatever it starts can be ended with it.
        process = subprocess.Popen(
            ["/bin/sh", "-ec", _utf8(line)],
            env={**os.environb, **{_utf8(name): _utf8(text) for name, text in variables.items()}},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    except OSError as error:
        return f"could not start ({error.strerror})"
    try:
        process.communicate(text.encode(errors="replace"), seconds)
    except subprocess.TimeoutExpired:
        return f"was ended after {format_duration(seconds or 0)}"
    finally:
        if process.poll() is None:
            _end(process)
    if (code := process.returncode) < 0:
        return f"was killed by signal {-code}"
    return f"exited with {code}" if code else None


def _utf8(text: str) -> bytes:
    """Whatever the locale, which may have no way to write a host's name."""
    return text.encode(errors="surrogateescape")


def _end(process: subprocess.Popen[bytes]) -> None:
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, number)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_S)
