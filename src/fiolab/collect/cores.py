"""Where a sample's work ran: each core's load, clock and interrupts, and fio's migrations."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from fiolab.analysis.validity import Evidence
from fiolab.collect import counters
from fiolab.collect.readings import Parsed, Section
from fiolab.units import cpu_list

_USB_IRQ = r"[xeou]hci|dwc\d|dwc_otg|usb"
# By a mark in a disk's place in sysfs, the names of the interrupts of its kind of controller.
_IRQS = {
    "/mmc": r"mmc|sdhci|dw-mci",
    "ufs": r"ufs",
    "/nvme": r"nvme",
    "/ata": r"ahci|\b[sp]?ata",
    "/host": r"scsi|mpt\d|megasas|virtio\d+-req",
}


def parse(readings: Sequence[Section], evidence: Evidence) -> Parsed:
    pinned = cpu_list((evidence.results[0].options or {}).get("cpus_allowed", ""))
    disks, policies = evidence.target.members, evidence.host.policy_of
    return core_metrics(readings, evidence.seconds, disks, policies, pinned), []


def core_metrics(
    readings: Sequence[Section],
    seconds: float,
    members: Sequence[str],
    policy_of: Mapping[int, int],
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
    busiest = max([cpu for cpu in load if cpu in pinned] or load, key=load.__getitem__, default=-1)
    metrics |= _residency(before, after, policy_of.get(busiest))
    for cpu, count in _interrupts(before, after, members).items():
        metrics[f"cpu{cpu}_interrupts"] = count
    moves: dict[str, int] = {}
    for tick in readings:
        for thread in tick.prefixed("thread."):
            moves[thread] = int(re.findall(r"\d+", tick.all(thread)[0])[-1])
    return metrics | ({"migrations": sum(moves.values())} if moves else {})


def _residency(before: Section, after: Section, busiest: int | None) -> dict[str, float]:
    """Each policy's share of time at each frequency; and the mean clock of the `busiest`."""
    metrics: dict[str, float] = {}
    for key in before.prefixed("khz."):
        first, last = (
            {int(khz): int(ticks) for khz, ticks in map(str.split, s.all(key))}
            for s in (before, after)
        )
        spent = {khz: last[khz] - first[khz] for khz in first.keys() & last.keys()}
        if total := sum(spent.values()):
            policy = int(key.removeprefix("khz."))
            if policy == busiest:
                metrics["cpu_mhz"] = sum(khz * ticks for khz, ticks in spent.items()) / total / 1000
            for khz in sorted(spent):
                metrics[f"cpu{policy}_at_{khz // 1000}mhz_percent"] = 100 * spent[khz] / total
    return metrics


def _interrupts(before: Section, after: Section, members: Sequence[str]) -> dict[int, int]:
    """By CPU."""
    first, last = _table(before), _table(after)
    lines = {irq for disk in members or [""] for irq in _lines_of(disk, last)}
    counts: dict[int, int] = {}
    for irq in lines:
        for cpu, count in last[irq].items():
            counts[cpu] = counts.get(cpu, 0) + count - first.get(irq, {}).get(cpu, count)
    # Lines that never fired were not this device's.
    return counts if any(counts.values()) else {}


def _lines_of(disk: str, lines: Collection[str]) -> list[str]:
    """The disk's own where its name shows; else those of its kind, or of any kind but USB."""

    def matching(patterns: Iterable[str]) -> list[str]:
        return [irq for pattern in patterns for irq in lines if re.search(pattern, irq)]

    if "/usb" in disk:
        return matching([_USB_IRQ])
    names = re.findall(r"/(nvme\d+|mmc\d+|virtio\d+)(?=/)", disk)
    kinds = [pattern for mark, pattern in _IRQS.items() if mark in disk]
    return matching(rf"\b{name}(?!\d)" for name in names) or matching(kinds[:1] or _IRQS.values())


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
