"""A fleet of ssh hosts."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.hosts import TINY, inventory, rows
from tests.lab.loop import LoopDisk, sh
from tests.lab.servers import bare_host, free_port, login, sshd
from tests.needs import need_program

pytestmark = pytest.mark.lab


@pytest.mark.alone
def test_three_hosts_beside_one_that_is_down(fiolab, tmp_path):
    (tmp_path / "plain").mkdir()
    with (
        LoopDisk(tmp_path / "slow", iops=300) as slow,
        sshd(tmp_path, ["127.0.0.1", "127.0.0.2"]) as port,
        bare_host(tmp_path) as bare,
    ):
        hosts = inventory(
            tmp_path,
            one=login(tmp_path, port)
            | {"fiolab_state_dir": tmp_path / "1", "fiolab_targets": tmp_path / "plain"},
            two=login(tmp_path, port, "127.0.0.2")
            | {"fiolab_state_dir": tmp_path / "2", "fiolab_targets": slow.path},
            bare=login(tmp_path, bare),
            down=login(tmp_path, free_port()),
        )
        options = ["--set", "rw=randread", "--set", "size=16m", "--set", "runtime=3"]
        done = fiolab("run", "sweep", *options, "--repeats", 2, "-i", hosts, "--out", "run", code=3)
        assert slow.leftovers() == []
    found = rows(tmp_path / "run")
    assert {(row["host"], row["status"]) for row in found} == {
        *(("one", "ok"), ("two", "ok"), ("bare", "ok"), ("down", "missing"))
    }
    assert "down: 2 samples missing: cannot connect" in done.stdout
    assert f"loop device ({Path(slow.device).name}), ext4" in done.stdout
    for row in found:
        if row["host"] == "two":
            assert row["iops"] == pytest.approx(300, rel=0.1)
            assert row["device_read_bytes"] == row["io_bytes"]
    assert not list((tmp_path / "root/var/tmp").iterdir())


@pytest.fixture
def account():
    """A user who exists only in the server's mount namespace, and needs a password for sudo."""
    need_program("sudo")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        shutil.copytree("/etc", folder / "etc", symlinks=True)
        hashed = sh("openssl", "passwd", "-6", "s3cret")
        for file, line in {
            "passwd": f"bench:x:4242:4242::{folder}:/bin/sh",
            "shadow": f"bench:{hashed}:20000::::::",
            "sudoers": "Defaults !fqdn\nbench ALL=(ALL) ALL",
        }.items():
            with (folder / "etc" / file).open("a") as text:
                text.write(f"{line}\n")
        yield folder


def test_become_with_a_password_from_the_vault(fiolab, tmp_path, account):
    (account / "roots-own").mkdir(mode=0o700)
    (tmp_path / "pass").write_text("open sesame")
    (secrets := tmp_path / "group_vars/all.yml").parent.mkdir()
    secrets.write_text("ansible_become_password: s3cret\n")
    vault = [Path(sys.executable).with_name("ansible-vault"), "encrypt", secrets]
    subprocess.run(
        [*vault, "--vault-password-file", tmp_path / "pass"],
        check=True,
        input=b"",
        capture_output=True,
    )
    with sshd(account, prelude=f"mount --bind {account}/etc /etc") as port:
        host = login(account, port, user="bench")
        host |= {"fiolab_targets": account / "roots-own", "fiolab_state_dir": account / "state"}
        run = ["run", *TINY, "--repeats", 1, "-i", inventory(tmp_path, server=host), "--out", "run"]
        assert "--vault-password-file" in fiolab(*run, code=2).stderr
        run += ["--vault-password-file", "pass"]
        assert "use --become" in fiolab(*run, code=2).stderr
        fiolab(*run, "--become")
    assert [row["status"] for row in rows(tmp_path / "run")] == ["ok"]
    assert not [f for f in (tmp_path / "run").rglob("*.*") if b"s3cret" in f.read_bytes()]


def test_a_missing_sudo_password_names_the_option(fiolab, tmp_path, account):
    with sshd(account, prelude=f"mount --bind {account}/etc /etc") as port:
        hosts = inventory(tmp_path, server=login(account, port, user="bench"))
        assert "--ask-become-pass" in fiolab("doctor", "-i", hosts, "--become", code=3).stdout


def test_an_unknown_or_changed_host_key_is_told_apart(fiolab, tmp_path):
    known = tmp_path / "known_hosts"
    strict = f"-F /dev/null -o StrictHostKeyChecking=yes -o UserKnownHostsFile={known}"
    with sshd(tmp_path) as port:
        host = login(tmp_path, port) | {"ansible_ssh_common_args": strict}
        doctor = ["doctor", "-i", inventory(tmp_path, server=host)]
        assert "host key is not known" in fiolab(*doctor, code=3).stdout
        known.write_text(f"[127.0.0.1]:{port} {(tmp_path / 'key.pub').read_text()}")
        assert "host key has changed" in fiolab(*doctor, code=3).stdout


def test_a_login_by_password_with_ansible_off_the_path(fiolab, tmp_path, account):
    """As under pipx. ssh gets the password from Ansible's own program."""
    (account / "own").mkdir()
    os.chown(account / "own", 4242, 4242)
    with sshd(account, prelude=f"mount --bind {account}/etc /etc", passwords="yes") as port:
        host = login(account, port, user="bench") | {"ansible_password": "s3cret"}
        host["ansible_ssh_common_args"] += " -o PubkeyAuthentication=no"
        host |= {"fiolab_targets": account / "own", "fiolab_state_dir": account / "own/state"}
        run = ["run", *TINY, "--repeats", 1, "-i", inventory(tmp_path, server=host), "--out", "run"]
        fiolab(*run, env={"PATH": "/usr/bin:/bin"})
    assert [row["status"] for row in rows(tmp_path / "run")] == ["ok"]


def test_setup_installs_fio_with_apt(fiolab, tmp_path):
    """On an overlay of this machine from which fio has been removed."""
    layers = [
        f"mkdir -p /run/{name}/u /run/{name}/w && mount -t overlay o -o "
        f"lowerdir=/{name},upperdir=/run/{name}/u,workdir=/run/{name}/w /{name}"
        for name in ("usr", "etc", "var")
    ]
    # The package cache may be reachable only through this machine's own settings.
    proxies = {k: v for k, v in os.environ.items() if k.lower() in ("http_proxy", "https_proxy")}
    settings = "".join(f'Acquire::{k.lower()[:-6]}::Proxy "{v}";' for k, v in proxies.items())
    prelude = [*layers, f"echo {shlex.quote(settings)} >/etc/apt/apt.conf.d/99lab"]
    need_program("apt-get")
    with sshd(tmp_path, prelude=" && ".join([*prelude, "dpkg --remove fio >/dev/null"])) as port:
        hosts = inventory(tmp_path, server=login(tmp_path, port))
        assert "Run `fiolab setup`" in fiolab("doctor", "-i", hosts, code=3).stdout
        assert "server: installed fio-3." in fiolab("setup", "-i", hosts).stdout
        assert "installed already" in fiolab("setup", "-i", hosts).stdout
