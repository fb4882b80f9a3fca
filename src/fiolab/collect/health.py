"""A target's health before and after a run, from smartctl, nvme-cli, or eMMC and UFS life time."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from fiolab.collect.readings import Section

_LOWER_IS_WORSE = ("health_spare_percent", "health_passed")
_ATA_ATTRIBUTES = {5: "health_reallocated_sectors", 187: "health_media_errors"}


def life_used(target: Section) -> int | None:
    """eMMC and UFS count their rated life in tenths: 1 is the first, 11 is past the end."""
    text = " ".join(target.all("life_time") + target.all("ufs_life_time"))
    return max((int(n, 16) for n in re.findall(r"0x[0-9a-fA-F]+", text)), default=0) or None


def health(target: Section) -> dict[str, float]:
    """Of a volume on several disks, the worst of each figure."""
    worst: dict[str, float] = {}
    for name, value in _figures(target):
        if isinstance(value, int | float):
            pick = min if name in _LOWER_IS_WORSE else max
            worst[name] = pick(worst.get(name, value), float(value))
    return worst


def health_metrics(before: Section, after: Section) -> dict[str, float]:
    """As after the run: the figures from before would pass a drive that then failed."""
    first, last = health(before), health(after)
    found = last | {f"{name}_change": last[name] - first[name] for name in last if name in first}
    if first.get("health_passed") == 0:
        found["health_passed"] = 0
    # Counted, so that one silent disk of a volume shows too.
    if lost := (_readings(before) - _readings(after)).total():
        found["health_readings_lost"] = lost
    return found


def _readings(target: Section) -> Counter[str]:
    return Counter(name for name, value in _figures(target) if isinstance(value, int | float))


def _figures(target: Section) -> Iterator[tuple[str, Any]]:
    if tenth := life_used(target):
        yield "health_wear_percent", tenth * 10
    for report in _documents(target.all("smartctl")):
        yield "health_passed", report.get("smart_status", {}).get("passed")
        yield "health_temperature_c", report.get("temperature", {}).get("current")
        yield "health_reallocated_sectors", report.get("scsi_grown_defect_list")
        yield "health_wear_percent", report.get("endurance_used", {}).get("current_percent")
        log = report.get("nvme_smart_health_information_log", {})
        yield "health_wear_percent", log.get("percentage_used")
        yield "health_spare_percent", log.get("available_spare")
        yield "health_media_errors", log.get("media_errors")
        for attribute in report.get("ata_smart_attributes", {}).get("table", []):
            if attribute.get("id") in _ATA_ATTRIBUTES:
                yield _ATA_ATTRIBUTES[attribute["id"]], attribute.get("raw", {}).get("value")
    for log in _documents(target.all("nvme")):
        yield "health_wear_percent", log.get("percent_used")
        yield "health_spare_percent", log.get("avail_spare")
        yield "health_media_errors", log.get("media_errors")
        if isinstance(kelvin := log.get("temperature"), int):
            yield "health_temperature_c", kelvin - 273
        if isinstance(warning := log.get("critical_warning"), int):
            yield "health_passed", warning == 0


def _documents(lines: list[str]) -> Iterator[dict[str, Any]]:
    text = "".join(lines).strip()
    while text:
        try:
            document, end = json.JSONDecoder().raw_decode(text)
        except ValueError:
            return
        if isinstance(document, dict):
            yield document
        text = text[end:].lstrip()
