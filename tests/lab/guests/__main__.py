"""Starts a board and a phone, prints their inventory, and stops them on Ctrl-C."""

import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

from fiolab.deploy.cache import cached_fio
from tests.lab.guests import Board, Disk, Phone


def main():
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    print("Starting a board and a phone. The first start downloads and builds them.", flush=True)
    # Slow enough that the throttle, not the emulated CPU, sets the speed.
    disks = [Disk(1 << 30, 100, mount="/mnt/fast"), Disk(1 << 30, 25, mount="/mnt/slow")]
    with (
        tempfile.TemporaryDirectory(prefix="fiolab-lab-") as folder,
        Board(Path(folder, "board"), disks=disks) as board,
        Phone(Path(folder, "phone"), su="magisk", iops=50) as phone,
    ):
        hosts = {
            "this-machine": {"ansible_connection": "local"},
            "board": board.inventory_vars | {"fiolab_targets": [disk.mount for disk in disks]},
            "phone": phone.inventory_vars | {"ansible_become": True},
        }
        inventory = Path(folder, "inventory.yml")
        inventory.write_text(yaml.safe_dump({"all": {"hosts": hosts}}, sort_keys=False))
        fiolab = Path(sys.executable).with_name("fiolab")
        print(f"\n{inventory.read_text()}\nIn another terminal, try:\n")
        if not cached_fio("aarch64"):
            print(f"    {fiolab} build-fio --arch arm64")
        print(f"    {fiolab} run queue-depth --scale quick -i {inventory}")
        print("\nCtrl-C stops the lab.", flush=True)
        signal.pause()


if __name__ == "__main__":
    try:
        with suppress(KeyboardInterrupt):
            main()
    except (pytest.skip.Exception, pytest.fail.Exception) as missing:
        sys.exit(f"The lab {missing}. tests/lab/guests/packages.txt lists the Debian packages.")
    except (RuntimeError, TimeoutError) as error:
        sys.exit(f"Error: {error}")
