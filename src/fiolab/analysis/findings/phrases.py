"""Small pieces of a finding's text."""

from collections.abc import Callable, Sequence

from fiolab import units
from fiolab.analysis.findings.levels import Estimate

Format = Callable[[float], str]

# Opens every interval until the text is whole; then only the first is named.
INTERVAL = "\0"


def with_interval(estimate: Estimate, form: Format) -> str:
    """Such as `1.2 GB/s (1.1 to 1.3 GB/s)`."""
    value, low, high = estimate
    if low is None:
        return form(value)
    if high is None:
        return f"{form(value)} ({INTERVAL}{form(low)} or more)"
    first, last = form(low), form(high)
    if first == last:
        return form(value)
    number, _, unit = first.partition(" ")
    shared = unit and unit == last.partition(" ")[2]
    return f"{form(value)} ({INTERVAL}{number if shared else first} to {last})"


def name_intervals(text: str) -> str:
    return text.replace(INTERVAL, "95% interval ", 1).replace(INTERVAL, "")


def times(ratio: float) -> str:
    return f"{ratio:.2f}×" if 0.095 <= ratio < 10 else f"{units.format_number(ratio)}×"


def percent(share: float) -> str:
    """Never rounds to all or nothing what is neither."""
    decimals = 1 if abs(share) < 0.01 or 0.99 < share < 1 else 0
    return f"{min(share, 0.999) if share < 1 else share:,.{decimals}%}".replace("-", "−")


def signed(form: Format) -> Format:
    return lambda value: f"{'−' if value < 0 else '+'}{form(abs(value))}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
