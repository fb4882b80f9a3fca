from datetime import date

import pytest

from fiolab.fleet.inventory import Mistake, host_entry, locate


def test_targets_take_both_forms_and_keep_their_names_under_target():
    variables = {"fiolab_targets": ["/a/", {"name": "fast", "path": "/b", "allow_erase": "S1"}]}
    assert [(t.name, t.path) for t in host_entry("h", variables).targets] == [
        ("/a", "/a"),
        ("fast", "/b"),
    ]
    assert [t.name for t in host_entry("h", variables, ["/b", "/c"]).targets] == ["fast", "/c"]


@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({"fiolab_target": "/a"}, "Did you mean 'fiolab_targets'"),
        ({"fiolab_targets": "mnt"}, "not an absolute path"),
        ({"fiolab_targets": "[/a,/b]"}, "In an INI file"),
        ({"fiolab_targets": []}, "is empty"),
        ({"fiolab_targets": None}, "one line of text"),
        ({"fiolab_targets": "/a\nb"}, "one line of text"),
        ({"fiolab_targets": ["/a", "/a/"]}, "two targets have the name '/a'"),
        ({"fiolab_targets": [{"paht": "/a"}]}, "Did you mean 'path'"),
        ({"fiolab_targets": [{"path": "/a", "allow_erase": True}]}, "the device's serial"),
        ({"fiolab_targets": [{"path": "/a", "allow_erase": 8}]}, "Put it in quotes"),
        ({"fiolab_targets": [{"path": "/a", "busy_watts": 2}]}, "needs idle_watts"),
        *(
            ({"fiolab_targets": [{"path": "/a", "smartctl_device": typed}]}, "smartctl's -d")
            for typed in (["megaraid", 0], "sat; reboot", "-x", "sat *", True, None, "megaraid,N")
        ),
        ({"fiolab_labels": {"country": False}}, "Put its value in quotes"),
        ({"fiolab_labels": {"firmware": 1.1}}, "Put its value in quotes"),
        ({"fiolab_labels": "rack=a"}, "In an INI file"),
        ({"fiolab_targets": "{path: /a}"}, "In an INI file"),
        ({"filoab_targets": "/a"}, "Did you mean 'fiolab_targets'"),
    ],
)
def test_mistakes(variables, said):
    with pytest.raises(Mistake, match=said):
        host_entry("h", variables)


def test_a_mistake_is_traced_to_the_hosts_own_line(tmp_path):
    (tmp_path / "hosts").write_text("one fiolab_fio=/a\ntwo fiolab_fio=/b\n")
    error = locate(Mistake("fiolab_fio", "wrong."), "two", [str(tmp_path / "hosts")])
    assert str(error) == f"{tmp_path}/hosts:2: for host two, wrong."


def test_a_date_is_a_label_and_other_tools_keep_their_variables():
    variables = {"fiolab_labels": {"bought": date(2026, 1, 2)}, "fio_targets": "/a"}
    entry = host_entry("h", variables)
    assert (entry.labels, entry.targets) == ({"bought": "2026-01-02"}, [])


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("-d sat", ["sat"]),
        ("MegaRAID, 0", ["megaraid,0"]),
        (["sat+megaraid,0", "hpt,1/2/1", "3ware,4"], ["sat+megaraid,0", "hpt,1/2/1", "3ware,4"]),
    ],
)
def test_smartctl_device(typed, read):
    entry = host_entry("h", {"fiolab_targets": [{"path": "/a", "smartctl_device": typed}]})
    assert entry.targets[0].smartctl_device == read
