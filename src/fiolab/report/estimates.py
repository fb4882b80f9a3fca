"""The one figure that stands for a measurement's repeats. Percentiles are never averaged."""

from statistics import median_high

from fiolab.analysis.intervals import Interval, mean_interval
from fiolab.analysis.measurements import Measurement, measurements
from fiolab.model import metrics
from fiolab.model.metrics import PERCENTILES, Metric
from fiolab.model.result import CEILINGS_NS, Histogram
from fiolab.model.run import Run

# Each metric that is a percentile: of which latency, and which.
RANKS = {name: ("clat", p) for name, p in PERCENTILES.items()} | {"sync_p99_ns": ("sync", 99.0)}


class Estimates:
    def __init__(self, measurement: Measurement) -> None:
        self.measurement = measurement
        self.histograms = {kind: _merged(measurement, kind) for kind in ("clat", "sync")}

    def of(self, metric: str) -> Interval | None:
        """The repeats' mean, but for a percentile or a maximum. The bounds are of the repeats."""
        if not (values := self.measurement.values(metric)):
            return None
        interval = mean_interval(values)
        if interval.low is None or interval.high is None:
            return interval
        if metric in RANKS:
            kind, percent = RANKS[metric]
            merged = self.histograms[kind]
            # Without bins, the middle repeat's is at least a percentile that fio saw.
            value = merged.percentile(percent) if merged else median_high(values)
        elif metric == "clat_max_ns":
            value = max(values)
        else:
            return interval
        return Interval(value, min(interval.low, value), max(interval.high, value), interval.count)


def _merged(measurement: Measurement, kind: str) -> Histogram | None:
    parts: list[Histogram] = [getattr(row.result, kind).histogram for row in measurement.rows]
    if not all(part and len(part.ns) for part in parts):
        return None
    return Histogram.merge(parts) if len(parts) > 1 else parts[0]


def metric_of(name: str) -> Metric:
    return metrics.metric(name) or Metric(name, "")


def format_figure(name: str, value: float) -> str:
    text = metric_of(name).format(value)
    return f"at least {text}" if name in RANKS and value in CEILINGS_NS else text


def headline_results(run: Run) -> list[dict[str, object]]:
    """For each measurement, its experiment's headline metrics with their 95% intervals."""
    experiments = run.manifest.experiments
    return [
        {
            "host": each.host,
            "target": each.target,
            "experiment": each.workload.point.experiment,
            "params": dict(each.params),
            "job": each.workload.job,
            "direction": each.workload.direction,
            "samples": len(each.rows),
            "flags": list(each.flags),
            "metrics": {
                name: {"value": found.mean, "low": found.low, "high": found.high}
                for name in experiments[each.workload.point.experiment].headline
                if (found := estimates.of(name))
            },
        }
        for each in measurements(run.rows)
        for estimates in [Estimates(each)]
    ]
