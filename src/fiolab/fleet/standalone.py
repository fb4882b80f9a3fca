"""Opens and closes a run under plain `ansible-playbook`, where no `fiolab` command does."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from fiolab.errors import Exit, FiolabError, suggest
from fiolab.fleet.inventory_files import check_source
from fiolab.model.experiment import Scale
from fiolab.spec.request import new_manifest
from fiolab.store.folder import RunFolder, default_path


def create_run(variables: Mapping[str, Any]) -> RunFolder:
    given = variables["hostvars"][variables["inventory_hostname"]]
    if "fiolab_what" not in given:
        raise FiolabError("Say what to run, such as: -e fiolab_what=demo")
    scale, repeats = given.get("fiolab_scale", "standard"), str(given.get("fiolab_repeats", 0))
    if scale not in get_args(Scale):
        raise FiolabError(f"fiolab_scale cannot be '{scale}'. {suggest(scale, get_args(Scale))}")
    if not repeats.isdecimal() or len(repeats) > 18:
        raise FiolabError(
            f"fiolab_repeats cannot be '{repeats[:40]}'. Give a whole number of samples."
        )
    if not isinstance(values := given.get("fiolab_set", {}), Mapping):
        raise FiolabError("""fiolab_set takes keys and values: -e '{"fiolab_set": {"bs": "4k"}}'""")
    sources = [str(source) for source in variables["ansible_inventory_sources"]]
    for source in sources:
        check_source(Path(source))
    manifest = new_manifest(
        _listed(given["fiolab_what"]),
        scale,
        {str(key): _listed(value) for key, value in values.items()},
        int(repeats) or None,
    )
    manifest.inventory = sources
    out = Path(given["fiolab_out"]) if "fiolab_out" in given else default_path(manifest.name)
    return RunFolder.create(out, manifest)


def _listed(value: object) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list) else str(value).split(",")


def report(folder: RunFolder) -> dict[str, Any]:
    """Fails the play wherever `fiolab run` would not exit 0."""
    from fiolab.analysis.outcome import run_outcome
    from fiolab.collect.load import load_run
    from fiolab.report import verdicts
    from fiolab.report.page import write_report

    run = load_run(folder.path)
    write_report([run], folder.report)
    outcome, measured = run_outcome(run), any(sample.status == "ok" for sample in run.samples)
    gaps = ("failed", "missing") if measured else ("failed", "missing", "skipped")
    lines = [f"{s.host}: {s.reason}" for s in run.samples if s.status in gaps]
    lines += [f"{host.name}: {host.problem}" for host in run.hosts if host.problem]
    lines += [
        f"{target.host} {target.target}: {check.limit}: {check.outcome}: {verdicts.sentence(check)}"
        for target in outcome.verdict.targets
        for check in target.checks
        if check.outcome != "pass"
    ]
    lines += outcome.verdict.problems
    lines += [verdicts.headline(outcome.verdict)] if outcome.verdict.targets else []
    lines += [] if measured else ["Nothing was measured."]
    message = "\n".join([f"The report is {folder.report}", *dict.fromkeys(lines)])
    return {"changed": True, "failed": outcome.exit != Exit.OK, "msg": message}
