"""Where a sample's work ran: each core's load, clock and interrupts, and fio's migrations."""

import re
from collections.abc import Collection, Sequence

from fiolab.collect import counters
from fiolab.collect.readings import Section

_STORAGE_IRQ = re.compile(r"mmc|sdhci|ufs|nvme|ahci|ata|scsi|mpt\d|megasas|xhci|dwc|virtio\d+-req")


def core_metrics(
    readings: Sequence[Section],
    seconds: float,
    members: Sequence[str],
    pinned: Collection[int] = (),
) -> dict[str, float]:
    before, after = readings[0], readings[-1]
    metrics: dict[str, float] = {}
    load: dict[int, float] = {}
    for name in before.prefixed("cpu"):
        if name[3:].isdigit() and (used := counters.cpu(before, after, name)) and seconds:
            load[int(name[3:])] = used.usr_s + used.sys_s
            for kind, spent in (
                ("usr", used.usr_s),
                ("sys", used.sys_s),
                ("iowait", used.iowait_s),
            ):
                # The counters also span fio's start, which is CPU work too.
                metrics[f"{name}_{kind}_percent"] = 100 * spent / max(used.total_s, 0.01)
    # The runner, on some other core, may be busier than a fio that mostly waits.
    metrics |= _residency(before, after, {c: s for c, s in load.items() if c in pinned} or load)
    for cpu, count in _interrupts(before, after, members).items():
        metrics[f"cpu{cpu}_interrupts"] = count
    moves: dict[str, int] = {}
    for tick in readings:
        for thread in tick.prefixed("thread."):
            moves[thread] = int(re.findall(r"\d+", tick.all(thread)[0])[-1])
    return metrics | ({"migrations": sum(moves.values())} if moves else {})


def _residency(before: Section, after: Section, load: dict[int, float]) -> dict[str, float]:
    """Each policy's share of time at each frequency; and the mean clock of the busiest core's."""
    metrics: dict[str, float] = {}
    clocks: dict[int, float] = {}
    for key in before.prefixed("khz."):
        first, last = (
            {int(khz): int(ticks) for khz, ticks in map(str.split, s.all(key))}
            for s in (before, after)
        )
        spent = {khz: last[khz] - first[khz] for khz in first.keys() & last.keys()}
        if total := sum(spent.values()):
            policy = int(key.removeprefix("khz."))
            clocks[policy] = sum(khz * ticks for khz, ticks in spent.items()) / total / 1000
            for khz in sorted(spent):
                metrics[f"cpu{policy}_at_{khz // 1000}mhz_percent"] = 100 * spent[khz] / total
    if clocks and load:
        # A policy is known by its first CPU, and its CPUs are numbered in a row.
        busiest = max(load, key=lambda cpu: load[cpu])
        metrics["cpu_mhz"] = clocks[max((p for p in clocks if p <= busiest), default=min(clocks))]
    return metrics


def _interrupts(before: Section, after: Section, members: Sequence[str]) -> dict[int, int]:
    """By CPU. The device's own where its name shows, else those of all storage controllers."""
    first, last = _table(before), _table(after)
    names = [
        name for path in members for name in re.findall(r"/(nvme\d+|mmc\d+|virtio\d+)(?=/)", path)
    ]
    own = re.compile("|".join(rf"\b{name}(?!\d)" for name in names) or "$^")
    lines = [irq for irq in last if own.search(irq)] or list(filter(_STORAGE_IRQ.search, last))
    counts: dict[int, int] = {}
    for irq in lines:
        for cpu, count in last[irq].items():
            counts[cpu] = counts.get(cpu, 0) + count - first.get(irq, {}).get(cpu, count)
    # Lines that never fired were not this device's.
    return counts if any(counts.values()) else {}


def _table(reading: Section) -> dict[str, dict[int, int]]:
    heading, *rows = reading.all("irq") or [""]
    cpus = [int(number) for number in re.findall(r"CPU(\d+)", heading)]
    table = {}
    for words in map(str.split, rows):
        counts = words[1 : len(cpus) + 1]
        if len(words) > len(cpus) + 1 and all(map(str.isdigit, counts)):
            name = " ".join([words[0], *words[len(cpus) + 1 :]])
            table[name] = dict(zip(cpus, map(int, counts), strict=True))
    return table
