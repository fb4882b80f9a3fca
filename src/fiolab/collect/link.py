"""The link that a disk is attached by, and whether it holds the disk back."""

import re
from collections.abc import Iterator

from fiolab.collect.health import smartctl_reports
from fiolab.collect.readings import Section
from fiolab.model.facts import TargetFacts

# Its name, and a sentence if it is slower than a disk can be.
_Link = tuple[str, str | None]

# By GT/s.
_PCIE_VERSIONS = {2.5: "1.0", 5: "2.0", 8: "3.0", 16: "4.0", 32: "5.0", 64: "6.0"}
_USB_2_MBIT = 480
# In MHz, of the modes that came before UHS and HS200.
_SLOW_CARD_MODES = {"legacy": 25, "sd high-speed": 50, "mmc high-speed": 52}


def add_link(facts: TargetFacts, raw: Section) -> None:
    links = [*_pcie(raw), *_usb(raw), *_sata(raw), *_card(raw), *_ufs(raw)]
    facts.link = "; ".join(dict.fromkeys(name for name, _ in links)) or None
    facts.link_limits = tuple(dict.fromkeys(limit for _, limit in links if limit))
    # The kernel says -1 where the machine has no nodes.
    nodes = sorted({int(node) for node in raw.all("numa_node") if node.isdecimal()})
    facts.numa_node = ", ".join(map(str, nodes)) or None


def _each(raw: Section, key: str, count: int) -> list[list[str]]:
    return [fields for line in raw.all(key) if len(fields := line.split("|")) == count]


def _downgraded(now: str, best: str) -> str:
    return f"the link is downgraded: it runs at {now}, and the drive can do {best}."


def _pcie(raw: Section) -> Iterator[_Link]:
    for speed, width, most_speed, most_width in _each(raw, "pcie", 4):
        now, best = _pcie_name(speed, width), _pcie_name(most_speed, most_width)
        if now:
            yield now, _downgraded(now, best) if best and best != now else None


def _pcie_name(speed: str, width: str) -> str | None:
    """Virtual machines give an unknown speed, and a width of 0, 63 or 255."""
    rate = re.match(r"(\d+(?:\.\d)?) GT/s", speed)
    version = rate and _PCIE_VERSIONS.get(float(rate[1]))
    return f"PCIe {version} x{width}" if version and width in ("1", "2", "4", "8", "16") else None


def _usb(raw: Section) -> Iterator[_Link]:
    for speed, driver in _each(raw, "usb", 2):
        if not re.fullmatch(r"\d+(\.\d)?", speed):
            continue
        mbit, limit = float(speed), None
        name = f"USB {mbit / 1000:g} Gb/s" if mbit > _USB_2_MBIT else f"USB {mbit:g} Mb/s"
        # A USB 3 drive on a slower port or cable calls itself USB 2, so its best is not known.
        if mbit <= _USB_2_MBIT:
            limit = f"the link is {name}, which carries less than {mbit / 8:g} MB/s."
        elif driver == "usb-storage":
            limit = "the USB link does not use UAS, so it takes one request at a time."
        yield name + {"uas": " with UAS", "usb-storage": " without UAS"}.get(driver, ""), limit


def _sata(raw: Section) -> Iterator[_Link]:
    """smartctl knows the drive's best, and sees through a USB bridge or a SAS controller too."""
    speeds = [report.get("interface_speed", {}) for report in smartctl_reports(raw)]
    named = [[s.get(key, {}).get("string") for key in ("current", "max")] for s in speeds]
    for now, best in (pair for pair in named if pair[0]):
        slower = best and _gigabits(now) < _gigabits(best)
        yield f"SATA {now}", _downgraded(f"SATA {now}", best) if slower else None
    for speed in filter(_gigabits, raw.all("sata")):
        yield f"SATA {_gigabits(speed):.1f} Gb/s", None


def _gigabits(text: str) -> float:
    return float(found[1]) if (found := re.match(r"(\d+\.\d) Gb", text)) else 0


def _card(raw: Section) -> Iterator[_Link]:
    for power, width, mode in _each(raw, "card", 3):
        # A slot that is switched off while idle shows its slowest mode.
        if power == "on" and (bits := re.match(r"\d+", width)):
            kind = "eMMC" if raw.text("type") == "MMC" else "SD"
            name = f"{kind} {re.sub('^(sd|mmc) ', '', mode).replace('uhs', 'UHS')}, {bits[0]}-bit"
            most = _SLOW_CARD_MODES.get(mode, 0) * int(bits[0]) / 8
            limit = f"the link is {name}, which carries at most {most:g} MB/s."
            yield name, limit if most else None


def _ufs(raw: Section) -> Iterator[_Link]:
    """A low gear is no fault, since a phone shifts down while its storage is idle."""
    for gear, lanes in _each(raw, "ufs", 2):
        if "GEAR" in gear and lanes.isdecimal():
            yield f"UFS {gear.replace('_GEAR', '-G')} x{lanes} before the run", None
