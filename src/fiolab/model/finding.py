"""A finding: what one target's samples say in answer to an experiment's question."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    run: str
    host: str
    target: str
    experiment: str
    title: str
    # One or two sentences, with the interval and the advice that follows.
    text: str
    # False where the samples show no clear effect, or cannot decide.
    clear: bool
    # The study's figure, with its credit and hardware.
    published: str | None = None
    flags: tuple[str, ...] = ()
