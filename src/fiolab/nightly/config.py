"""The file that `fiolab nightly` is given. docs/nightly.md is its reference."""

import os
import re
import shlex
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from fiolab import units
from fiolab.analysis.trend.detector import LEAST_HISTORY
from fiolab.analysis.trend.replay import MIN_CHANGE
from fiolab.errors import FiolabError
from fiolab.model.experiment import Scale
from fiolab.model.manifest import Manifest
from fiolab.model.profile import Profile
from fiolab.model.record import Record
from fiolab.plan.points import check_size
from fiolab.spec import catalog
from fiolab.spec.choose import choose
from fiolab.spec.document import Document
from fiolab.spec.limits import read_profile
from fiolab.spec.profiles import is_profile
from fiolab.spec.request import new_manifest
from fiolab.utf8 import require_utf8


def _duration(given: Any) -> float:
    """A bare number is refused: `4` is as likely to mean hours as seconds."""
    parts = re.split(r"(?<=[a-zA-Z])\s*(?=\d)", str(given))
    try:
        if re.search("[a-zA-Z]", parts[-1]) and (total := sum(map(units.parse_seconds, parts))):
            return total
    except units.TooLarge:
        raise
    except ValueError:
        pass
    raise ValueError(f"'{given}' is not a time budget. Write it like 4h, 90m or 1h 30m.")


def _text(given: str) -> str:
    # YAML's words for "nothing" would otherwise name a folder or a command.
    if given.strip() in ("", "~", "null") or "\0" in given:
        raise ValueError(f"{given!r} is no value. Give one, or remove the line.")
    return given


def _words(given: Any) -> Any:
    """One line of options is split as a shell would."""
    try:
        return shlex.split(given) if isinstance(given, str) else given
    except ValueError:
        raise ValueError("a quote is left open in ansible_options. Close it.") from None


def _enough(nights: int) -> int:
    if nights <= LEAST_HISTORY:
        raise ValueError(
            f"a trend needs more than {LEAST_HISTORY} nights. Raise keep_nights, or remove it "
            "to keep every night."
        )
    return nights


Text = Annotated[str, AfterValidator(_text)]


class Config(Record):
    run: list[Text] = Field(min_length=1)
    results: Text = "results"
    inventory: list[Text] = []
    limit: Text | None = None
    targets: list[Text] = []
    ansible_options: Annotated[list[Text], BeforeValidator(_words)] = []
    scale: Scale = "standard"
    set: dict[str, list[str]] = {}
    repeats: int | None = Field(None, ge=1)
    labels: dict[str, Text] = {}
    max_written: Annotated[int, BeforeValidator(lambda x: units.parse_size(str(x)))] | None = None
    time_budget: Annotated[float, BeforeValidator(_duration)] | None = None
    min_change: Annotated[float, BeforeValidator(lambda x: units.parse_percent(str(x)))] = (
        MIN_CHANGE
    )
    keep_nights: Annotated[int, AfterValidator(_enough)] | None = None
    before: Text | None = None
    notify: Text | None = None


def read_config(document: Document) -> Config:
    if "become" in document.data:
        raise document.error(("become",), "write this as `ansible_options: [--become]`.")
    return document.read_as(Config)


def path_in(document: Document, text: str) -> Path:
    try:
        return document.path.parent / Path(text).expanduser()
    except RuntimeError:
        raise document.error((), f"{text} names a user who does not exist. Fix it.") from None


def title_of(document: Document) -> str:
    return os.fsencode(document.path.stem).decode(errors="replace")


def origin_of(document: Document, results: Path) -> str:
    """Tells files that share a results folder apart, and holds when both are moved together."""
    path = os.path.relpath(document.path.parent.resolve() / document.path.name, results.resolve())
    return os.fsencode(path).decode(errors="replace")


def salvage(document: Document) -> Config | None:
    """Of a faulty file, enough to tell of the fault, if it has had nights before."""
    # Some other file, named by mistake, must not overwrite the last night's summaries.
    ours = [key for key in document.data if get_close_matches(key, Config.model_fields)]
    if 2 * len(ours) < len(document.data):
        return None
    kept = {k: v for k in ("results", "notify") if isinstance(v := document.data.get(k), str)}
    try:
        config = Config.model_validate({"run": ["nothing"], **kept})
    except ValueError:
        return None
    return config if (path_in(document, config.results) / "nights").is_dir() else None


def manifest_of(config: Config, document: Document) -> Manifest:
    """One run holds the whole night, so that each night is one point of the history."""
    require_utf8(os.path.realpath(path_in(document, config.results)), "The results folder")
    base, profiles = document.path.parent, {}
    for index, name in enumerate(config.run):
        try:
            path = catalog.find(name, base)
        except FiolabError as error:
            raise document.error(("run", index), str(error)) from None
        if path.suffix.lower() != ".fio" and is_profile(Document(path)):
            profiles[name] = read_profile(path)
    # Where two entries share a point the first counts, and a profile's has the repeats it needs.
    what = list(dict.fromkeys([*profiles, *config.run]))
    try:
        manifest = new_manifest(what[:1], config.scale, None, config.repeats, base)
        manifest.chosen = choose(what, config.scale, config.set, config.repeats, base)
        check_size(manifest.chosen, len(config.targets))
    except FiolabError as error:
        raise document.error(("set" if config.set else "run",), str(error)) from None
    if len(profiles) > 1:
        manifest.profile = _joined(list(profiles.values()))
    manifest.name, manifest.labels, manifest.limit = title_of(document), config.labels, config.limit
    manifest.max_written_bytes = config.max_written or manifest.max_written_bytes
    return manifest


def _joined(profiles: list[Profile]) -> Profile:
    """All of their limits. Those of one name replace each other, so each takes its profile's."""
    names = [profile.name for profile in profiles]
    if len(set(names)) < len(names):
        raise FiolabError(f"Two of the profiles {', '.join(names)} share a name. Rename one.")
    return Profile(
        name="+".join(names),
        title="; ".join(profile.title for profile in profiles),
        version="+".join(profile.version for profile in profiles),
        source=" ".join(profile.source for profile in profiles).strip(),
        max_repeats=min(profile.max_repeats for profile in profiles),
        limits=[
            limit.model_copy(update={"name": f"{profile.name}: {limit.name}"})
            for profile in profiles
            for limit in profile.limits
        ],
    )
