"""Turns changes into news: what else changed at that moment, and which changes are one event."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fiolab.analysis.fact_diff import differences
from fiolab.analysis.trend.changepoint import GRADUALLY
from fiolab.analysis.trend.departure import Departure
from fiolab.analysis.trend.result import Alert, Cause, Change, Series
from fiolab.analysis.trend.run_summary import RunSummary, flag_names

# A small step is hard to date, so its cause is sought up to this many nights either way.
_NEAR = 3


def causes(series: Series, departure: Departure, nights: Sequence[RunSummary]) -> list[Cause]:
    """Of a fact that changed more than once, the change nearest to the departure's start."""
    start, noticed = np.searchsorted(series.nights, [departure.since, departure.noticed]).tolist()
    if departure.drift:
        moments = list(range(start, noticed + 1))
    else:
        near = range(max(start - _NEAR, 1), min(start + _NEAR, noticed) + 1)
        moments = [n for n in near if series.nights[n] in departure.plausible]

    def known(moment: int) -> dict[str, str]:
        facts = nights[series.nights[moment]].facts[series.host, series.target]
        return {**facts, "Flags": ", ".join(flag_names(int(series.flags[moment]))) or "none"}

    found: dict[str, Cause] = {}
    for moment in sorted(moments, key=lambda moment: abs(moment - start)):
        for fact, before, after in differences(known(moment - 1), known(moment)):
            found.setdefault(fact, Cause(fact, before, after, nights[series.nights[moment]].name))
    return list(found.values())


def group(changes: list[Change], nights: Sequence[RunSummary]) -> list[Alert]:
    """The commonest start gathers every change that may have begun then; and so on."""
    alerts = []
    while changes:
        onset = Counter(change.onset for change in changes).most_common(1)[0][0]
        together = [change for change in changes if onset in change.onsets]
        changes = [change for change in changes if onset not in change.onsets]
        together.sort(key=lambda change: -abs(np.log(change.after / change.before)))
        if onset == GRADUALLY:
            starts = sorted((c.since for c in together if c.kind == "drift"), key=lambda n: n.time)
            alerts.append(Alert(together[0].worse, "drift", starts[len(starts) // 2], together))
        else:
            alerts.append(Alert(together[0].worse, "step", nights[onset], together))
    return sorted(alerts, key=lambda alert: alert.since.time, reverse=True)
