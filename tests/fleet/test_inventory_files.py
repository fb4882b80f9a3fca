import pytest

from fiolab import assets
from fiolab.errors import FiolabError
from fiolab.fleet.inventory import inventory_source

HOST = "all:\n  hosts:\n    pi:\n"


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("h.yml", HOST + "  fiolab_targets: /a", ":4: fiolab_targets has no effect here"),
        ("hosts", HOST + "  fiolab_targets: /a", ":4: fiolab_targets has no effect here"),
        ("h.yml", HOST + "fiolab_targets: /a", ":4: fiolab_targets was read as a group"),
        ("h.yml", HOST + "    fiolab_labels: {a: b}", ":4: fiolab_labels was read as a host"),
        ("h.yml", HOST + "    vars: {fiolab_targets: /a}", ":4: vars was read as a host"),
        ("h.yml", HOST + "      vars: {fiolab_targets: /a}", ":4: only a group has vars"),
        ("h.yml", HOST + "  var: {fiolab_targets: /a}", ":4: .* Did you mean 'vars'"),
        ("h.yml", HOST + "  pj: {fiolab_targets: /a}", ":4: .* put it under `hosts:`"),
        ("h.yml", HOST + "  children:\n    g:\n      host: {pj: }", ":6: .* Did you mean 'hosts'"),
        ("h.yml", "all:\n  hosts:\n    - pi", ":2: write each host as `name:`"),
        ("h.yml", "all:\n  hosts:\n    pi\n    pj", ":2: write each host as `name:`"),
        ("h.yml", HOST + "\xa0 \xa0 \xa0 fiolab_targets: /a", ":4: .* no-break space"),
        ("h.yml", HOST.encode("utf-16"), ":1: Ansible cannot read UTF-16"),
        ("h.YML", HOST, ":1: .* End its name in .yml"),
        ("h.ini", "\ufeff# boards\npi", ":1: .* byte-order mark"),
        ("h.ini", "pi\xa0fiolab_targets=/a", ":1: .* no-break space"),
        ("h.ini", "[g]\npi\n  fiolab_targets=/a", ":3: put fiolab_targets on its host's line"),
        ("h.ini", "pi fiolab_targets=/a fiolab_targets=/b", ":1: .* twice for pi.* a list"),
        ("h.ini", "pi fiolab_targets=/a\npi fiolab_targets=/b", ":2: .* twice for pi"),
        ("h.ini", "[all:vars]\nfiolab_fio=/a\nfiolab_fio = /b", ":3: fiolab_fio is set twice"),
    ],
)
def test_a_slip_is_named_with_its_line(tmp_path, name, text, said):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(FiolabError, match=name + said):
        inventory_source(str(tmp_path / name))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("h.yml", (assets.PLAYBOOKS / "inventories" / "example.yml").read_text()),
        ("h.yml", "\ufeff" + HOST + "      secret: !vault x\n  description: boards\n"),
        ("h.yml", "plugin: constructed\ncompose: {fiolab_targets: disks}\n"),
        ("h.yml", "$ANSIBLE_VAULT;1.1;AES256\n3132\n"),
        ("h.yml", "all:\n  hosts: pi\n"),
        ("h.yml", ""),
        ("h.ini", "[a]\npi fiolab_fio=/a\n[b]\npi fiolab_fio=/a\nansible_rig fiolab_fio=/b\n"),
        ("h.ini", "[a:vars]\nfiolab_targets=/a\n[b:vars] # slow\nfiolab_targets=/b\n"),
        ("list", "#!/bin/sh\nfiolab_targets=/a\n"),
    ],
)
def test_what_ansible_reads_rightly_passes(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    assert inventory_source(str(tmp_path / name)) == str(tmp_path / name)


def test_a_folder_is_checked_file_by_file(tmp_path):
    (tmp_path / "b.ini").write_text("pi\nfiolab_targets=/a")
    with pytest.raises(FiolabError, match=r"b\.ini:2: "):
        inventory_source(str(tmp_path))
