"""What a finished run comes to, the same for the command and for the playbook."""

from dataclasses import dataclass

from fiolab.analysis.qualify.devices import devices
from fiolab.analysis.qualify.verdict import judge
from fiolab.analysis.repeats import imprecise
from fiolab.errors import Exit, worst
from fiolab.model.run import Run
from fiolab.model.verdict import Verdict


@dataclass
class RunOutcome:
    verdict: Verdict
    # By host and target: how many points did not reach `--precision`.
    imprecise: dict[tuple[str, str], int]
    exit: Exit


def run_outcome(run: Run) -> RunOutcome:
    verdict = judge(run)
    short = {
        (device.host.name, device.target.name): count
        for device in (devices(run) if run.manifest.precision else ())
        if (count := len(list(imprecise(run.manifest, device))))
    }
    # Skipped points are no gap beside measured ones, but alone they are no success.
    measured = run.complete and any(sample.status == "ok" for sample in run.samples)
    code = worst(
        Exit.OK if measured and not short else Exit.INCOMPLETE,
        verdict.exit if verdict.profile or verdict.targets else Exit.OK,
    )
    return RunOutcome(verdict, short, code)
