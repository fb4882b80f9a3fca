"""What each `step` of the playbooks does. The action plugin only adapts Ansible to this."""

from collections.abc import Callable

from fiolab.errors import FiolabError
from fiolab.fleet import standalone
from fiolab.fleet.remote import HostError
from fiolab.fleet.visits import errands, running
from fiolab.fleet.visits.visit import Outcome, Visit

STEPS: dict[str, Callable[[Visit], Outcome]] = {
    "check": errands.check,
    "open": running.open_run,
    "start": running.start_host,
    "follow": running.follow_host,
    "report": lambda visit: standalone.report(visit.run),
    "survey": errands.survey_host,
    "setup": errands.setup_host,
    "clean": errands.clean_host,
}


def perform(step: str, visit: Visit) -> Outcome:
    try:
        return STEPS[step](visit)
    except (FiolabError, HostError) as error:
        return {"failed": True, "refused": isinstance(error, FiolabError), "msg": str(error)}
    except OSError as error:
        cause = f"cannot store results in {error.filename or 'the run folder'}: {error.strerror}"
        return {
            "failed": True,
            "msg": f"{cause}. The host keeps them: make room, then `fiolab resume`.",
        }
