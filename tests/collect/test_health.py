"""Drive health, in the shapes that each version of smartctl and nvme-cli prints."""

import json
import subprocess

import pytest

from fiolab import assets
from fiolab.collect.health import health_metrics, why_no_health
from fiolab.collect.readings import Readings


def facts(tool, *reports):
    return Readings("".join(f"{tool}={json.dumps(one)}\n" for one in reports).encode())[""]


def figures(target):
    found = health_metrics(target, target)
    return {name.removeprefix("health_"): n for name, n in found.items() if "change" not in name}


def test_a_volume_has_its_worst_disks_figures_and_the_worst_change():
    def volume(errors):
        logs = [
            {"media_errors": 5, "available_spare": 90},
            {"media_errors": errors, "available_spare": 100},
        ]
        return facts("smartctl", *({"nvme_smart_health_information_log": log} for log in logs))

    metrics = health_metrics(volume(0), volume(3))
    assert (metrics["health_media_errors"], metrics["health_media_errors_change"]) == (5, 3)
    assert metrics["health_spare_percent"] == 90


def test_sata_counters_are_unpacked_and_wear_is_not_guessed():
    table = [
        {"id": 5, "name": "Reallocated_Sector_Ct", "raw": {"value": 196616, "string": "8 (0 3)"}},
        {"id": 187, "name": "Reported_Uncorrect", "raw": {"value": 2, "string": "2"}},
    ]
    report = {"ata_smart_attributes": {"table": table}, "endurance_used": {"current_percent": 100}}
    assert figures(facts("smartctl", report)) == {"reallocated_sectors": 8, "media_errors": 2}
    pages = [{"number": 7, "table": [{"offset": 8, "value": 4}]}]
    report["ata_device_statistics"] = {"pages": pages}
    assert figures(facts("smartctl", report))["wear_percent"] == 4


@pytest.mark.parametrize(
    "wear",
    [{"scsi_percentage_used_endurance_indicator": 7}, {"endurance_used": {"current_percent": 7}}],
)
def test_sas_wear_under_either_name_and_no_temperature_of_zero(wear):
    assert figures(facts("smartctl", wear | {"temperature": {"current": 0}})) == {"wear_percent": 7}


@pytest.mark.parametrize(("warning", "errors"), [(4, 12), (4, "12"), ({"value": 4, "ro": 0}, 12)])
def test_nvme_cli_of_each_version(warning, errors):
    log = {"critical_warning": warning, "media_errors": errors, "temperature": 310}
    assert figures(facts("nvme", log)) == {"passed": 0, "media_errors": 12, "temperature_c": 37}


def test_an_emmc_tells_its_wear_but_no_change():
    emmc = Readings(b"life_time=0x01 0x03\n")[""]
    assert health_metrics(emmc, emmc) == {"health_wear_percent": 30}
    assert figures(Readings(b"life_time=0x00 0xff\n")[""]) == {}


def collect(libraries, body):
    sources = [(assets.COLLECTORS / f"{name}.sh").read_text() for name in ("readings", *libraries)]
    done = subprocess.run(["sh", "-c", "\n".join([*sources, body])], capture_output=True)
    return Readings(done.stdout)[""]


def test_ufs_wear_is_the_greater_of_its_two_estimates(tmp_path):
    (disk := tmp_path / "1d84000.ufshc/host0/block/sda").mkdir(parents=True)
    (folder := tmp_path / "1d84000.ufshc/health_descriptor").mkdir()
    (folder / "life_time_estimation_a").write_text("0x01\n")
    (folder / "life_time_estimation_b").write_text("0x06\n")
    found = collect(["facts", "link"], f"health_facts() {{ :; }}; member_facts {disk}")
    assert figures(found) == {"wear_percent": 60}


def test_nvme_cli_stands_in_for_a_smartctl_without_json():
    body = """
        smartctl() { echo 'smartctl 6.6'; echo '=======> UNRECOGNIZED OPTION: json=c'; }
        nvme() { echo '{'; echo '  "percent_used" : 3'; echo '}'; }
        health_report nvme0n1 auto
    """
    assert figures(collect(["health"], body)) == {"wear_percent": 3}


def sata(**counts):
    names = {"a187": "Reported_Uncorrect", "a197": "Current_Pending_Sector"}
    names |= {"a198": "Offline_Uncorrectable"}
    table = [
        {"id": int(key[1:]), "name": names[key], "raw": {"string": str(count)}}
        for key, count in counts.items()
    ]
    return facts("smartctl", {"ata_smart_attributes": {"table": table}})


def test_a_pending_sector_is_a_media_error_and_counts_once():
    assert figures(sata(a197=8, a198=0)) == {"media_errors": 8}
    assert figures(sata(a187=3, a197=8, a198=8)) == {"media_errors": 8}


def test_new_errors_are_not_hidden_by_old_ones_or_by_sectors_that_were_rewritten():
    for before, after in [((50, 0), (50, 3)), ((0, 8), (3, 0))]:
        readings = (sata(a187=errors, a197=pending) for errors, pending in (before, after))
        assert health_metrics(*readings)["health_media_errors_change"] == 3


@pytest.mark.parametrize(
    ("number", "name"), [(198, "Host_Reads_GiB"), (197, "Not_In_Use"), (197, "ECC_Error_Count")]
)
def test_other_uses_of_those_attributes_are_no_errors(number, name):
    table = [{"id": number, "name": name, "raw": {"string": "4000"}}]
    assert figures(facts("smartctl", {"ata_smart_attributes": {"table": table}})) == {}


def test_a_sas_disks_uncorrected_errors_are_added_up():
    log = {"read": {"total_uncorrected_errors": 1}, "write": {"total_uncorrected_errors": 535}}
    assert figures(facts("smartctl", {"scsi_error_counter_log": log})) == {"media_errors": 536}


def silent(*messages):
    said = [{"string": message} for message in messages]
    return {"smartctl": {"argv": ["smartctl", "/dev/sdb"], "messages": said}}


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        (silent("Device is in STANDBY mode, exit(2)"), "sdb was asleep"),
        (silent("Smartctl open device: /dev/sdb failed: Permission denied"), "Use --become"),
        (silent("/dev/sdb: Unknown USB bridge [0x1:0x2]"), "[0x1:0x2]). Behind a RAID"),
        (silent() | {"temperature": {"current": 0}}, "sdb has no SMART data"),
    ],
)
def test_a_silent_disk_is_named_even_beside_one_that_answers(report, cause):
    (said,) = why_no_health(facts("smartctl", {"smart_status": {"passed": True}}, report))
    assert cause in said


def test_each_smartctl_device_is_asked_and_a_missing_tool_is_named():
    ask = "smartctl_devices='megaraid,0 megaraid,1'; health_facts null"
    found = collect(["health"], """smartctl() { echo "{\\"d\\": \\"$3\\"}"; }; """ + ask)
    assert found.all("smartctl") == ['{"d": "megaraid,0"}', '{"d": "megaraid,1"}']
    assert why_no_health(collect(["health"], f"smartctl() {{ return 127; }}; {ask}")) == [
        "the health of null needs smartctl 7.0 or later. Install smartmontools."
    ]
