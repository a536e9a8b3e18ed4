"""Running a job, for workers and commands alike."""

import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from benchwright.access import audit
from benchwright.database import backend, confine_to
from benchwright.database.outages import TROUBLE, explain, has_dropped, reconnect
from benchwright.database.space import with_full_disk
from benchwright.errors import Refused
from benchwright.jobs.lease import Lease, LeaseLost
from benchwright.jobs.registry import JOB_KINDS, Queue
from benchwright.models import Job, JobState

MAX_ATTEMPTS = 5
POLL_SECONDS = 0.3

logger = logging.getLogger(__name__)


# A command takes every queue.
_served = set(Queue)


def serve_only(queues: Iterable[Queue]) -> None:
    _served.intersection_update(queues)


def serves(queue: Queue) -> bool:
    return queue in _served


def run_job(job_id: int) -> None:
    """Run the job if nobody holds it. Calling this twice, or for a finished job, does nothing."""
    lease = Lease.claim(job_id)
    if lease is None:
        return
    facts = {"job": job_id, "stage": lease.job.stage, "attempt": lease.job.attempts}
    logger.info("job.started", extra={"facts": facts})
    outer = backend.project_id
    confine_to(lease.project.pk)
    try:
        with suppress(LeaseLost), lease.heartbeat():
            result, error = _attempt(lease)
            state = JobState.FAILED if error else JobState.DONE
            with transaction.atomic():
                lease.finish(state, result, error)
                audit(lease.actor, lease.project, f"job.{state}", job=job_id, stage=lease.job.stage)
            logger.info(f"job.{state}", extra={"facts": facts})
            if not error and (after := JOB_KINDS[lease.job.stage].after):
                after(lease.job)
            backend.refresh_statistics()
    finally:
        confine_to(outer)


def _attempt(lease: Lease) -> tuple[dict[str, Any], str]:
    if lease.job.attempts > MAX_ATTEMPTS:
        message = _("Its process died %(count)d times; it may be running out of memory.")
        return {}, message % {"count": MAX_ATTEMPTS}
    try:
        return dict(JOB_KINDS[lease.job.stage].work(lease)), ""
    except (LeaseLost, KeyboardInterrupt):
        lease.let_go()
        raise
    except Refused as refusal:
        return refusal.result, with_full_disk(refusal)
    except (OSError, *TROUBLE) as error:
        # No fault of the job's. It is taken up again when its lease has run out.
        if isinstance(error, TROUBLE) and has_dropped(error):
            raise
        return {}, explain(error)
    except Exception as error:
        logger.exception("job.crashed", extra={"facts": {"job": lease.job.pk}})
        message = _("An unexpected %(kind)s stopped the job; the log has the details.")
        return {}, message % {"kind": type(error).__name__}


def run_to_end(job: Job) -> Job:
    """See a job to its end: run it here, or follow its holder and take over if that one dies."""
    while True:
        try:
            if serves(JOB_KINDS[job.stage].queue) and Job.objects.due().filter(pk=job.pk).exists():
                run_job(job.pk)
            job.refresh_from_db()
        except TROUBLE as error:
            if not has_dropped(error):
                raise
            reconnect()
        if not job.is_active:
            return job
        time.sleep(POLL_SECONDS)
