"""What the user asked for, as the manifest of a new run."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from fiolab import __version__
from fiolab.model.experiment import Scale
from fiolab.model.manifest import Manifest
from fiolab.plan.choose import choose
from fiolab.store.folder import new_run_id


def new_manifest(
    what: Sequence[str],
    scale: Scale = "standard",
    values: Mapping[str, Sequence[str]] | None = None,
    repeats: int | None = None,
    base: Path = Path(),
) -> Manifest:
    """`base` is the folder that relative paths in `what` start from."""
    return Manifest(
        fiolab=__version__,
        id=new_run_id(),
        name="+".join(Path(name).stem for name in what),
        created=datetime.now(UTC),
        scale=scale,
        chosen=choose(what, scale, values, repeats, base),
    )
