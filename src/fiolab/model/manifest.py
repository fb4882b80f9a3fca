"""What a run was asked to do. Written once, before any host is touched."""

from datetime import datetime

from fiolab.model.experiment import Experiment, Scale
from fiolab.model.record import Record

# 1: the first format.
FORMAT = 1


class Chosen(Record):
    """An experiment as one run does it: scale and `--set` applied, its templates in hand."""

    name: str
    # A digest of all that shapes the workload, other than the parameters' values.
    definition: str
    experiment: Experiment
    templates: dict[str, str] = {}


class ImportedFile(Record):
    # Relative to the run's `imported` folder.
    path: str
    # Where the file itself names no host.
    host: str


class Manifest(Record):
    format: int = FORMAT
    fiolab: str
    # Unique, and safe as a file name: hosts know the run by it.
    id: str
    name: str
    created: datetime
    # None for an imported run.
    scale: Scale | None = None
    labels: dict[str, str] = {}
    # A suite may choose one experiment more than once, with other values.
    chosen: list[Chosen] = []
    # From `--target`; they replace the inventory's.
    targets: list[str] = []
    parallel_targets: bool = False
    # Seconds, in place of the limit worked out for each sample.
    time_limit: float | None = None
    inventory: list[str] = []
    limit: str | None = None
    # The id of the run whose suspect points this one measures again.
    remeasures: str | None = None
    imported: list[ImportedFile] = []

    @property
    def experiments(self) -> dict[str, Experiment]:
        """By name, for titles, types and charts. Take parameter values from the samples."""
        return {chosen.name: chosen.experiment for chosen in self.chosen}
