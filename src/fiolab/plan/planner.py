"""Makes a host's plan: every point on every target, the files they need, and any refusal."""

from collections.abc import Sequence

from fiolab import units
from fiolab.errors import FiolabError
from fiolab.model.facts import HostFacts
from fiolab.model.manifest import Manifest
from fiolab.model.plan import Job, Plan, Point
from fiolab.model.run import Target
from fiolab.plan.choose import check_size
from fiolab.plan.estimate import estimate
from fiolab.plan.layout import layout_job, longest
from fiolab.plan.points import Draft, drafts

# For the filesystem's own records, and so that no neighbour finds the disk full.
_SPARE_BYTES = 16 * units.MIB


def make_plan(manifest: Manifest, host: HostFacts, targets: Sequence[Target]) -> Plan:
    check_size(manifest.chosen, len(targets))
    plan = Plan()
    for number, target in enumerate(targets):
        planned: set[object] = set()
        plan.space_bytes[number] = 0
        for position, chosen in enumerate(manifest.chosen):
            # Two suites may ask for the same point, which is still one point.
            fresh = [
                draft
                for draft in drafts(chosen, host, target.facts)
                if (key := (chosen.name, *sorted(draft.params.items()))) not in planned
                and not planned.add(key)  # type: ignore[func-returns-value]
            ]
            _add(plan, number, target, position, fresh, chosen.experiment.repeats)
        if refusal := unusable(target) or _too_small(target, plan.space_bytes[number]):
            plan.refusals[number] = refusal
    if manifest.parallel_targets and any(point.settings for point in plan.points):
        raise FiolabError("Settings cannot be swept on targets at once. Drop --parallel-targets.")
    return plan


def _add(
    plan: Plan, number: int, target: Target, position: int, fresh: list[Draft], repeats: int
) -> None:
    made = longest(draft.made for draft in fresh)
    used = longest(draft.used for draft in fresh)
    plan.space_bytes[number] = max(plan.space_bytes[number], sum(longest([made, used]).values()))
    missing = {name: size for name, size in used.items() if name not in made}
    layout = estimate(layout_job(missing), target.facts) if missing else None
    numbered: dict[str, int] = {}

    def need(job: Job) -> int:
        if job.text not in numbered:
            numbered[job.text] = len(plan.preparations)
            plan.preparations.append(job)
        return numbered[job.text]

    plan.points += [
        Point(
            target=number,
            chosen=position,
            params=draft.params,
            repeats=repeats,
            skip=draft.skip,
            job=draft.job,
            warm_up=draft.warm_up,
            needs=[need(job) for job in (layout, draft.prepare) if job and draft.job],
            settings=draft.settings,
            cached=draft.cached,
        )
        for draft in fresh
    ]


def unusable(target: Target) -> str | None:
    """Why nothing can be measured there."""
    match target.facts.kind:
        case "missing":
            return f"{target.path} does not exist. Create the folder, or mount the device there."
        case "block":
            return f"{target.path} is a block device. Mount it, and name a folder on it."
        case "other":
            return f"{target.path} is neither a folder nor a block device. Name a folder."
    if not target.facts.writable:
        return f"{target.path} is not writable. Mend its permissions or mount, or use --become."
    return None


def _too_small(target: Target, needed: int) -> str | None:
    free = target.facts.free_bytes
    if free is None or not needed or needed + _SPARE_BYTES <= free:
        return None
    return (
        f"{target.path} has {units.format_size(free)} free, and the test files need "
        f"{units.format_size(needed + _SPARE_BYTES)}. Free some space, or use a smaller "
        "--scale or size."
    )
