"""Deletes old nights, and nothing that `fiolab nightly` did not make."""

import shutil
from collections.abc import Sequence

from fiolab.analysis.trend.detector import LEAST_HISTORY
from fiolab.analysis.trend.result import Change, Trend
from fiolab.model.nightly import NightRecord
from fiolab.nightly.results import ResultsFolder
from fiolab.report.site import Site


def expired(
    nights: Sequence[NightRecord], keep: int, trend: Trend, standing: Sequence[Change]
) -> list[NightRecord]:
    """Those before the last `keep` that measured anything, so that an outage costs no history.

    A standing regression keeps as many from before it began. Its normal is made of them, and
    without them the alarm would end unanswered. A series that those nights measured only now
    and then keeps enough runs to be judged.
    """
    began = [change.since.time for change in standing]
    counted = [n for n in nights if n.measured and (not began or n.started < min(began))]
    if len(counted) < keep:
        return []
    first = counted[-keep].started
    live = (series for series in trend.series if trend.nights[series.nights[-1]].time >= first)
    needed = [trend.nights[series.nights[-LEAST_HISTORY - 1 :][0]].time for series in live]
    oldest = min([first, *needed])
    return [night for night in nights if night.started < oldest]


def delete(results: ResultsFolder, night: NightRecord) -> bool:
    """The record goes last, so that the next night finishes a deletion that was cut short."""
    runs = results.runs(night)
    if any(run.has_controller() for run in runs):
        return False
    # Half a run would count as a damaged one, so the runs first leave the history whole.
    doomed = results.nights / f".{night.name}.deleted"
    doomed.mkdir(exist_ok=True)
    for run in runs:
        run.path.rename(doomed / run.path.name)
    shutil.rmtree(doomed)
    Site(results.site).remove(night)
    results.file(night.name).unlink()
    return True
