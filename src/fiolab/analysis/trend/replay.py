"""Replays a history of runs and says what has changed."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

import numpy as np

from fiolab.analysis.metric_selection import goodness
from fiolab.analysis.trend import alerts
from fiolab.analysis.trend.changepoint import GRADUALLY
from fiolab.analysis.trend.departure import Departure
from fiolab.analysis.trend.detector import LEAST_HISTORY, Watch
from fiolab.analysis.trend.result import Change, Series, Trend
from fiolab.analysis.trend.run_summary import RunSummary
from fiolab.analysis.trend.table import Table
from fiolab.store.accepted import Accepted

MIN_CHANGE = 0.03
# An improvement is reported for this many runs.
_NEWS = 30


def find_trend(
    runs: Iterable[RunSummary], accepted: Sequence[Accepted] = (), min_change: float = MIN_CHANGE
) -> Trend:
    """`runs` may come in any order, and includes those that measure suspects again."""
    table = Table(runs)
    nights, series = table.nights, table.series
    signs = np.array([goodness(each.metric) for each in series])
    _, kinds = np.unique([each.metric for each in series], return_inverse=True)
    # A fall by some share is a longer step in logarithms than a rise by the same.
    fall, rise = -math.log1p(-min_change), math.log1p(min_change)
    watch = Watch(kinds, [(fall, rise) if sign > 0 else (rise, fall) for sign in signs])
    due = _due(accepted, nights, series)
    for night in range(len(nights)):
        rows, values, again = table.night(night)
        if len(rows):
            watch.observe(night, rows, np.log(values) * signs[rows], np.log(again) * signs[rows])
        for row, since in due.get(night, []):
            watch.accept(row, night, since)

    for departure in watch.departures:
        series[departure.row].changes.append(_change(departure, series[departure.row], nights))
    current = [each for each in series if each.nights[-1] == len(nights) - 1]
    young = [each for each in current if len(each.nights) <= LEAST_HISTORY]
    standing = [c for each in series for c in each.changes if c.worse and c.state == "standing"]
    regressions = [change for change in standing if change.series.nights[-1] == len(nights) - 1]
    news = set(nights[-_NEWS:])
    lasting = ([c for c in each.changes if c.state != "recovered"] for each in current)
    improvements = [c[-1] for c in lasting if c and not c[-1].worse and c[-1].noticed in news]
    return Trend(
        nights=nights,
        series=series,
        judged=len(current) - len(young),
        young=young,
        regressions=regressions,
        unmeasured=[change for change in standing if change.series.nights[-1] < len(nights) - 1],
        improvements=improvements,
        alerts=alerts.group(regressions, nights) + alerts.group(improvements, nights),
    )


def _due(
    accepted: Sequence[Accepted], nights: list[RunSummary], series: list[Series]
) -> dict[int, list[tuple[int, int]]]:
    """By night, the rows accepted on it and when their change began.

    Times are used, not names, so that an entry outlives the run that it was made for.
    """
    times = [night.time for night in nights]
    rows: dict[tuple[str, str, str], list[int]] = {}
    for row, each in enumerate(series):
        rows.setdefault((each.host, each.target, each.workload.experiment), []).append(row)
    due: dict[int, list[tuple[int, int]]] = {}
    for entry in accepted:
        due.setdefault(bisect_right(times, entry.until) - 1, []).extend(
            (row, bisect_left(times, entry.since))
            for row in rows.get((entry.host, entry.target, entry.experiment), [])
        )
    return due


def _change(departure: Departure, series: Series, nights: list[RunSummary]) -> Change:
    sign = goodness(series.metric)
    return Change(
        series=series,
        worse=departure.sign < 0,
        kind="drift" if departure.drift else "step",
        state=departure.state,
        since=nights[departure.since],
        noticed=nights[departure.noticed],
        ended=None if departure.ended is None else nights[departure.ended],
        before=math.exp(departure.before * sign),
        after=math.exp(departure.after * sign),
        confirmed=departure.confirmed,
        causes=alerts.causes(series, departure, nights),
        onsets=departure.plausible,
        onset=GRADUALLY if departure.drift else departure.since,
    )
