"""Running a job, for workers and commands alike."""

import logging
import time
from contextlib import suppress
from typing import Any

from django.db import OperationalError, transaction
from django.utils.translation import gettext as _

from benchwright.access import audit
from benchwright.errors import Refused
from benchwright.jobs.lease import Lease, LeaseLost
from benchwright.jobs.registry import KINDS
from benchwright.models import Job, JobState

MAX_ATTEMPTS = 5
POLL_SECONDS = 0.3

logger = logging.getLogger(__name__)


def run_job(job_id: int) -> None:
    """Run the job if nobody holds it. Calling this twice, or for a finished job, does nothing."""
    lease = Lease.claim(job_id)
    if lease is None:
        return
    with suppress(LeaseLost), lease.heartbeat():
        result, error = _attempt(lease)
        state = JobState.FAILED if error else JobState.DONE
        with transaction.atomic():
            lease.finish(state, result, error)
            audit(lease.actor, lease.project, f"job.{state}", job=job_id, stage=lease.job.stage)
        if not error and (after := KINDS[lease.job.stage].after):
            after(lease.job)


def _attempt(lease: Lease) -> tuple[dict[str, Any], str]:
    if lease.job.attempts > MAX_ATTEMPTS:
        message = _("Its process died %(count)d times; it may be running out of memory.")
        return {}, message % {"count": MAX_ATTEMPTS}
    try:
        return dict(KINDS[lease.job.stage].work(lease)), ""
    except (LeaseLost, KeyboardInterrupt):
        lease.let_go()
        raise
    except Refused as refusal:
        return refusal.result, str(refusal)
    except (OSError, OperationalError) as error:
        return {}, _("Reading or writing data failed: %(cause)s.") % {"cause": error}
    except Exception as error:
        logger.exception("Job %d failed", lease.job.pk)
        message = _("An unexpected %(kind)s stopped the job; the log has the details.")
        return {}, message % {"kind": type(error).__name__}


def drive(job: Job) -> Job:
    """See a job to its end: run it here, or follow its holder and take over if that one dies."""
    while True:
        if Job.objects.due().filter(pk=job.pk).exists():
            run_job(job.pk)
        job.refresh_from_db()
        if not job.is_active:
            return job
        time.sleep(POLL_SECONDS)
