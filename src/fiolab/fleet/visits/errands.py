"""The steps that need no run folder."""

from fiolab.fleet.remote import HostError, command
from fiolab.fleet.start import Refused
from fiolab.fleet.survey import survey
from fiolab.fleet.visits.visit import Outcome, Visit
from fiolab.store.folder import file_name


def check(visit: Visit) -> Outcome:
    """Runs once, before any host is touched."""
    for host in visit.variables["ansible_play_hosts_all"]:
        visit.entry(host)
    return {}


def survey_host(visit: Visit) -> Outcome:
    remote = visit.remote()
    _, raw = survey(remote)
    return {"entry": remote.entry.model_dump(), "facts": raw.decode(errors="replace")}


def setup_host(visit: Visit) -> Outcome:
    remote = visit.remote()
    if remote.entry.fio:
        return {"msg": f"nothing to install: fiolab_fio names {remote.entry.fio}"}
    said = remote.call(["setup"], "setup", patience=1800).readings[""]
    if installed := said.text("installed"):
        return {"changed": True, "msg": f"installed {installed}"}
    return {"msg": f"{said.text('present')} is installed already"}


def clean_host(visit: Visit) -> Outcome:
    known, chosen = visit.variables["groups"]["all"], visit.variables["ansible_play_hosts_all"]
    left_out = set(known) - set(chosen)
    said = visit.remote().call(["visits"], command("clean", *map(file_name, left_out))).readings[""]
    if holder := said.text("busy"):
        raise Refused(f"the host is busy with {holder}. End it first, with `fiolab stop`.")
    if stuck := said.all("kept") + said.all("unrestored"):
        raise HostError(
            f"cannot undo {', '.join(stuck)}. Is it unmounted or read-only, or is --become needed?"
        )
    if "cleaned" not in said:
        return {"msg": "nothing to clean"}
    parts = [f"removed {said.text('cleaned')}"]
    parts += [f"the test files of run {run}" for run in said.all("removed")]
    parts += [f"{len(lost)} samples never collected" for lost in [said.all("unfetched")] if lost]
    parts += [f"but not run {run}, whose host was left out" for run in said.all("spared")]
    return {"changed": True, "msg": ", ".join(parts)}
