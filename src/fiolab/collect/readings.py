"""Parses what the collectors print: `[section]` lines, then `key=value` lines."""

from collections.abc import Iterator


class Section:
    """A key may repeat. Anything absent or garbled is None, never zero."""

    __slots__ = ("name", "values")

    def __init__(self, name: str) -> None:
        self.name = name
        self.values: dict[str, list[str]] = {}

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def all(self, key: str) -> list[str]:
        return self.values.get(key, [])

    def text(self, key: str) -> str | None:
        return next(filter(None, (value.strip() for value in self.all(key))), None)

    def number(self, key: str) -> int | None:
        numbers = self.numbers(key)
        return numbers[0] if numbers else None

    def numbers(self, key: str) -> list[int]:
        try:
            return list(map(int, (self.text(key) or "").split()))
        except ValueError:
            return []

    def prefixed(self, prefix: str) -> Iterator[str]:
        return (key for key in self.values if key.startswith(prefix))


class Readings:
    def __init__(self, data: bytes) -> None:
        self.sections = [Section("")]
        for line in data.decode(errors="replace").split("\n"):
            if line.startswith("["):
                self.sections.append(Section(line[1:-1]))
            elif line:
                key, _, value = line.partition("=")
                self.sections[-1].values.setdefault(key, []).append(value)

    def __getitem__(self, name: str) -> Section:
        """The first section of that name, or an empty one."""
        return next((s for s in self.sections if s.name == name), None) or Section(name)

    def named(self, word: str) -> list[Section]:
        return [section for section in self.sections if section.name.partition(" ")[0] == word]
