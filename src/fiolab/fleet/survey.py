"""Asks a host for its facts, and gives it a fio if it has none."""

import hashlib
from pathlib import Path

from fiolab.collect.facts import read_host
from fiolab.collect.health import health
from fiolab.collect.readings import Readings
from fiolab.deploy.cache import arch_of, cached_fio
from fiolab.fleet.remote import HostError, Remote, command
from fiolab.model.facts import HostFacts
from fiolab.model.plan import TargetEntry
from fiolab.model.run import Host
from fiolab.store.files import write_whole
from fiolab.store.folder import HostFolder


def survey(remote: Remote) -> tuple[Host, bytes]:
    """The host and its raw facts. Changes nothing there. Fills in the entry's default target."""
    entry = remote.entry
    targets = [
        command(step, number, target.path)
        for number, target in enumerate(entry.targets)
        for step in ("target_facts", "guard_facts")
    ]
    reply = remote.call(
        ["facts", "cpu", "energy", "thermal", "health", "guard"],
        "host_facts",
        f'{command("fio_facts", entry.fio or "fio")} "$state/fio"',
        *("cpu_facts", "energy_facts", "thermal_facts"),
        *(targets or ['target_facts 0 "$scratch"']),
        patience=120 + 60 * len(entry.targets),
    )
    if not entry.targets:
        path = "/data/local/tmp" if reply.readings["host"].text("android") else "/var/tmp"
        entry.targets, entry.default_target = [TargetEntry(name=path, path=path)], True
    host = read_host(entry, reply.raw)
    if host.facts.system != "Linux":
        raise HostError(
            f"this host runs {host.facts.system}, and fiolab measures Linux and Android. "
            "Name such hosts in an inventory, with -i."
        )
    return host, reply.raw


def note_health(remote: Remote, folder: HostFolder) -> None:
    """Takes the facts again after a run, where its devices tell their health."""
    if any(map(health, Readings(folder.facts.read_bytes()).named("target"))):
        write_whole(folder.facts_after, survey(remote)[1])


def fio_to_push(wanted: str | None, facts: HostFacts) -> Path | None:
    """The file on this machine that the host should use, unless it has a fio of its own."""
    if facts.fio and facts.fio != f"{facts.state_dir}/fio":
        return None
    if wanted:
        path = Path(wanted).expanduser()
        return path if path.is_file() else None
    return cached_fio(facts.arch or "")


def missing_fio(wanted: str | None, facts: HostFacts) -> str | None:
    """Why the host will have no fio to run, and how to fix that."""
    pushed = facts.fio == f"{facts.state_dir}/fio"
    if fio_to_push(wanted, facts) or (facts.fio and not (wanted and pushed)):
        return None
    if wanted:
        return (
            f"fiolab_fio is {wanted}, which does not run on the host and is no file here. Fix it."
        )
    arch = arch_of(facts.arch or "")
    ways = [] if facts.android else ["`fiolab setup` to install it"]
    ways += [f"`fiolab build-fio --arch {arch}` to make one for fiolab to push"] if arch else []
    return f"fio is not installed. Run {', or '.join(ways) or 'a static fio, with fiolab_fio'}."


def survey_with_fio(remote: Remote) -> tuple[Host, bytes]:
    host, raw = survey(remote)
    if problem := missing_fio(remote.entry.fio, host.facts):
        raise HostError(problem)
    binary = fio_to_push(remote.entry.fio, host.facts)
    if not binary or host.facts.busy:
        return host, raw
    data = binary.read_bytes()
    sums = (hashlib.sha256(data).hexdigest(), hashlib.md5(data, usedforsecurity=False).hexdigest())
    if "current" not in remote.call(["visits"], command("check_fio", *sums)).readings[""]:
        remote.send(data, f"{host.facts.state_dir}/fio.partial.{remote.run_id}")
        remote.call(["visits"], command("install_fio", *sums))
        host, raw = survey(remote)
    if not host.facts.fio:
        raise HostError(
            f"{binary} does not run on this {host.facts.arch} host. It must be a static fio for "
            "that architecture, and fiolab_state_dir must not be mounted noexec."
        )
    return host, raw
