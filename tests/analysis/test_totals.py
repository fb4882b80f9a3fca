"""Reads and writes, and the jobs of a group, added up."""

from dataclasses import replace

import pytest

from fiolab.analysis.findings import findings
from fiolab.analysis.qualify.verdict import judge
from fiolab.model.chart import Chart
from fiolab.model.finding import FindingSpec
from fiolab.model.totals import reporting_groups, total, totals
from fiolab.plan import jobfile
from fiolab.report.charts import charts
from fiolab.report.export import records
from fiolab.report.sections import sections
from fiolab.report.subjects import subjects
from tests.hosts import plan_for
from tests.profiles import profile_run, write_profile
from tests.synthetic import make_experiment, make_result, make_run

MIX = "{experiment: sweep, set: {rw: [randrw, randread], rwmixread: 70}}"


def mixed(run):
    """Where the workload is a mix, it does 894 writes a second beside its reads."""
    for sample in run.samples:
        if sample.params["rw"] == "randrw":
            (reads,) = sample.results
            writes = make_result(894, job=reads.job, direction="write", options=reads.options)
            sample.results = (reads, writes)
    return run


def job(name, iops, direction="read", **options):
    return make_result(iops, job=name, direction=direction, options=options)


def test_a_limit_on_the_total_judges_mixed_and_plain_jobs_alike(tmp_path):
    limit = "require: iops >= 2500, where: {direction: total}"
    run = mixed(profile_run(write_profile(tmp_path, limit, experiments=MIX), 2068))
    (target,) = judge(run).targets
    assert [(c.outcome, c.value) for c in target.checks] == [("pass", 2962), ("fail", 2068)]
    assert target.notes == []


def test_a_limit_with_no_direction_stays_on_each_and_says_so(tmp_path):
    limit = "require: iops >= 2000, where: {rw: randrw}"
    (target,) = judge(
        mixed(profile_run(write_profile(tmp_path, limit, experiments=MIX), 2068))
    ).targets
    assert [(c.outcome, c.value) for c in target.checks] == [("pass", 2068), ("fail", 894)]
    assert "direction: total" in target.notes[0]


@pytest.mark.parametrize(
    ("results", "iops", "seconds"),
    [
        ([job("a", 100), job("b", 300)], 400, 1),
        ([job("a", 100), job("b", 300, stonewall="")], 200, 2),
        ([job("a", 100), job("b", 300, startdelay="3")], 100, 4),
        (
            [
                job("a", 100, rw="write", verify="md5"),
                job("a", 300, "write", rw="write", verify="md5"),
            ],
            200,
            2,
        ),
        ([job("a", 100, rw="write"), job("a", 300, "write", rw="write")], 400, 1),
        ([replace(job("a", 100), iops=0, runtime_s=0), job("b", 300)], 400, 1),
    ],
    ids=[
        "together",
        "in turn",
        "delayed",
        "then verified",
        "an imported group",
        "too quick to time",
    ],
)
def test_only_what_ran_at_once_adds_up(results, iops, seconds):
    whole = total(results)
    assert (whole.iops, whole.runtime_s, whole.io_count) == (iops, seconds, 400)


def test_a_totals_percentiles_are_of_all_its_requests():
    fast, slow = job("a", 10000), job("b", 100)
    assert total([fast, slow]).clat.percentile(99) > slow.clat.percentile(90)
    unbinned = replace(slow, clat=make_result(100, histogram=False).clat)
    assert total([fast, unbinned]).clat.percentile(99) is None


def test_group_reporting_joins_jobs_until_a_stonewall():
    joined = {"group_reporting": ""}
    results = [job("a", 1, **joined), job("b", 2, **joined), job("alone", 4)]
    results += [job("c", 8, stonewall="", **joined), job("d", 16, "write", **joined)]
    assert [(r.job, r.iops) for r in totals(results, singles=False)] == [("a+b", 3), ("c+d", 24)]


def test_totals_are_exported_drawn_and_found_only_on_request():
    asked = {"title": "All", "analysis": "figure", "metric": "iops"}
    experiment = make_experiment(
        {"rw": ["randrw"]},
        charts=[Chart(title="All", y=["iops"], where={"direction": "total"})],
        findings=[FindingSpec(**asked, where={"direction": ["total"]}), FindingSpec(**asked)],
    )
    run = mixed(make_run(experiments={"mix": experiment}, iops=2068, noise=0, repeats=2))
    assert [row["iops"] for row in records([run])] == [2068, 894] * 2
    assert [(r["direction"], r["iops"]) for r in records([run], True)] == [("total", 2962)] * 2
    assert [[q.value for q in found.quantities] for found in findings(run)] == [[2962], [2068, 894]]
    (section,) = sections([run], subjects([run]))
    (drawn,) = charts(section, [])[0]["workloads"]
    assert section.workloads[drawn]["direction"] == "total"


def test_a_job_that_waits_for_one_other_runs_beside_the_rest():
    results = [job("a", 100), replace(job("b", 100), runtime_s=3)]
    results += [replace(job("c", 100, wait_for="a"), runtime_s=2)]
    assert (total(results).iops, total(results).runtime_s) == pytest.approx((200, 3))


def test_verifying_reads_are_no_part_of_a_writers_total():
    results = [
        job("a", 9000, rw="randwrite", verify="md5"),
        job("a", 1850, "write", rw="randwrite", verify="md5"),
    ]
    assert totals(results, singles=False) == []
    assert [result.iops for result in totals(results, singles=True)] == [1850]


def test_only_the_users_own_new_group_ends_a_total(tmp_path):
    (tmp_path / "j.fio").write_text(
        "[global]\nsize=1m\ngroup_reporting\n[a]\n[b]\n[c]\nnew_group\n"
    )
    planned = jobfile.parse(plan_for(tmp_path / "j.fio").points[0].job.text, "j", planned=True)
    assert reporting_groups(planned.jobs()) == [["a", "b"], ["c"]]


def test_a_group_does_not_stand_in_for_its_first_job(tmp_path):
    run = profile_run(write_profile(tmp_path, "require: iops >= 5000, where: {direction: total}"))
    for sample in run.samples:
        options = {**sample.results[0].options, "group_reporting": ""}
        sample.experiment = "other"
        sample.results = (job("a", 1000, **options), job("b", 9000, "write", group_reporting=""))
    assert judge(run).outcome == "inconclusive"
