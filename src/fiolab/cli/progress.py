"""Shows each host's progress as the run folder tells it: live on a terminal, else as lines."""

import sys
import time
from typing import Self

from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from fiolab import units
from fiolab.cli.terminal import console, tell
from fiolab.errors import FiolabError
from fiolab.model.plan import Progress
from fiolab.store.folder import HostFolder, RunFolder

_MOST_ROWS = 20
_LINE_EVERY_S = 10


def time_left(progress: Progress) -> str:
    if progress.state != "running" or not progress.expected_end:
        return progress.state
    return f"about {units.format_duration(max(progress.expected_end - time.time(), 1))} left"


class ProgressDisplay:
    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._hosts: dict[str, HostFolder] = {}
        self._due = 0.0
        self._printed: dict[str, tuple[float, str, int]] = {}
        # Redrawn by hand, and seldom: on localhost the display shares a CPU with the sample.
        self._live = Live(console=console(stderr=True), auto_refresh=False, transient=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._due = 0
        self.refresh()
        if self._live.is_started:
            self._live.stop()

    def refresh(self) -> None:
        if time.time() < self._due:
            return
        self._due = time.time() + 1 + len(self._hosts) / 200
        if len(folders := self._folder.hosts()) != len(self._hosts):
            try:
                self._hosts = {host.read_entry().name: host for host in folders}
            except FiolabError:
                return  # still being written
        states = {name: host.read_progress() for name, host in self._hosts.items()}
        if not sys.stderr.isatty():
            self._print_lines(states)
        elif states:  # Until there are hosts, Ansible may be asking for a password.
            self._live.start()
            self._live.update(_table(states), refresh=True)

    def _print_lines(self, states: dict[str, Progress]) -> None:
        quiet = _LINE_EVERY_S * max(1, len(states) / 10)
        for name, progress in states.items():
            when, state, done = self._printed.get(name, (0, "waiting", 0))
            if state != progress.state or (done != progress.done and time.time() - when > quiet):
                self._printed[name] = time.time(), progress.state, progress.done
                count = f"{progress.done}/{progress.total} samples, " if progress.total else ""
                doing = f" ({progress.doing})" if progress.doing else ""
                tell(f"{name}: {count}{time_left(progress)}{doing}")


def _table(states: dict[str, Progress]) -> Table:
    grid = Table.grid(padding=(0, 2))
    for _ in range(4):
        grid.add_column(no_wrap=True)
    grid.add_column(style="dim", overflow="ellipsis", max_width=max(console(True).width - 65, 10))
    grid.columns[4].no_wrap = True
    names = list(states)
    if len(names) > _MOST_ROWS:
        names.sort(key=lambda name: (states[name].over, -(states[name].expected_end or 0)))
    for name in names[:_MOST_ROWS]:
        progress = states[name]
        bar = ProgressBar(progress.total or 1, progress.done, width=16)
        count = f"{progress.done}/{progress.total}" if progress.total else ""
        grid.add_row(name, bar, count, time_left(progress), progress.problem or progress.doing)
    if names[_MOST_ROWS:]:
        ended = sum(progress.over for progress in states.values())
        grid.add_row(f"and {len(names) - _MOST_ROWS} more", f"{ended} of {len(names)} ended")
    return grid
