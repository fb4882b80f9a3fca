"""A finding: what one target's samples say in answer to an experiment's question."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from pydantic import Field

from fiolab.model.record import Record, Value

Analysis = Literal["figure", "ratio", "knee", "fit"]

# How each analysis can come out. Advice is written for these.
OUTCOMES: dict[Analysis, tuple[str, ...]] = {
    "figure": ("found", "higher", "lower", "unclear"),
    "ratio": ("higher", "lower", "same", "unclear"),
    "knee": ("found", "rising", "same", "unclear"),
    "fit": ("found", "unclear"),
}
# In `where`, `of` and `against`: the least and the greatest value that a numeric parameter took.
EXTREMES = ("min", "max")


class Published(Record):
    figure: str
    source: str
    hardware: str

    def __str__(self) -> str:
        return f"{self.figure} Source: {self.source}. Hardware: {self.hardware}."


class Proof(Record):
    """A counter that must be higher for `of`, if the cause is the one claimed."""

    metric: str
    more_by: float = Field(gt=0)
    otherwise: str


class FindingSpec(Record):
    """A finding as an experiment's file declares it. docs/findings.md explains each key.

    Any dimension that varies, and that no key here names, gives a case for each of its values.
    """

    title: str
    analysis: Analysis
    metric: str
    where: dict[str, list[Value]] = {}
    # The axis of a knee or a fit; in a ratio, the axis along which the gap may close.
    x: str | None = None
    of: dict[str, list[Value]] = {}
    against: dict[str, Value] = {}
    # Parameters of which a ratio takes whichever value does best.
    best: list[str] = []
    show: Literal["times", "share", "difference", "overhead"] = "times"
    proof: Proof | None = None
    # What a figure is judged higher or lower than, in the metric's own unit.
    threshold: float | None = None
    # Metrics and facts of the target to quote with the result.
    beside: list[str] = []
    # The sentence up to the result.
    says: str | None = None
    # By outcome. `{cases}` stands for the cases that came out so.
    advice: dict[str, str] = {}
    published: Published | None = None

    @property
    def on_totals(self) -> bool:
        named = [*self.where.get("direction", []), *self.of.get("direction", [])]
        return "total" in (*named, self.against.get("direction"))


@dataclass(frozen=True)
class Quantity:
    """A number behind a finding's text, with its 95% interval where there is one."""

    name: str
    case: Mapping[str, Value]
    outcome: str
    unit: str
    value: float
    low: float | None
    high: float | None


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
    metric: str | None = None
    quantities: tuple[Quantity, ...] = ()

    def as_json(self) -> dict[str, Any]:
        """The names of the fields are thus part of the released interface."""
        return asdict(self)
