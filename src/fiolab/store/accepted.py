"""The regressions that a user has accepted as the new normal, kept beside the runs."""

import json
from pathlib import Path

from pydantic import AwareDatetime, ValidationError

from fiolab.errors import FiolabError
from fiolab.model.record import Record
from fiolab.store.files import write_whole

FILE = "accepted.json"
_FORMAT = 1


class Accepted(Record):
    """Covers every point and metric of one experiment on one target."""

    host: str
    target: str
    experiment: str
    # The times of the run in which the change began, and of the newest when it was accepted.
    since: AwareDatetime
    until: AwareDatetime
    reason: str = ""


class _File(Record):
    format: int = _FORMAT
    accepted: list[Accepted] = []


def read_accepted(results: Path) -> list[Accepted]:
    path = results / FILE
    try:
        # Given bytes, json copes with the BOM or UTF-16 of an editor.
        content = json.loads(path.read_bytes())
        version = content.get("format") if isinstance(content, dict) else None
        if isinstance(version, int) and version > _FORMAT:
            raise FiolabError(f"{path} was made by a newer fiolab. Upgrade to open it.")
        return _File.model_validate(content).accepted
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise FiolabError(f"{path} cannot be read: {error.strerror}.") from None
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc'])) or 'top level'}: {first['msg']}"
    except (ValueError, RecursionError) as error:
        cause = str(error)
    raise FiolabError(f"{path} is damaged ({cause}). Fix it, or delete it and accept again.")


def add_accepted(results: Path, entries: list[Accepted]) -> Path:
    path = results / FILE
    content = _File(accepted=read_accepted(results) + entries)
    try:
        write_whole(path, content.model_dump_json(indent=1) + "\n")
    except OSError as error:
        raise FiolabError(
            f"{path} cannot be written: {error.strerror}. Nothing was accepted."
        ) from None
    return path
