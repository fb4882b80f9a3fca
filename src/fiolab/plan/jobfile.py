"""A fio job file, parsed and confined to the working directory.

fio is given the text that `str()` writes, never the original, so it sees just what was checked.
"""

from dataclasses import dataclass, field

from fiolab.errors import FiolabError
from fiolab.model.workload import Workload
from fiolab.plan.fio_options import is_plain_name, objection

# fio reads a longer line in pieces, and would take the rest for another option.
_MAX_LINE = 4000


@dataclass
class JobSection:
    name: str
    options: dict[str, str] = field(default_factory=dict)

    def set(self, name: str, value: str) -> None:
        # Last in order too: of two names for one option, fio takes the later.
        self.options.pop(name, None)
        self.options[name] = value


@dataclass
class JobFile:
    sections: list[JobSection]

    def jobs(self) -> list[tuple[str, Workload]]:
        """Each job's name, and its options over those of the global sections above it."""
        shared: list[tuple[str, str]] = []
        jobs = []
        for section in self.sections:
            if section.name == "global":
                shared += section.options.items()
            else:
                whole = JobSection(section.name)
                for name, value in (*shared, *section.options.items()):
                    whole.set(name, value)
                jobs.append((whole.options.get("name", section.name), Workload(whole.options)))
        return jobs

    def with_defaults(self, defaults: dict[str, str]) -> "JobFile":
        first, *rest = self.sections
        if first.name != "global":
            return JobFile([JobSection("global", dict(defaults)), *self.sections])
        return JobFile([JobSection("global", defaults | first.options), *rest])

    def __str__(self) -> str:
        return "\n\n".join(
            "\n".join(
                [f"[{section.name}]"]
                + [f"{name}={value}" if value else name for name, value in section.options.items()]
            )
            for section in self.sections
        )


def parse(text: str, source: str, planned: bool = False) -> JobFile:
    """`source` names the file in errors. A `planned` job has options that users may not give."""
    sections: list[JobSection] = []
    for number, raw in enumerate(text.split("\n"), 1):
        if not (line := raw.partition(";")[0].partition("#")[0].strip()):
            continue
        if why := _add(line, sections, planned):
            # A template's line numbers do not survive rendering.
            place = f"{source}:{number}" if source.lower().endswith(".fio") else source
            end = "" if why.endswith("?") else "."
            raise FiolabError(f"{place}: `{line[:200]}` {why}{end}")
    return JobFile(sections)


def _add(line: str, sections: list[JobSection], planned: bool) -> str | None:
    if len(line.encode()) > _MAX_LINE or not line.replace("\t", " ").isprintable():
        return "is too long, or holds an invisible character. Type the line again"
    if line.startswith("["):
        if not line.endswith("]") or not is_plain_name(line[1:-1].strip()):
            return "is not a job's heading. Write a name of letters, digits and _.-+ in brackets"
        sections.append(JobSection(line[1:-1].strip()))
        return None
    if line.startswith("include "):
        return "reads a file from elsewhere. Paste its lines here instead"
    name, _, value = map(str.strip, line.partition("="))
    if not planned and (why := objection(name, value)):
        return why
    if not sections:
        return "stands outside any job. Put a line such as [global] above it"
    sections[-1].set(name, value)
    return None
