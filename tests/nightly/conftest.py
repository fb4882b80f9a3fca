import os
import shutil

import pytest

from tests.nightly.nights import Lab


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    """The command adds to these."""
    monkeypatch.setenv("PATH", os.environ["PATH"])


@pytest.fixture
def lab(tmp_path, monkeypatch):
    return Lab(tmp_path, monkeypatch)


@pytest.fixture(scope="session")
def _history(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        lab = Lab(tmp_path_factory.mktemp("history"), monkeypatch)
        lab.learn()
    return lab.results.path


@pytest.fixture
def steady(lab, _history):
    """A lab with six steady nights, of which the last passed."""
    shutil.copytree(_history, lab.results.path)
    return lab
