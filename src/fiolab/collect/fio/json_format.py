"""fio's JSON and json+, from 2.0.10 on, also from a client of several servers."""

from datetime import UTC, datetime

from fiolab.collect.fio.json_job import Json, lay_over, read_job
from fiolab.collect.fio.output import Entry, Output, Unreadable, early_end


def read_document(document: Json, messages: str) -> list[Output]:
    """An output for each host."""
    jobs = document.get("jobs", document.get("client_stats"))
    if not jobs or not isinstance(jobs, list):
        raise Unreadable("its JSON lists no jobs")
    shared = None
    if "global options" in document or any("job options" in job for job in jobs):
        shared = lay_over({}, document.get("global options", {}))
    hosts: dict[str | None, list[Entry]] = {}
    for job in jobs:
        if "jobs" in document or job["jobname"] != "All clients":
            host = str(job["hostname"]) if "hostname" in job else None
            hosts.setdefault(host, []).append(read_job(job, shared, messages))
    stamp = document.get("timestamp")
    time = datetime.fromtimestamp(stamp, UTC) if stamp else None
    version = str(document["fio version"]) if "fio version" in document else None
    return [
        Output(tuple(entries), version, time, host, early_end(messages))
        for host, entries in hosts.items()
    ]
