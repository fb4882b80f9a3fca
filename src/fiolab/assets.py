"""Finds the asset folders, in a checkout or in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parents[1]

COLLECTORS = _ROOT / "collectors"
JOBFILES = _ROOT / "jobfiles"
PLAYBOOKS = _ROOT / "playbooks"
REPORTS = _ROOT / "reports"
TEMPLATES = _ROOT / "templates"
