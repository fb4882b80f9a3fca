"""Finds experiments, suites and profiles, by name or by path."""

import re
from pathlib import Path

from fiolab import assets
from fiolab.errors import FiolabError, suggest

KINDS = {
    "experiment": assets.JOBFILES,
    "suite": assets.JOBFILES / "suites",
    "profile": assets.JOBFILES / "profiles",
}
_SUFFIXES = (".yml", ".yaml", ".fio")


def shipped(kind: str) -> list[Path]:
    return sorted(KINDS[kind].glob("*.yml"), key=lambda path: path.stem)


def titles(kind: str) -> dict[str, str]:
    """By name. Each shipped file has its title on one plain line, so no YAML need be parsed."""
    return {
        path.stem: re.findall(r"^title: (.*)$", path.read_text(encoding="utf-8"), re.MULTILINE)[0]
        for path in shipped(kind)
    }


def find(what: str, base: Path = Path()) -> Path:
    """A shipped name, or a file relative to `base`."""
    names = {path.stem: path for kind in KINDS for path in shipped(kind)}
    if what in names:
        return names[what]
    path = base / Path(what).expanduser()
    if path.suffix.lower() in _SUFFIXES and path.is_file():
        return path
    if path.is_file():
        hint = "Rename it to say which it is."
        if path.suffix == ".j2":
            hint = "Name the experiment's .yml file, whose `template` this is."
        elif path.suffix == ".ini":
            hint = "Give an inventory with -i; end a job file's name in .fio."
        raise FiolabError(f"{path} is not a .yml or .fio file. {hint}")
    if path.exists():
        raise FiolabError(f"{path} is no experiment. To measure there, write --target {what}.")
    if re.fullmatch(r"\w+=.*", what):
        raise FiolabError(f"'{what}' is no experiment. For a parameter, write --set {what}.")
    near = [
        str(Path(what).with_name(file.name)) if Path(what).name else file.name
        for suffix in _SUFFIXES
        for file in path.parent.glob(f"*{suffix}")
    ]
    if path.suffix.lower() in _SUFFIXES or "/" in what:
        raise FiolabError(f"{path} does not exist. {suggest(what, near) if near else ''}".strip())
    hint = suggest(what, [*names, *near])
    if not hint.startswith("Did"):
        hint = "`fiolab list` names them."
    raise FiolabError(f"There is no experiment, suite or profile '{what}'. {hint}")
