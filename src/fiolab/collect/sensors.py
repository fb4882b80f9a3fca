"""Chooses, from the sensors that a host lists, the ones to read around each sample.

Each gets a key `QUANTITY_UNIT.NAME`, so that a sample's readings explain themselves. The units
are those of the kernel's Documentation/power/powercap, hwmon/sysfs-interface and
power/power_supply_class.
"""

import re
from collections.abc import Iterator

from fiolab.collect.readings import Readings, Section
from fiolab.model.facts import HostFacts, Sensors

_GRAPHICS = ("amdgpu", "radeon", "nouveau", "i915", "xe")
_SUPPLY_RAIL = re.compile(r"(^|_)(in|input|total|main|psys|power_meter)($|_)")
_HOT_PARTS = re.compile(r"cpu|soc|pkg|skin|battery|acpitz|tsens|big|little|ufs|emmc", re.IGNORECASE)
_SLOWS_THE_CPU = re.compile(r"cpufreq|^cpu|^Processor|powerclamp")
_I2C_ADDRESS = re.compile(r"\d+-[0-9a-f]{4}")
_LONGEST_MEAN_MS = 1000
_MOST_ZONES = 16


def add_sensors(facts: HostFacts, readings: Readings) -> None:
    found: dict[str, list[tuple[str, Section]]] = {}
    for section in readings.named("sensor"):
        _, kind, folder = section.name.split(" ", 2)
        # They travel as words of a shell variable.
        if re.fullmatch(r"[\w/:.@,+-]+", folder):
            found.setdefault(kind, []).append((folder, section))
    sensors = facts.sensors
    wholes = [
        _battery(sensors, found.get("supply", [])),
        _hwmon(sensors, found.get("hwmon", [])),
        _powercap(sensors, found.get("powercap", [])),
    ]
    # The widest view comes first.
    sensors.wholes = [names for names in wholes if names]
    if sensors.wholes:
        facts.power_sensors = " + ".join(sensors.wholes[0])
    _thermal(sensors, found)


def _rail_name(sensors: Sensors, *parts: str | None) -> str:
    stem = re.sub(r"[^a-z0-9]+", "_", " ".join(filter(None, parts)).lower()).strip("_") or "rail"
    taken = {key.partition(".")[2] for key in sensors.quick}
    return next(
        name for n in range(1, 999) if (name := f"{stem}_{n}" if n > 1 else stem) not in taken
    )


def _powercap(sensors: Sensors, zones: list[tuple[str, Section]]) -> list[str]:
    """A package includes its subzones, except for dram; psys includes them all."""
    parts, platform = [], []
    for folder, zone in zones:
        kind, *indexes = folder.rpartition("/")[2].split(":")
        if "energy_uj" not in zone:
            sensors.need_root = True
        # The MMIO interface shows the same package a second time.
        elif not kind.endswith("-mmio"):
            label = zone.text("name") or kind
            name = _rail_name(sensors, label, indexes[0] if indexes[1:] else None)
            sensors.quick[f"energy_uj.{name}"] = f"{folder}/energy_uj"
            sensors.slow[f"range_uj.{name}"] = f"{folder}/max_energy_range_uj"
            if label == "psys":
                platform.append(name)
            elif not indexes[1:] or label == "dram":
                parts.append(name)
    return platform or parts


def _hwmon(sensors: Sensors, chips: list[tuple[str, Section]]) -> list[str]:
    rails: dict[str, str | None] = {}
    on_board = []
    for folder, chip in chips:
        address = (chip.text("address") or "").rpartition("/")[2]
        # A battery's gauge appears here too, and is read as a battery.
        if chip.text("name") in _GRAPHICS or "power_supply" in (chip.text("address") or ""):
            continue
        for label, files in _channels(chip):
            name = _rail_name(sensors, *([label] if label else [chip.text("name"), address]))
            sensors.quick |= {f"{key}.{name}": f"{folder}/{file}" for key, file in files.items()}
            rails[name] = chip.text("name")
            if _I2C_ADDRESS.fullmatch(address):
                on_board.append(name)
    # Rails may feed one another, so they are added only where they are known not to: the four
    # INA231s of an ODROID-XU3.
    if set(rails.values()) == {"ina231"}:
        return list(rails)
    # One of two supplies is half the host. A lone sensor off the I2C bus is some part's own: a
    # network card's, or that of the light in its transceiver.
    inputs = [name for name in rails if _SUPPLY_RAIL.search(name)]
    return inputs if len(inputs) == 1 else on_board if len(rails) == 1 else []


def _channels(chip: Section) -> Iterator[tuple[str | None, dict[str, str]]]:
    for n in range(10):
        labels = (f"energy{n}_label", f"power{n}_label", f"in{n}_label", "label")
        label = next(filter(None, map(chip.text, labels)), None)
        for files in (
            {"energy_uj": f"energy{n}_input"},
            {"power_uw": f"power{n}_input"},
            {"power_uw": f"power{n}_average"},
            {"current_ma": f"curr{n}_input", "voltage_mv": f"in{n}_input"},
        ):
            # Only the INA3221 is known to pair a current with the voltage of the same number,
            # and its channels past 3 are sums and shunt voltages.
            paired = len(files) == 1 or (chip.text("name") == "ina3221" and n <= 3)
            # A server's meter may average over minutes, and then says nothing of one sample.
            interval = chip.number(f"power{n}_average_interval") or 0
            timely = f"power{n}_average" not in files.values() or 0 < interval <= _LONGEST_MEAN_MS
            if paired and timely and all(file in chip for file in files.values()):
                yield label, files
                break


def _battery(sensors: Sensors, supplies: list[tuple[str, Section]]) -> list[str]:
    names: list[str] = []
    for folder, supply in supplies:
        if supply.text("type") != "Battery":
            if "online" in supply:
                sensors.quick[f"plugged.{len(sensors.quick)}"] = f"{folder}/online"
            continue
        files = {"battery_ua": "current_now", "battery_uv": "voltage_now"}
        if not all(file in supply for file in files.values()):
            files = {"battery_uw": "power_now"}
        # A mouse has a battery too, and a phone lists its one under several names.
        if names or supply.text("scope") == "Device" or "status" not in supply:
            continue
        if all(file in supply for file in files.values()):
            names.append("battery")
            files["battery_status"] = "status"
            sensors.quick |= {f"{key}.battery": f"{folder}/{file}" for key, file in files.items()}
    if not names:
        sensors.quick = {
            k: file for k, file in sensors.quick.items() if not k.startswith("plugged")
        }
    return names


def _thermal(sensors: Sensors, found: dict[str, list[tuple[str, Section]]]) -> None:
    # Phones list battery levels and unfitted parts as zones, with absurd temperatures.
    zones = [(f, z) for f, z in found.get("zone", []) if 1000 < (z.number("temp") or 0) < 130_000]
    parts = [(f, z) for f, z in zones if _HOT_PARTS.search(z.text("type") or "")] or zones
    for index, (folder, _) in enumerate(parts[:_MOST_ZONES]):
        sensors.slow[f"temp_mc.zone{index}"] = f"{folder}/temp"
    for index, (folder, chip) in enumerate(found.get("chip", [])):
        # Where an AMD CPU has a Tdie, its first reading, Tctl, is up to 27 °C too high.
        file = "temp2_input" if chip.text("temp2_label") == "Tdie" else "temp1_input"
        if file in chip:
            sensors.slow[f"temp_mc.chip{index}"] = f"{folder}/{file}"
    coolers = [
        f for f, c in found.get("cooling", []) if _SLOWS_THE_CPU.search(c.text("type") or "")
    ]
    for index, folder in enumerate(coolers[:_MOST_ZONES]):
        sensors.quick[f"cooling.{index}"] = f"{folder}/cur_state"
    for folder, counts in found.get("x86", []):
        sensors.slow |= {f"throttles.{name}": f"{folder}/{name}" for name in counts.values}
    for folder, alarm in found.get("alarm", []):
        sensors.quick |= {f"undervoltage.{name}": f"{folder}/{name}" for name in alarm.values}
    sensors.vcgencmd = any("throttled" in said for _, said in found.get("vcgencmd", []))
