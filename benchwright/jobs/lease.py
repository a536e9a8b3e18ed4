"""Holding a job: claiming it, keeping it, and committing only while it is held."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

from django.db import Error, connection, transaction
from django.db.models import F
from django.utils import timezone

from benchwright.access import Actor
from benchwright.database import backend
from benchwright.database.locks import lock_curating, lock_project
from benchwright.models import EntryPoint, Job, JobState, Project
from benchwright.models.notices import notices_in

LEASE = timedelta(seconds=15)
HEARTBEAT_SECONDS = 3
_STATISTICS_SECONDS = 1
_TAKEOVER_WAIT_SECONDS = 0.5
# The grace period: how long a cancelled job waits for model calls that are in flight.
GRACE = timedelta(seconds=20)
# The phases in which it can have such calls.
CALLING_PHASES = ("asking", "stopping")


class LeaseLost(Exception):
    """The job was cancelled or taken over, so this holder must write nothing more."""


class Lease:
    """A stage's handle on the job that it is working on."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.project = job.project
        self.options = job.options
        self.actor = Actor(job.started_by, EntryPoint.JOB)
        self._phase_started = time.monotonic()
        self._done_at_phase_start = 0
        self._statistics_refreshed_at = 0.0

    @classmethod
    def claim(cls, job_id: int) -> "Lease | None":
        """Take the job if it is due. None if someone else holds it, or it has ended."""
        if Job.objects.due().filter(pk=job_id, state=JobState.RUNNING).exists():
            # The holder may be alive, with its heartbeat stuck behind a long write on SQLite. So
            # wait for that write too, and give the heartbeat time to get through.
            Job.objects.filter(pk=job_id).update(lease=F("lease"))
            time.sleep(_TAKEOVER_WAIT_SECONDS)
        secret = secrets.token_hex(16)
        # The row count says who won, however many workers were sent this id.
        won = (
            Job.objects.due()
            .filter(pk=job_id)
            .update(
                state=JobState.RUNNING,
                lease=secret,
                run_after=timezone.now() + LEASE,
                attempts=F("attempts") + 1,
            )
        )
        job = Job.objects.filter(pk=job_id, lease=secret).first() if won else None
        if job is None:
            return None
        lease = cls(job)
        if _expires_soon(job.run_after):
            with suppress(LeaseLost):
                lease.renew()
        return lease

    def renew(self, **fields: Any) -> None:
        """Extend the lease, and write these fields of the job. Raises `LeaseLost`."""
        held = Job.objects.filter(pk=self.job.pk, lease=self.job.lease, state=JobState.RUNNING)
        ends = timezone.now() + LEASE
        if not held.update(**{"run_after": ends, **fields}):
            raise LeaseLost
        if _expires_soon(ends) and "state" not in fields:
            self.renew()

    @contextmanager
    def commit(
        self, *, advance: int = 0, lock: Callable[[Project], None] = lock_project
    ) -> Iterator[None]:
        """A transaction that holds one chunk's results, the checkpoint and the progress."""
        with transaction.atomic():
            lock(self.project)
            self.renew()
            yield
            # Only attempts that get nowhere count against the job, so restarts do not fail it.
            fresh = {"attempts": 1} if advance else {}
            self.advance(
                advance,
                checkpoint=self.job.checkpoint,
                warnings=self.job.warnings,
                notices=notices_in(self.job.warnings),
                **fresh,
            )
        if time.monotonic() - self._statistics_refreshed_at > _STATISTICS_SECONDS:
            backend.refresh_statistics()
            self._statistics_refreshed_at = time.monotonic()

    def count(self, done: int) -> None:
        """Progress in work whose results are stored already."""
        with self.commit(advance=done, lock=lock_curating):
            pass

    def begin(self, phase: str, *, total: int = 0, done: int = 0, subject: str = "") -> None:
        """Start a phase, which has its own progress bar."""
        self.job.total = total
        self.job.done = done
        self._phase_started = time.monotonic()
        self._done_at_phase_start = done
        self.renew(phase=phase, phase_subject=subject, total=total, done=done, expected_at=None)

    def advance(self, count: int, **fields: Any) -> None:
        job = self.job
        job.done += count
        if job.total and job.done > self._done_at_phase_start:
            pace = (time.monotonic() - self._phase_started) / (job.done - self._done_at_phase_start)
            left = timedelta(seconds=pace * (job.total - job.done))
            fields["expected_at"] = timezone.now() + left
        self.renew(done=job.done, total=job.total, **fields)

    def end_grace_period(self) -> None:
        """No calls are in flight any more, so the next job of this lane need not wait."""
        jobs = self.job.same_lane()
        jobs.filter(pk=self.job.pk, lease=self.job.lease).update(phase="")
        waiting = jobs.filter(state__in=[JobState.QUEUED, JobState.CANCELLED])
        waiting.filter(run_after__gt=timezone.now()).update(run_after=timezone.now())

    def warn(self, message: str) -> None:
        if message not in self.job.warnings:
            self.job.warnings.append(message)

    def finish(self, state: JobState, result: dict[str, Any], error: str = "") -> None:
        self.renew(
            state=state,
            result=result,
            error=error,
            warnings=self.job.warnings,
            notices=notices_in(self.job.warnings, error),
            lease="",
            finished_at=timezone.now(),
        )


@contextmanager
def heartbeat(renew: Callable[[], None]) -> Iterator[None]:
    """Keep a lease from another thread, however long the work inside takes."""
    stop = threading.Event()

    def beat() -> None:
        with suppress(LeaseLost):
            while not stop.wait(HEARTBEAT_SECONDS):
                try:
                    renew()
                except Error:
                    # No reason to give up: the next beat may get through.
                    connection.close()
        connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _expires_soon(end: datetime) -> bool:
    """Whether under half a lease is left, as when the renewal had to wait for another write."""
    return end - timezone.now() < LEASE / 2
