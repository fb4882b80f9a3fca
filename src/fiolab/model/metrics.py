"""Every metric by name. Exports, charts, findings and profiles all use these names."""

from dataclasses import dataclass
from typing import Literal

from fiolab import units


@dataclass(frozen=True)
class Metric:
    label: str
    unit: str
    better: Literal["higher", "lower"] | None = None

    def format(self, value: float) -> str:
        if self.unit == "B/s":
            return units.format_rate(value)
        if self.unit == "B":
            return units.format_size(value)
        if self.unit in ("ns", "s"):
            return units.format_latency(value * (1e9 if self.unit == "s" else 1))
        gap = "" if self.unit in ("", "%") else " "
        return f"{units.format_number(value)}{gap}{self.unit}"


PERCENTILES = {
    "clat_p50_ns": 50.0,
    "clat_p90_ns": 90.0,
    "clat_p99_ns": 99.0,
    "clat_p99_9_ns": 99.9,
    "clat_p99_99_ns": 99.99,
}

METRICS = {
    # From fio, for one job and direction.
    "iops": Metric("IOPS", "IOPS", "higher"),
    "bytes_per_s": Metric("Bandwidth", "B/s", "higher"),
    "io_bytes": Metric("Bytes moved", "B"),
    "io_count": Metric("I/Os", ""),
    "runtime_s": Metric("Run time", "s"),
    "lat_mean_ns": Metric("Mean total latency", "ns", "lower"),
    "clat_mean_ns": Metric("Mean latency", "ns", "lower"),
    **{name: Metric(f"p{p:g} latency", "ns", "lower") for name, p in PERCENTILES.items()},
    "clat_max_ns": Metric("Worst latency", "ns", "lower"),
    "sync_mean_ns": Metric("Mean sync latency", "ns", "lower"),
    "sync_p99_ns": Metric("p99 sync latency", "ns", "lower"),
    # CPU shares are of one core, so that fio's figures and the kernel's share a scale.
    "usr_percent": Metric("User CPU", "%"),
    "sys_percent": Metric("System CPU", "%"),
    "cpu_ns_per_io": Metric("CPU time per I/O", "ns", "lower"),
    "cpu_ns_per_byte": Metric("CPU time per byte", "ns", "lower"),
    # From the kernel's counters, for the whole sample.
    "iowait_percent": Metric("I/O wait", "%"),
    "device_read_bytes": Metric("Device bytes read", "B"),
    "device_write_bytes": Metric("Device bytes written", "B"),
    "device_reads": Metric("Device reads", ""),
    "device_writes": Metric("Device writes", ""),
    "device_read_size_bytes": Metric("Mean device read size", "B"),
    "device_depth": Metric("Requests in flight at the device", ""),
    "extents": Metric("Extents", "", "lower"),
}
