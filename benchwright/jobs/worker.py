"""The Celery worker, and the poller that feeds it the ids of due jobs."""

import logging
import os
import threading
import time
import warnings

from celery import Celery, signals
from django.db import DatabaseError, connection

from benchwright.jobs.runner import POLL_SECONDS, run_job
from benchwright.models import Job

THREADS = 4
# A due job is sent again after this long, in case its message was lost or its holder died.
RESEND_SECONDS = 5

logger = logging.getLogger(__name__)

app = Celery("benchwright", broker="memory://localhost/")
app.conf.update(
    broker_transport_options={"polling_interval": 0.1},
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_redirect_stdouts=False,
)


@app.task(name="benchwright.run_job")
def run_job_task(job_id: int) -> None:
    try:
        run_job(job_id)
    finally:
        connection.close()


@signals.setup_logging.connect
def _keep_djangos_logging(**details: object) -> None:
    """Celery configures logging itself unless this signal has a receiver."""


@signals.worker_shutting_down.connect
def _stop_at_once(**details: object) -> None:
    # Celery would wait for running jobs, which can take hours. Their finished chunks are committed,
    # and the next worker takes over when the leases run out.
    os._exit(0)


def work() -> None:
    # Its advice, --uid, is not an option here, and its reason, pickled messages, does not apply.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    # `memory://` does not cross processes, so each worker finds due jobs in the table itself.
    threading.Thread(target=_poll, daemon=True).start()
    # Threads, because a child that is forked after torch has computed anything hangs.
    app.Worker(
        pool="threads",
        concurrency=THREADS,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def _poll() -> None:
    sent: dict[int, float] = {}
    while True:
        now = time.monotonic()
        sent = {job_id: at for job_id, at in sent.items() if now - at < RESEND_SECONDS}
        try:
            for job_id in Job.objects.due().order_by("pk").values_list("pk", flat=True):
                if job_id not in sent:
                    sent[job_id] = now
                    run_job_task.delay(job_id)
        except DatabaseError:
            logger.exception("Cannot read the job table")
            connection.close()
            time.sleep(RESEND_SECONDS)
        time.sleep(POLL_SECONDS)
