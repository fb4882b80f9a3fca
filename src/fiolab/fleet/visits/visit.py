"""One step on one host: its variables, its connection and its run."""

import getpass
import os
import select
import socket
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from fiolab.fleet.ansible import Order
from fiolab.fleet.inventory import Mistake, check_numbers, host_entry, locate
from fiolab.fleet.remote import Execute, Remote
from fiolab.model.manifest import Manifest
from fiolab.model.plan import HostEntry, Progress
from fiolab.store.folder import HostFolder, RunFolder, id_on_host

Outcome = dict[str, Any]


@dataclass
class Visit:
    """One step on one host."""

    host: str
    variables: Mapping[str, Any]
    execute: Execute
    order: Order

    def entry(self, host: str) -> HostEntry:
        sources = self.variables["ansible_inventory_sources"]
        try:
            entry = host_entry(host, self.variables["hostvars"][host], self.order.targets)
            if entry.labels:
                check_numbers(entry, sources)
        except Mistake as mistake:
            raise locate(mistake, host, sources) from None
        entry.allow_erase, entry.erase_contents = self.order.allow_erase, self.order.erase_contents
        return entry

    def setting(self, host: str, name: str) -> str | None:
        """A variable that is not stored with the run, since it may hold a password."""
        value = self.variables["hostvars"][host].get(name)
        return None if value is None else str(value)

    @cached_property
    def run(self) -> RunFolder:
        return RunFolder(Path(self.order.run or self.variables["_fiolab_opened"]["run"]))

    def remote(self) -> Remote:
        """The host as the inventory has it now."""
        return Remote(self.execute, self.entry(self.host))

    def in_run(self, folder: HostFolder, manifest: Manifest, progress: Progress) -> Remote:
        """The host as the run knows it."""
        entry = folder.read_entry().with_consent_of(self.entry(self.host))
        about = f"run {self.run.path} of {_user()}@{socket.gethostname()}, as host {self.host}"
        return Remote(self.execute, entry, id_on_host(manifest.id, self.host), about, progress.uid)

    @property
    def has_own_fork(self) -> bool:
        """Whether every host still in the play has one, so that waiting here starves none."""
        return bool(len(self.variables["ansible_play_batch"]) <= self.variables["ansible_forks"])

    def abandoned(self) -> bool:
        """Whether the `fiolab` command that started Ansible has been killed."""
        lifeline = self.order.lifeline
        return lifeline is not None and bool(select.select([lifeline], [], [], 0)[0])


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return str(os.getuid())
