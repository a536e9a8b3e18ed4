"""Running a job, for workers and commands alike."""

import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from django.db import transaction

from benchwright.access import audit
from benchwright.database import backend
from benchwright.database.locks import lock_curating, lock_project
from benchwright.database.outages import DATABASE_ERRORS, connection_was_lost, explain, reconnect
from benchwright.database.space import with_full_disk
from benchwright.errors import Refused
from benchwright.jobs.delivery import announce_job
from benchwright.jobs.lease import Lease, LeaseLost, heartbeat
from benchwright.jobs.registry import JOB_KINDS, Queue
from benchwright.jobs.spreading import clear_leftovers
from benchwright.models import Job, JobState
from benchwright.notices import Notice

MAX_ATTEMPTS = 5
POLL_SECONDS = 0.3

logger = logging.getLogger(__name__)


# The queues whose jobs this process runs. A worker may narrow them; a command runs all.
_served = set(Queue)
# The ids of the jobs that this process is running.
_held: list[int] = []


class _JobOutcome(NamedTuple):
    result: dict[str, Any]
    # Empty if the job succeeded.
    error: str = ""


def serve_only(queues: Iterable[Queue]) -> None:
    _served.intersection_update(queues)


def serves(queue: Queue) -> bool:
    return queue in _served


def holds(job_id: int) -> bool:
    return job_id in _held


def run_job(job_id: int) -> None:
    """Run the job if nobody holds it. Calling this twice, or for a finished job, does nothing."""
    lease = Lease.claim(job_id)
    if lease is None:
        return
    facts = {"job": job_id, "stage": lease.job.stage, "attempt": lease.job.attempts}
    logger.info("job.started", extra={"facts": facts})
    _held.append(job_id)
    try:
        with suppress(LeaseLost), heartbeat(lease.renew):
            result, error = _attempt(lease)
            state = JobState.FAILED if error else JobState.DONE
            with transaction.atomic():
                # A submission that saw an incidental job running must be in before `after` looks.
                lock = lock_project if JOB_KINDS[lease.job.stage].incidental else lock_curating
                lock(lease.project)
                lease.finish(state, result, error)
                lease.job.chunks.all().withdraw()
                audit(lease.actor, lease.project, f"job.{state}", job=job_id, stage=lease.job.stage)
            logger.info(f"job.{state}", extra={"facts": facts})
            after = JOB_KINDS[lease.job.stage].after
            if after and not error:
                after(lease.job)
            backend.refresh_statistics()
    finally:
        _held.remove(job_id)


def _attempt(lease: Lease) -> _JobOutcome:
    if lease.job.attempts > MAX_ATTEMPTS:
        message = Notice(
            "Its process died %(count)d times; it may be running out of memory.",
            count=MAX_ATTEMPTS,
        )
        return _JobOutcome({}, message)
    try:
        clear_leftovers(lease)
        return _JobOutcome(dict(JOB_KINDS[lease.job.stage].work(lease)))
    except (LeaseLost, KeyboardInterrupt):
        lease.end_grace_period()
        raise
    except Refused as refusal:
        return _JobOutcome(refusal.result, with_full_disk(refusal))
    except (OSError, *DATABASE_ERRORS) as error:
        # A lost connection does not fail the job. It is run again when its lease has expired.
        if isinstance(error, DATABASE_ERRORS) and connection_was_lost(error):
            raise
        return _JobOutcome({}, explain(error))
    except Exception as error:
        logger.exception("job.crashed", extra={"facts": {"job": lease.job.pk}})
        message = Notice(
            "An unexpected %(kind)s stopped the job; the log has the details.",
            kind=type(error).__name__,
        )
        return _JobOutcome({}, message)


def run_to_end(job: Job) -> Job:
    """See a job to its end: run it here, or follow its holder and take over if that one dies."""
    if not serves(JOB_KINDS[job.stage].queue):
        announce_job(job)
    while True:
        try:
            if serves(JOB_KINDS[job.stage].queue) and Job.objects.due().filter(pk=job.pk).exists():
                run_job(job.pk)
            job.refresh_from_db()
        except DATABASE_ERRORS as error:
            if not connection_was_lost(error):
                raise
            reconnect()
        if not job.is_active:
            return job
        time.sleep(POLL_SECONDS)
