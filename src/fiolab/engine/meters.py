"""Records external power meters, and the hosts' clocks to line their readings up with."""

import os
import re
import signal
import subprocess
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

from fiolab.agent.interface import HostAgent
from fiolab.fleet.meter_csv import read_csv
from fiolab.store.files import write_whole
from fiolab.store.folder import HostFolder, RunFolder


def read_clock(agent: HostAgent, folder: HostFolder, times: int = 1) -> None:
    """The host's uptime, bracketed by this machine's time."""
    for _ in range(times):
        sent, reading, back = time.time(), agent.clock(), time.time()
        if reading:
            with folder.clock.open("a") as clock:
                clock.write(f"{reading[0]} {reading[1]:.2f} {sent:.3f} {back:.3f}\n")


def store_csv(path: Path, folder: HostFolder) -> None:
    rows = (f"{moment:.3f},{watts:g}\n" for moment, watts in read_csv(path))
    write_whole(folder.meter, "time,watts\n" + "".join(rows))


class MeterCommands:
    """Runs each host's meter command here, and stamps each line that it prints with the time."""

    def __init__(self, run: RunFolder) -> None:
        self._run = run
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, commands: Mapping[str, str]) -> None:
        for host, command in commands.items():
            if host not in self._processes:
                process = self._processes[host] = subprocess.Popen(
                    command,
                    shell=True,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    start_new_session=True,
                )
                path = self._run.host(host).meter
                threading.Thread(target=_record, args=[process.stdout, path], daemon=True).start()

    def close(self) -> None:
        for process in self._processes.values():
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _record(lines: IO[bytes], path: Path) -> None:
    with suppress(OSError), path.open("a", buffering=1) as record:
        if not record.tell():
            record.write("time,watts\n")
        for line in lines:
            if watts := re.fullmatch(rb"\s*-?(\d+\.?\d*)\s*W?\s*", line):
                record.write(f"{time.time():.3f},{watts[1].decode()}\n")
