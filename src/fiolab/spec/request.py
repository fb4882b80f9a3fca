"""What the user asked for, as the manifest of a new run."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from fiolab import __version__
from fiolab.errors import FiolabError
from fiolab.model.experiment import Scale
from fiolab.model.manifest import Manifest
from fiolab.model.profile import FEWEST_SAMPLES
from fiolab.spec import catalog
from fiolab.spec.choose import choose
from fiolab.spec.document import Document
from fiolab.spec.limits import read_profile
from fiolab.spec.profiles import is_profile
from fiolab.store.folder import new_run_id


def new_manifest(
    what: Sequence[str],
    scale: Scale = "standard",
    values: Mapping[str, Sequence[str]] | None = None,
    repeats: int | None = None,
    base: Path = Path(),
    precision: float | None = None,
) -> Manifest:
    """`base` is the folder that relative paths in `what` start from."""
    paths = [catalog.find(name, base) for name in what]
    profiles = [p for p in paths if p.suffix.lower() != ".fio" and is_profile(Document(p))]
    if len(set(profiles)) > 1:
        raise FiolabError(
            "A run is judged by one profile. Run them one at a time, or judge a finished run by "
            "another with `fiolab qualify RUN --profile NAME`."
        )
    if repeats and repeats < FEWEST_SAMPLES and (profiles or precision):
        raise FiolabError(
            f"{'A profile' if profiles else '--precision'} takes at least {FEWEST_SAMPLES} samples "
            "of a point. Raise --repeats, or leave it out."
        )
    chosen = choose(what, scale, values, repeats, base)
    for one in chosen if precision else ():
        # An experiment that is run once has a yes or no for an answer.
        if one.experiment.repeats > 1:
            one.experiment.repeats = max(one.experiment.repeats, FEWEST_SAMPLES)
    return Manifest(
        fiolab=__version__,
        id=new_run_id(),
        name="+".join(Path(name).stem for name in what),
        created=datetime.now(UTC),
        scale=scale,
        chosen=chosen,
        precision=precision,
        profile=read_profile(profiles[0]) if profiles else None,
    )
