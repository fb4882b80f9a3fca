"""The record of the released interface: a line for each promise, as `subject: fact`.

At a release, `python -m tests.released.record` adds what is new. It never removes a line.
"""

import re
import sys
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.released import inputs, outputs

RECORD = Path(__file__).with_name("interface.txt")
HEADER = """\
# What released versions of fiolab promise. `python -m tests.released.record` adds to it.
# In a path, [] is any item of a list and * is any key that the user chooses.
# A subject with several types or values was seen with each of them.
"""
ADVICE = (
    "Programs rely on these: keep the old form working beside the new one. A changed definition "
    f"restarts users' trend history; if you mean that, replace its digest in {RECORD.name} by hand."
)


def read(path=RECORD):
    return {line for line in path.read_text().splitlines() if line and not line.startswith("#")}


def describe():
    with TemporaryDirectory() as folder:
        return {*inputs.describe(), *outputs.describe(Path(folder))}


def by_subject(lines):
    facts = {}
    for line in sorted(lines):
        subject, _, fact = line.partition(": ")
        facts.setdefault(subject, []).append(fact)
    return facts


def broken(promised, current):
    """A sentence for each subject that is gone or changed."""
    now, found = by_subject(current), []
    for subject, facts in by_subject(promised - current).items():
        if subject not in now:
            found.append(f"{subject} is gone.")
        elif lost := [_lost(fact, now[subject]) for fact in facts if _lost(fact, now[subject])]:
            found.append(f"{subject} has changed: {' '.join(lost)}")
    return found


def _lost(fact, facts):
    """Two kinds of fact hold a list, and allow for more than the very same one."""
    kind, old = _listed(fact)
    new = next((names for own, names in map(_listed, facts) if kind and own == kind), None)
    if new is None:
        return f"'{fact}' no longer holds; now '{', '.join(facts)}'."
    if kind == "requires only":
        added = [name for name in new if name not in old]
        return added and f"it now requires {', '.join(added)}."
    # A column that is gone has a line of its own.
    kept = [name for name in old if name in new]
    moved = [f"{b} now comes before {a}." for a, b in pairwise(kept) if new.index(b) < new.index(a)]
    return " ".join(moved)


def _listed(fact):
    match = re.fullmatch(r"(requires only|in the order) \[(.*)\]", fact)
    return (match[1], match[2].split()) if match else (None, None)


def add(current, path=RECORD):
    """Gives the number of new lines."""
    promised = read(path)
    if faults := broken(promised, current):
        sys.exit("\n".join([*faults, f"Nothing was added. {ADVICE}"]))
    lines = sorted(promised | current, key=lambda line: line.partition(": "))
    path.write_text(HEADER + "".join(f"{line}\n" for line in lines))
    return len(current - promised)


if __name__ == "__main__":
    print(f"Added {add(describe())} lines to {RECORD.name}.")
