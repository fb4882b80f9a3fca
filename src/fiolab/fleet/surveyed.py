"""The hosts' facts, for the commands that look without measuring."""

from collections.abc import Iterator

from fiolab.collect.facts import read_host
from fiolab.fleet.ansible import Fleet, Order, play
from fiolab.model.plan import HostEntry
from fiolab.model.run import Host
from fiolab.store.folder import natural


def surveyed(fleet: Fleet, targets: list[str]) -> Iterator[tuple[HostEntry, Host]]:
    """A host that did not answer has a `problem`, and no targets."""
    results = play("survey", fleet, Order(targets=targets))
    for name in sorted(results, key=natural):
        result = results[name]
        if result.get("failed"):
            yield HostEntry(name=name), Host(name, [], problem=result["msg"])
        else:
            entry = HostEntry.model_validate(result["entry"])
            yield entry, read_host(entry, result["facts"].encode())
