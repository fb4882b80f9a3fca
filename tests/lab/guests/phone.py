"""A phone: the real adbd with mksh and toybox.

adbd asks for no key and an adb server scans local ports, so the guest and the server live in a
network namespace of their own. The only way in is `adb`, a wrapper that enters that namespace.
"""

import os
import shlex
import subprocess

from tests.lab.guests.debian import run
from tests.lab.guests.guest import HERE, TIED, Guest, wait_for
from tests.needs import need, need_program

COMPILERS = {"arm64": "aarch64-linux-gnu-gcc", "armhf": "arm-linux-gnueabihf-gcc"}


class Phone(Guest):
    """adbd runs as root if `rooted`, or else as uid 2000. `su` is None, "magisk" or "aosp".

    `sh` is the test's own root shell, with busybox; adb's / is its /android.
    """

    service_port = 5555
    images = ("root.cpio", "android.cpio")
    root_folder = "/android"

    def __init__(self, folder, rooted=False, su=None, **options):
        super().__init__(folder, **options)
        self.rooted, self.su = rooted, su
        self.adb = self.folder / "bin/adb"

    @property
    def serial(self):
        return f"127.0.0.1:{self.port}"

    @property
    def inventory_vars(self):
        return {
            "ansible_connection": "adb",
            "ansible_host": self.serial,
            "ansible_adb_executable": str(self.adb),
        }

    @property
    def env(self):
        """For a command that finds adb on PATH, such as `fiolab phones`."""
        return {"PATH": f"{self.adb.parent}:{os.environ['PATH']}"}

    def _start(self):
        self._start_server()
        super()._start()

    def _start_server(self):
        unshare = [need_program("unshare"), "--map-root-user", "--net"]
        need(subprocess.run([*unshare, "true"], check=False).returncode == 0, "user namespaces")
        # A key of its own, and no interest in real phones or in another server.
        adb = ["env", "-i", f"HOME={self.folder}", f"TMPDIR={self.folder}"]
        adb += ["ADB_USB=0", "ADB_EMU=0", "ADB_MDNS=0", need_program("adb")]
        script = f"{need_program('ip')} link set lo up && exec {shlex.join(adb)} nodaemon server"
        with (self.folder / "adb.log").open("wb") as log:
            server = self._spawn([*unshare, *TIED, "sh", "-c", script], stdout=log, stderr=log)

        def listening():
            if server.poll() is not None:
                raise RuntimeError(f"The adb server did not start; see {log.name}")
            if os.path.samefile(f"/proc/{server.pid}/ns/net", "/proc/self/ns/net"):  # noqa: PTH121
                return False
            return f":{5037:04X} " in run("cat", f"/proc/{server.pid}/net/tcp").decode()

        wait_for(listening, "the adb server")
        self.inside = ["nsenter", f"--target={server.pid}", "-U", "-n", "--preserve-credentials"]
        self.adb.parent.mkdir(exist_ok=True)
        self.adb.write_text(f'#!/bin/sh\nexec {shlex.join(self.inside + adb)} "$@"\n')
        self.adb.chmod(0o755)
        self._cleanup.callback(self.adb.unlink)

    def _customise(self, overlay):
        (overlay / "android/lab").mkdir(parents=True)
        for kind in ("aosp", "magisk"):
            compile_ = [need_program(COMPILERS[self.arch]), "-static", "-s", f"-D{kind.upper()}"]
            run(*compile_, HERE / "su.c", "-o", overlay / f"android/lab/su-{kind}")
        return [
            (HERE / "android.sh").read_text(),
            self._su_script(self.su),
            self._adbd_script(self.rooted),
        ]

    def set_su(self, kind):
        """Until the next boot."""
        self.sh(self._su_script(kind))

    def restart_adbd(self, rooted):
        """Kills adbd, as a pulled cable would, and starts another."""
        self.sh(f"kill -9 $(cat /run/adbd.pid); sleep 0.5; {self._adbd_script(rooted)}")

    def _su_script(self, kind):
        su = "/android/system/bin/su"
        return f"rm -f {su}" + (
            f"; cp /android/lab/su-{kind} {su}; chmod 4755 {su}" if kind else ""
        )

    def _adbd_script(self, rooted):
        return f"""
            env -i PATH=/system/bin TMPDIR=/data/local/tmp ADBD_PORT={self.service_port} \
                /bin/chroot /android /lab/su-aosp {0 if rooted else 2000} adbd \
                </dev/null >/run/adbd.log 2>&1 &
            echo $! >/run/adbd.pid
            until netstat -ltn | grep -q :{self.service_port}; do sleep 0.1; done
        """
