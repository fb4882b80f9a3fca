"""Runs fiolab's shell functions on a host, through any connection that can start `sh`.

Everything travels on standard input and output, so a host needs no sftp, scp or tar.
"""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fiolab import assets
from fiolab.agent.interface import Execute, HostError, Unreachable
from fiolab.collect.readings import Readings
from fiolab.model.plan import HostEntry

SCRIPT_FOLDERS = (assets.COLLECTORS, Path(__file__).with_name("scripts"))
# A login script may print anything before the first; a cut connection loses the second.
_BEGIN, _END = "fiolab-reply-begins", "fiolab-reply-ends"
_PATIENCE_S = 120
# In bytes a second.
_SLOWEST_LINK = 50e3
# For a reply that is empty or cut short.
_TRIES = 3


@dataclass
class Reply:
    readings: Readings
    raw: bytes
    payload: bytes


@cache
def _source(name: str) -> str:
    path = next(path for place in SCRIPT_FOLDERS if (path := place / f"{name}.sh").is_file())
    return path.read_text(encoding="utf-8")


def command(*words: object) -> str:
    return shlex.join(map(str, words))


@dataclass
class Remote:
    execute: Execute
    entry: HostEntry
    # The run's id on this host.
    run_id: str = ""
    # What a second run is told about this one.
    description: str = ""
    # The user that the run was started as, if it has been.
    owner: int | None = None

    def script(self, libraries: Iterable[str], body: str) -> str:
        variables = {
            "state": self.entry.state_dir or "",
            "shared": "",
            "owner": "" if self.owner is None else str(self.owner),
            "run_id": self.run_id,
            "description": " ".join(self.description.split()),
        }
        return "\n".join(
            [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
            + [_source(name) for name in ("readings", "linux", "state", "settings", *libraries)]
            + [body]
        )

    def call(
        self,
        libraries: Iterable[str],
        *lines: str,
        patience: float = _PATIENCE_S,
        reply_bytes: int = 0,
    ) -> Reply:
        """Runs the lines until one fails, which is an error. Each must bear being run twice."""
        # A shell runs no part of a group that it has not read whole, should the transfer be cut.
        script = self.script(libraries, " &&\n".join([*lines, "through=."]))
        opening = f"echo {_BEGIN}; through=; trap 'echo {_END}$through' EXIT"
        framed = f"{{\n{opening}\n{script}\n}} </dev/null\n".encode(errors="surrogateescape")
        patience += (len(framed) + reply_bytes) / _SLOWEST_LINK
        for _ in range(_TRIES):
            output, errors = self.execute("sh", framed, patience)
            _, begun, reply = output.partition(f"{_BEGIN}\n".encode())
            reply, ended, ending = reply.rpartition(_END.encode())
            said = " ".join(errors.split())[-300:]
            if ended and ending.startswith((b".\n", b"\n")):
                return _checked(reply, ending.startswith(b"."), said)
        # A host that has begun a run is known to have a shell.
        if not begun and said and self.owner is None:
            raise HostError(f"cannot run sh: {said}. Hosts must be Linux or Android.")
        raise Unreachable(f"the connection was cut. {said}".strip())

    def send(self, data: bytes, path: str) -> None:
        patience = _PATIENCE_S + len(data) / _SLOWEST_LINK
        self.execute(command("sh", "-c", 'cat >"$0"', path), data, patience)


def _checked(reply: bytes, succeeded: bool, said: str) -> Reply:
    raw, _, payload = reply.partition(b"[files]\n")
    readings = Readings(raw)
    if error := readings[""].text("error"):
        raise HostError(error)
    if not succeeded:
        raise HostError(f"a command failed on the host: {said or 'it gave no reason'}.")
    return Reply(readings, raw, payload)
