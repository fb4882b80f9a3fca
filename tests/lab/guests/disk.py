"""A guest's disks: sparse files behind emulated controllers."""

from dataclasses import dataclass
from string import ascii_lowercase

from tests.lab.guests.debian import run
from tests.needs import need_program

_DRIVERS = {
    "virtio": "virtio_blk",
    "nvme": "nvme",
    "sd": "sdhci_pci mmc_block",
    "sata": "sd_mod ahci",
    "usb": "sd_mod xhci_pci usb_storage",
    "uas": "sd_mod xhci_pci uas",
}
# These share the names sda, sdb and so on, in the order in which their drivers are loaded.
_SCSI = ("sata", "usb", "uas")


@dataclass
class Disk:
    size: int = 256 << 20  # in bytes; a power of two for an SD card
    iops: int = 0  # 0 is unthrottled
    serial: str | None = None  # an SD card's cannot be chosen
    kind: str = "virtio"  # or any other of _DRIVERS; at most one each of sata, usb and uas
    mount: str | None = None  # where its ext4 is mounted; None leaves it raw
    device: str = ""  # its path in the guest, known once it is attached

    @property
    def name(self):
        return self.device.removeprefix("/dev/")

    @property
    def drivers(self):
        return _DRIVERS[self.kind]

    def attach(self, folder, earlier):
        """Creates the disk and returns QEMU's arguments. `earlier` are the disks before it."""
        n = sum(disk.kind == self.kind for disk in earlier)
        names = {"virtio": f"vd{ascii_lowercase[n]}", "nvme": f"nvme{n}n1", "sd": f"mmcblk{n}"}
        scsi = sum(disk.kind in _SCSI for disk in earlier)
        names |= dict.fromkeys(_SCSI, f"sd{ascii_lowercase[scsi]}")
        self.device = f"/dev/{names[self.kind]}"
        file = folder / f"{self.name}.img"
        with file.open("wb") as image:
            image.truncate(self.size)
        if self.mount:
            # Lazy initialisation would write to the disk during the first samples.
            eager = "lazy_itable_init=0,lazy_journal_init=0"
            run(need_program("mke2fs"), "-q", "-t", "ext4", "-b", "4096", "-E", eager, file)
        serial = self.serial or f"LAB-{self.name}"
        devices = {
            "virtio": [f"virtio-blk-pci,drive={self.name},serial={serial}"],
            # In a slot, since a device on the root bus has no link.
            "nvme": [
                f"pcie-root-port,id=slot{n},chassis={n + 1}",
                f"nvme,bus=slot{n},drive={self.name},serial={serial}",
            ],
            "sd": ["sdhci-pci", f"sd-card,drive={self.name}"],
            "sata": ["ich9-ahci,id=ahci", f"ide-hd,bus=ahci.0,drive={self.name},serial={serial}"],
            # A controller with no USB 3 ports.
            "usb": ["qemu-xhci,id=usb2,p3=0", f"usb-storage,bus=usb2.0,drive={self.name}"],
            "uas": [
                *("qemu-xhci,id=usb3", "usb-uas,id=uas,bus=usb3.0"),
                f"scsi-hd,bus=uas.0,scsi-id=0,lun=0,drive={self.name},serial={serial}",
            ],
        }
        # cache=unsafe: the guest's flushes need not wait for this machine's disk.
        drive = f"file={file.name},format=raw,if=none,id={self.name},cache=unsafe"
        return [
            *("-drive", f"{drive},throttling.iops-total={self.iops}"),
            *(word for device in devices[self.kind] for word in ("-device", device)),
        ]
