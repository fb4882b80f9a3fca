"""Whole runs with closed streams, and templates that misbehave only inside Ansible's workers."""

import pytest

from tests.cli.test_streams import redirected
from tests.hosts import TINY, inventory, local

pytestmark = pytest.mark.lab


@pytest.mark.parametrize("redirection", ["2>&1", ">&-", "<&- >&- 2>&-"])
def test_a_run_that_nobody_reads_writes_its_report(tmp_path, redirection):
    hosts = inventory(tmp_path, here=local(tmp_path))
    done = redirected(tmp_path, redirection, "run", *TINY, "--repeats=1", "-i", hosts, "-o", "run")
    assert done.returncode == 0
    assert (tmp_path / "run" / "report.html").exists()


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("{{ (n + 1) ** (10 ** 10) }}", "the limit of 3 s"),
        ("{{ n | center(10 ** 10) }}", "the limit of 256 MiB"),
        ("{{ n | dictsort }}", "mine.fio.j2:3: "),
    ],
)
@pytest.mark.parametrize("when", ["host.kernel", "n == 250"])
def test_a_template_that_fails_only_on_a_host_is_refused(fiolab, tmp_path, when, fault, said):
    (tmp_path / "mine.yml").write_text(
        "title: T\nquestion: Q\ntemplate: mine.fio.j2\n"
        f"parameters:\n  n: {{type: int, values: {list(range(2, 251))}}}\n"
    )
    (tmp_path / "mine.fio.j2").write_text(f"[j]\nsize=1m\n; {{% if {when} %}}{fault}{{% endif %}}")
    hosts = inventory(tmp_path, here=local(tmp_path))
    error = fiolab("run", "mine.yml", "-i", hosts, "-o", "run", code=2).stderr
    assert "here: mine.fio.j2:3: " in error and said in error
    assert not (tmp_path / "run").exists()
