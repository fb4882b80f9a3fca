"""Takes over a run in format 1, which a host keeps under the run's id alone."""

from fiolab.fleet.remote import Remote, command
from fiolab.model.manifest import Manifest
from fiolab.model.plan import Progress


def adopt(remote: Remote, manifest: Manifest, progress: Progress) -> bool:
    """Points `remote` at that run, unless it is that of another name for the same machine.

    Its samples do not name their host, so the targets that it measures have to tell.
    """
    if manifest.format != 1 or (progress.state == "refused" and not progress.started):
        return False
    lanes = remote.call(["visits"], command("lanes_of", manifest.id)).readings[""].all("lane")
    own = tuple(
        f"{command(step, number, target.path)} "
        for number, target in enumerate(remote.entry.targets)
        for step in ("target", "device")
    )
    if not lanes or not all(lane.startswith(own) for lane in lanes):
        return False
    remote.run_id = manifest.id
    return True
