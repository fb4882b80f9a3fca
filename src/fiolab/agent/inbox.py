"""Checks each sample that arrives from a host, and stores it in the run folder."""

import re
from dataclasses import dataclass, field

from fiolab.collect.readings import Readings
from fiolab.model.plan import HostEntry, Plan, point_of
from fiolab.store.folder import HostFolder

_SAMPLE = re.compile(r"\d+-\d+")


@dataclass
class Inbox:
    folder: HostFolder
    plan: Plan
    entry: HostEntry
    # The run's id on this host.
    run_id: str
    # True for a run in format 1, whose samples do not say where they come from.
    unlabelled: bool = False
    # The samples that were left on the host, each with the reason.
    left: dict[str, str] = field(default_factory=dict)
    # Stored, but not yet acknowledged.
    stored: list[str] = field(default_factory=list)
    # Stored, but not yet shown as progress.
    fresh: list[str] = field(default_factory=list)

    def expects(self, sample: str) -> bool:
        return bool(_SAMPLE.fullmatch(sample)) and point_of(sample) < len(self.plan.points)

    def accept(self, sample: str, files: dict[str, bytes]) -> None:
        whole = _whole(files)
        if whole and (objection := self._foreign(sample, files)):
            self.left[sample] = objection
        else:
            self.folder.add_sample(sample, files, whole)
            self.stored.append(sample)
            self.fresh.append(sample)

    def on_disk(self) -> set[str]:
        """Flushes the folder, and gives the samples that the host may now delete."""
        self.folder.flush()
        return (self.folder.collected() | self.folder.incomplete_samples()) - self.left.keys()

    def set_aside_damaged(self) -> None:
        """Sets aside what a power cut here has left short, so that it is fetched again."""
        for sample in self.folder.collected():
            if not _whole(self.folder.read_sample(sample, ("readings.txt", "fio.json"))):
                self.folder.mark_incomplete(sample)

    def _foreign(self, sample: str, files: dict[str, bytes]) -> str | None:
        said = Readings(files["readings.txt"])["origin"]
        if self.unlabelled and not said.values:
            return None
        own = {
            "run": self.run_id,
            "host": " ".join(self.entry.name.split()),
            "target": self.entry.targets[self.plan.points[point_of(sample)].target].path.strip(),
            "sample": sample,
        }
        for key, value in own.items():
            if said.text(key) != value:
                return f"its {key} is {said.text(key) or 'not stated'}, and should be {value}"
        return None


def _whole(files: dict[str, bytes]) -> bool:
    """False for a sample that a full disk or a power cut left short; it is measured again."""
    readings = Readings(files.get("readings.txt", b""))
    if readings["end"].number("exit") == 0:
        return files.get("fio.json", b"").rstrip().endswith(b"\n}")
    return readings.ended
