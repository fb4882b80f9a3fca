"""States that need USB or a screen, with a stand-in for the adb program."""

import pytest
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader

from fiolab.cli.main import run
from fiolab.fleet.adb import Adb, AdbError, Phone

READY = """\
R58M12ABCDE            device usb:1-2 product:beyond1 model:SM_G973F device:beyond1 transport_id:1
4200e123               device usb:1-3 product:a model:SM_G973F device:a transport_id:2
1234567890             device usb:1-4 transport_id:3
[fe80::1]:5555         device product:panther model:Pixel_7 device:panther transport_id:4
adb-2A1-x (2)._adb-tls-connect._tcp device product:p model:Pixel_7 device:p transport_id:5
"""
UNREADY = """\
LOCKED                 unauthorized usb:1-5 transport_id:6
ASLEEP                 offline usb:1-6 transport_id:7
DENIED                 no permissions (user in plugdev group; are your udev rules wrong?) usb:1-7
BROKEN                 recovery usb:1-8 product:a model:b device:c transport_id:8
"""
ADVICE = {
    "LOCKED": "Allow USB debugging",
    "ASLEEP": "is offline",
    "DENIED": "udev rules",
    "BROKEN": "state 'recovery'",
}


@pytest.fixture
def adb(tmp_path, monkeypatch):
    """Leaves nothing on PATH but an adb that lists these devices and otherwise runs `rest`."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(listing, rest=""):
        (tmp_path / "adb").write_text(
            f'#!/bin/sh\nif [ "$1" = devices ]; then echo "List of devices attached\n{listing}"\n'
            f"else :; {rest}\nfi\n"
        )
        (tmp_path / "adb").chmod(0o755)

    return install


def test_ansible_reads_every_serial_back_as_it_was(adb, capsys, tmp_path):
    adb(READY)
    assert run(["phones"]) == 0
    (tmp_path / "hosts").write_text(capsys.readouterr().out)
    hosts = InventoryManager(DataLoader(), [str(tmp_path / "hosts")]).get_hosts("phones")
    assert {host.name: host.vars["ansible_host"] for host in hosts} == {
        "sm-g973f-r58m12abcde": "R58M12ABCDE",
        "sm-g973f-4200e123": "4200e123",
        "1234567890": "1234567890",
        "pixel-7-fe80-1-5555": "[fe80::1]:5555",
        "pixel-7-adb-2a1-x-2-adb-tls-connect-tcp": "adb-2A1-x (2)._adb-tls-connect._tcp",
    }


def test_phones_that_are_not_ready_are_explained_and_left_out(adb, capsys):
    adb(READY + UNREADY)
    assert run(["phones"]) == 3
    out, err = capsys.readouterr()
    assert out.count("ansible_connection=adb") == 5
    for (serial, advice), line in zip(ADVICE.items(), err.splitlines(), strict=True):
        assert serial in line
        assert advice in line


def test_no_phone(adb, capsys):
    adb("")
    assert run(["phones"]) == 3
    out, err = capsys.readouterr()
    assert not out
    assert "USB debugging" in err


def test_no_adb(adb, capsys):
    assert run(["phones"]) == 2
    assert "Install adb" in capsys.readouterr().err


@pytest.mark.parametrize("serial", ADVICE)
def test_connecting_names_the_next_step(adb, serial):
    adb(UNREADY)
    with pytest.raises(AdbError, match=ADVICE[serial]):
        Phone(serial, Adb()).connect()


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("exec /bin/sleep 60", "stopped answering"),
        ("echo partial", "vanished"),
        ("echo error: device only supports allocating a pty >&2", "Android 7"),
    ],
)
def test_a_command_that_does_not_end_is_an_error(adb, rest, message):
    adb(READY, rest)
    with pytest.raises(AdbError, match=message):
        Phone("R58M12ABCDE", Adb(timeout=0.2 if "sleep" in rest else 30)).run("true")
