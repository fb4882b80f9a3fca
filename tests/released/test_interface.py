"""What a release promised must hold in every later one. Additions pass."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.released import record
from tests.released.inputs import PLAYBOOKS

PROMISED = record.read()


def test_every_released_promise_holds():
    if faults := record.broken(PROMISED, record.describe()):
        pytest.fail("\n".join([*faults, record.ADVICE]), pytrace=False)


def test_released_variables_still_take_effect(tmp_path):
    """The record shows only that their names are known."""
    target = {"name": "data", "path": "/no-such-folder", "busy_watts": 5, "idle_watts": 1}
    consent = {"allow_erase": "NO-SUCH-SERIAL", "erase_contents": ["ext4"]}
    stored = {
        "labels": {"rack": "a1"},
        "fio": "/no-such-fio",
        "state_dir": str(tmp_path / "state"),
        "reconnect_seconds": 7,
    }
    shared = {f"fiolab_{name}": value for name, value in stored.items()}
    shared |= {"ansible_connection": "local", "fiolab_targets": [target | consent]}
    hosts = {"a": {"fiolab_meter_command": "true"}, "b": {"fiolab_meter_csv": "watts.csv"}}
    (tmp_path / "hosts.yml").write_text(json.dumps({"all": {"hosts": hosts, "vars": shared}}))
    run = tmp_path / "run"
    asked = {"what": "sweep", "out": str(run), "scale": "quick", "repeats": 4, "set": {"bs": "8k"}}
    # This leaves the step that reads the variables and opens the run folder. It reaches no host.
    done = subprocess.run(
        [
            *(Path(sys.executable).with_name("ansible-playbook"), PLAYBOOKS / "run.yml"),
            *("-i", "hosts.yml", "--skip-tags", "start,follow,report"),
            *("-e", json.dumps({f"fiolab_{name}": value for name, value in asked.items()})),
        ],
        cwd=tmp_path,
        env=os.environ | {"ANSIBLE_HOME": str(tmp_path / "ansible")},
        input="",
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    manifest = json.loads((run / "run.json").read_text())
    experiment = manifest["chosen"][0]["experiment"]
    assert (manifest["name"], manifest["scale"], experiment["repeats"]) == ("sweep", "quick", 4)
    assert experiment["parameters"]["bs"]["values"] == [8192]
    for host in hosts:
        entry = json.loads((run / "hosts" / host / "host.json").read_text())
        assert {name: entry[name] for name in stored} == stored
        assert {key: entry["targets"][0][key] for key in target} == target
        assert entry["metered"]


def test_every_json_output_is_recorded_in_depth():
    """If this fails after a release, give outputs.py a case that brings out what is named."""
    facts = record.by_subject(PROMISED)
    outputs = [
        f"json {subject.split()[2]}"
        for subject, own in facts.items()
        if subject.endswith(" --format") and "may be json" in own
    ]
    assert outputs
    assert [output for output in outputs if output not in facts] == []
    fields = {subject: own for subject, own in facts.items() if subject.startswith("json ")}
    hollow = [
        subject
        for subject, own in fields.items()
        if {"array", "object"} & set(own)
        and not any(other.startswith(tuple(subject + step for step in "[. ")) for other in fields)
    ]
    # An export has every metric, and many need a sensor or a collector.
    untyped = [s for s, own in fields.items() if own == ["null"] and "json export" not in s]
    assert hollow + untyped == []


@pytest.mark.parametrize(
    ("promised", "current", "faults"),
    [
        (["a: x"], ["a: x", "a: y", "b: x"], []),
        (["a: x", "b: x"], ["b: x"], ["a is gone."]),
        (["a: x"], ["a: y"], ["a has changed: 'x' no longer holds; now 'y'."]),
        (["a: requires only [x y]"], ["a: requires only [x]"], []),
        (["a: requires only []"], ["a: requires only [x]"], ["a has changed: it now requires x."]),
        (["a: in the order [x y]"], ["a: in the order [x new y]"], []),
        (
            ["a: in the order [x y]"],
            ["a: in the order [y x]"],
            ["a has changed: y now comes before x."],
        ),
    ],
)
def test_only_what_could_break_a_program_is_a_fault(promised, current, faults):
    assert record.broken(set(promised), set(current)) == faults


def test_recording_only_adds(tmp_path):
    file = tmp_path / "interface.txt"
    file.write_text("a: in the order [x y]\n")
    assert record.add({"a: in the order [x y z]", "b: x"}, file) == 2
    with pytest.raises(SystemExit, match="b is gone"):
        record.add({"a: in the order [x y z]", "c: x"}, file)
    assert record.read(file) == {"a: in the order [x y]", "a: in the order [x y z]", "b: x"}
