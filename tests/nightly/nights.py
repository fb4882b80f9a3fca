"""Nights without hosts. Only the measuring is replaced: by runs imported at chosen speeds."""

import json

from fiolab.cli.main import run
from fiolab.engine import session
from fiolab.nightly import remeasure
from fiolab.nightly.results import ResultsFolder
from fiolab.store.folder import RunFolder
from tests.analysis.imported_runs import import_run

NOTIFY = 'cat > told.md; env | grep "^FIOLAB_" > told.env'


class Lab:
    def __init__(self, folder, monkeypatch):
        self.folder, self.file = folder, folder / "lab.yml"
        self.results = ResultsFolder(folder / "results")
        # What each run was asked to do, and the speeds that the next runs will find.
        self.manifests, self._speeds = [], []
        monkeypatch.setattr(session, "start", self._begin)
        monkeypatch.setattr(remeasure, "stranded", lambda folder: [])
        self.configure()

    def configure(self, **keys):
        self.file.write_text(json.dumps({"run": "sweep", "notify": NOTIFY, **keys}, indent=1))

    def night(self, *speeds, code):
        """`speeds` has each host's IOPS: in the run, and in a second one if that is expected."""
        self._speeds = list(speeds)
        assert run(["nightly", str(self.file)]) == code
        assert not self._speeds
        return self.results.read()[0][-1]

    def learn(self):
        for n in range(6):
            self.night({"a": 1000 + n % 3 * 5, "b": 2000 - n % 2 * 10}, code=3 if n < 5 else 0)

    def told(self):
        lines = (self.folder / "told.env").read_text().splitlines()
        return dict(line.split("=", 1) for line in lines)

    def _begin(self, out, manifest, fleet, listener, deadline):
        self.manifests.append(manifest)
        folder = RunFolder(import_run(out, 0, self._speeds.pop(0), manifest.labels))
        own = manifest.model_dump(include={"id", "created", "remeasures"})
        folder.write_manifest(folder.read_manifest().model_copy(update=own))
        return folder
