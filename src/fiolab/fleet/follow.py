"""Follows a started host: fetches its finished samples, and notices when it has ended."""

import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from fiolab.collect.readings import Section
from fiolab.fleet import format1
from fiolab.fleet.meters import read_clock
from fiolab.fleet.outbox import Outbox
from fiolab.fleet.remote import Remote, Unreachable, command
from fiolab.fleet.revision import revise_plan
from fiolab.fleet.start import start
from fiolab.fleet.survey import note_health
from fiolab.model.manifest import Manifest
from fiolab.model.plan import Plan, Progress, point_of, repeat_of
from fiolab.plan.steps import WRITE_UNIT, seconds_for, write_limit
from fiolab.store.folder import HostFolder
from fiolab.units import format_size, plural

_LINGER_S = 3
_MOST_STARTS = 5
_LEAST_SILENCE_S = 20
_RESUME = "`fiolab resume` measures the rest"


@dataclass
class Follower:
    remote: Remote
    manifest: Manifest
    folder: HostFolder
    plan: Plan
    progress: Progress
    stop_requested: Callable[[], bool] = lambda: False
    # False where the user only asked to look.
    may_start: bool = True
    _stop_sent: bool = False

    @cached_property
    def _outbox(self) -> Outbox:
        adopted = format1.adopt(self.remote, self.manifest, self.progress)
        return Outbox(self.remote, self.folder, self.plan, unlabelled=adopted)

    def wait(self, interval: float, abandoned: Callable[[], bool], may_linger: bool) -> None:
        """Sleeps until the next poll is due, or until the host should end if that is sooner."""
        seen, end = self.progress.seen or 0, self.progress.expected_end or 0
        # The later a host is, the less its estimate is worth hurrying for.
        hurried = max(end - 1 if may_linger else end + 1, seen + (seen - end) / 2)
        due = seen + interval if self.progress.lost else min(seen + interval, hurried)
        while time.time() < due and not abandoned():
            if self.stop_requested() and not self._stop_sent and not self.progress.lost:
                return
            time.sleep(min(max(due - time.time(), 0), 0.5))

    def poll(self, may_linger: bool = False) -> None:
        """A lost connection is no failure until the host's patience has run out."""
        progress = self.progress
        try:
            # Waiting on the host for the last seconds saves both polls and delay.
            near_end = (progress.expected_end or 0) - time.time() < _LINGER_S
            status = self._fetch(_LINGER_S if may_linger and near_end else 0)
            if self.remote.entry.metered:
                read_clock(self.remote, self.folder)
            if status.text("runner") == "running":
                progress.unconfirmed_starts = 0
                self._withdraw_needless()
                self._note_activity(status)
                self._check_pulse(status)
            else:
                self._conclude(status)
            progress.lost = None
        except Unreachable as error:
            progress.lost = progress.lost or time.time()
            progress.doing = "connection lost; trying again"
            patience = 0 if self.stop_requested() else self.remote.entry.reconnect_seconds
            if time.time() - progress.lost >= patience:
                progress.state = "failed"
                progress.problem = (
                    f"contact was lost: {str(error).rstrip('.')}. If the host is up it carries "
                    "on, and `fiolab resume` collects the rest."
                )
        progress.seen = time.time()
        self.folder.write_progress(progress)

    def recover(self) -> Section:
        """Fetches all that the host holds and this machine lacks, and gives the runner's status."""
        status = self._fetch()
        if status.text("runner") != "absent":
            self._fetch_lost()
        self._outbox.acknowledge()
        limit = self.manifest.max_written_bytes
        changed = self.progress.max_written_bytes not in (None, limit)
        if changed and status.text("runner") == "running":
            self.remote.call(["visits"], command("change_limit", write_limit(self.manifest)))
            self.progress.max_written_bytes = limit
        return status

    def _fetch(self, linger: int = 0) -> Section:
        stopping = self.stop_requested()
        status = self._outbox.fetch(*["stop_run"] * stopping, command("poll", linger))
        self._stop_sent = stopping
        written = self.progress.written_bytes
        for key in status.prefixed("written."):
            number = int(key.removeprefix("written."))
            written[number] = max(written.get(number, 0), (status.number(key) or 0) * WRITE_UNIT)
        return status

    def _fetch_lost(self) -> None:
        """The host keeps what it has sent, in case a power cut here loses it or leaves it short."""
        self._outbox.set_aside_damaged()
        if missing := self._count():
            self._outbox.refetch(missing)

    def _withdraw_needless(self) -> None:
        steady = any(one.experiment.steady_state for one in self.manifest.chosen)
        if steady and self.progress.done < len(self.folder.collected()):
            before = set(self.plan.samples())
            revise_plan(self.manifest, self.folder, self.plan, more=False)
            if needless := before - set(self.plan.samples()):
                self.remote.call(["visits"], command("withdraw", *needless))

    def _count(self) -> set[str]:
        """Brings the progress up to date, and gives the samples that are still missing."""
        wanted = set(self.plan.samples())
        remaining = wanted - self.folder.collected()
        self.progress.total, self.progress.done = len(wanted), len(wanted) - len(remaining)
        return remaining

    def _note_activity(self, status: Section) -> None:
        progress, now = self.progress, time.time()
        remaining = self._count()
        current = next((s for s in reversed(status.all("now")) if s in remaining), None)
        if "prepare" in status.all("now"):
            progress.doing = "writing test files"
        elif current:
            point = self.plan.points[point_of(current)]
            chosen = self.manifest.chosen[point.chosen]
            swept = {
                k: v for k, v in point.params.items() if chosen.experiment.parameters[k].values[1:]
            }
            about = f"{chosen.name} {chosen.experiment.describe(swept)}".strip()
            progress.doing = f"{about}, repeat {repeat_of(current)}"
        # The plan's guess of what is left, corrected by how its guesses have held so far.
        left = seconds_for(self.plan, remaining, prepared=self.folder.collected())
        guessed, taken = progress.planned_seconds - left, now - (progress.started or now)
        if left != progress.left_seconds:
            pace = (taken + 10) / (max(guessed, 0) + 10)
            under_way = min((now - (progress.seen or now)) / 2, left / max(len(remaining), 1))
            progress.left_seconds, progress.expected_end = left, now + left * pace - under_way

    def _check_pulse(self, status: Section) -> None:
        """A runner cannot report a hang of the filesystem that it would write the report to."""
        progress, now = self.progress, time.time()
        pulse = zlib.crc32("".join(status.all("pulse")).encode())
        # The runner of a run in format 1 has no watchdog to give it one.
        if pulse != progress.pulse or not progress.pulsed or self._outbox.unlabelled:
            progress.pulse, progress.pulsed = pulse, now
        elif now - progress.pulsed > max(self.remote.entry.reconnect_seconds, _LEAST_SILENCE_S):
            progress.state, progress.doing = "failed", ""
            progress.problem = (
                "the runner has stopped responding. The filesystem of its state folder may be "
                "frozen, or its device dead: check that and dmesg, then run `fiolab resume`."
            )

    def _conclude(self, status: Section) -> None:
        progress, runner = self.progress, status.text("runner")
        if runner != "absent":
            self._fetch_lost()
        stopped = "stopped" in status or self.stop_requested()
        unfinished = self._count()
        may_start = self.may_start and not stopped
        revise_plan(self.manifest, self.folder, self.plan, more=may_start and not unfinished)
        remaining, troubles = self._count(), self._troubles(status)
        retry = may_start and 0 < progress.unconfirmed_starts < _MOST_STARTS
        if remaining and not troubles and (retry or not unfinished):
            self._start_again()
            return
        if runner == "dead" and remaining:
            self._outbox.acknowledge()
            # Its test files stay, so that a resumed run need not write them again.
            troubles.append(
                f"the runner was killed, or the host rebooted. {_RESUME}; "
                "`fiolab clean` removes its test files instead."
            )
        else:
            # The host forgets these too, and its reply may be lost.
            progress.problem = " ".join(troubles) or None
            troubles += self._forget()
        progress.doing, progress.state = "", "failed" if troubles or remaining else "done"
        if remaining and not troubles:
            progress.state = "stopped" if stopped else "failed"
            troubles.append(f"{self._why_unfinished(status, stopped, remaining)} {_RESUME}.")
        progress.problem, progress.unconfirmed_starts = " ".join(troubles) or None, 0
        note_health(self.remote, self.folder)

    def _troubles(self, status: Section) -> list[str]:
        if status.text("runner") == "absent":
            return [self.progress.problem] if self.progress.problem else []
        troubles = [note for key in status.prefixed("abandoned.") for note in status.all(key)]
        troubles += [f"a setting could not be restored: {s}." for s in status.all("unrestored")]
        if limited := sorted({int(number) for number in status.all("limited") if number.isdigit()}):
            targets, written = self.remote.entry.targets, self.progress.written_bytes
            taken = ", ".join(
                f"{format_size(written.get(n, 0))} to {targets[n].path}" for n in limited
            )
            limit = format_size(self.manifest.max_written_bytes)
            troubles.append(
                f"writing was stopped by the limit of {limit} for each target, after {taken}. "
                "To go on, give `fiolab resume` a higher --max-written."
            )
        if state := status.text("full"):
            troubles.append(f"cannot write results in {state}. Is its disk full?")
        if left := self._outbox.left:
            sample = min(left)
            troubles.append(
                f"{plural(len(left), 'sample')} could not be accepted, and the host keeps them "
                f"until `fiolab clean`. The first is {sample}: {left[sample]}."
            )
        return list(dict.fromkeys(troubles))

    def _forget(self) -> list[str]:
        said = self._outbox.forget()
        troubles = [
            f"{path} could not be removed; `fiolab clean` tries again." for path in said.all("kept")
        ]
        if "unfetched" in said and not self._outbox.left:
            troubles.append("the host still holds samples. `fiolab resume` collects them.")
        return troubles

    def _start_again(self) -> None:
        """For extra repeats, or because the connection was lost while the host was started."""
        progress = self.progress
        attempts = progress.unconfirmed_starts = progress.unconfirmed_starts + 1
        self._forget()
        for name, value in start(self.remote, self.manifest, self.folder, progress.written_bytes):
            setattr(progress, name, value)
        if progress.unconfirmed_starts:
            progress.unconfirmed_starts = attempts

    def _why_unfinished(self, status: Section, stopped: bool, remaining: set[str]) -> str:
        if stopped:
            return "the run was stopped."
        if self.progress.unconfirmed_starts:
            return "the connection was lost before the host was started."
        if status.text("runner") == "absent":
            return "the host no longer holds the run; was it cleaned?"
        if short := remaining & self.folder.discounted():
            return (
                f"{plural(len(short), 'sample')} arrived incomplete, as after a power cut or on a "
                f"full disk; what came is in {self.folder.incomplete}."
            )
        return f"the runner ended early ({status.text('log') or 'it left no reason'})."
