"""The Celery worker, and the poller that finds the jobs for which no message came."""

import logging
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta

from celery import signals
from django.conf import settings
from django.db import Error, connection
from django.utils import timezone

from benchwright.jobs import delivery, helping, runner
from benchwright.jobs.broker import broker_error, require_known_options
from benchwright.jobs.machine import OK, worker_checks
from benchwright.jobs.registry import JOB_KINDS, Queue
from benchwright.models import Job, Worker
from benchwright.models.notices import notices_in

# For each queue, so that hours of model calls keep no import waiting. As many again help with jobs
# that others hold.
THREADS = 4
# A due job is sent again after this long, in case its message was lost or its holder died.
RESEND_SECONDS = 5
# With a broker, the table is read only for lost messages, dead holders and jobs that had to wait.
_RECOVERY_SECONDS = 1
_HEALTH_CHECK_SECONDS = 30
_NAME = Worker.name_here()

logger = logging.getLogger(__name__)

app = delivery.celery_app()

_job_slots = {queue: threading.BoundedSemaphore(THREADS) for queue in Queue}
_chunk_slots = {queue: threading.BoundedSemaphore(THREADS) for queue in Queue}


@app.task(name=delivery.RUN_JOB)
def run_job_task(job_id: int, queue: str) -> None:
    _in_slot(_job_slots[Queue(queue)], job_id, lambda: runner.run_job(job_id))


@app.task(name=delivery.RUN_CHUNK)
def run_chunk_task(job_id: int, kind: str, queue: str) -> None:
    if not runner.holds(job_id):
        _in_slot(_chunk_slots[Queue(queue)], job_id, lambda: helping.help_with(job_id, kind))


def _in_slot(slots: threading.BoundedSemaphore, job_id: int, run: Callable[[], None]) -> None:
    if not slots.acquire(blocking=False):
        # All of the queue's threads are busy. The work still waits in the table.
        return
    try:
        run()
    except Error:
        logger.exception("job.interrupted", extra={"facts": {"job": job_id}})
    finally:
        slots.release()
        connection.close()


@signals.setup_logging.connect
def _keep_djangos_logging(**details: object) -> None:
    """Celery configures logging itself unless this signal has a receiver."""


@signals.worker_shutting_down.connect
def stop(**details: object) -> None:
    # Celery would wait for running jobs, which can take hours. Their finished chunks are committed,
    # and the next worker takes over when the leases run out.
    leaving = threading.Thread(target=_unregister, daemon=True)
    leaving.start()
    leaving.join(2)
    os._exit(0)


def work(queues: Sequence[Queue]) -> None:
    # Its advice, --uid, is not an option here, and its reason, pickled messages, does not apply.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    require_known_options()
    runner.serve_only(queues)
    logger.info("worker.started", extra={"facts": {"queues": list(queues)}})
    # The poller registers this worker before Celery is far enough to handle the signals.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda _number, _frame: stop())
    threading.Thread(target=_Poller(queues).run, daemon=True).start()
    # Threads, because a child that is forked after torch has computed anything hangs.
    app.Worker(
        hostname=_NAME,
        pool="threads",
        # One spare thread, to drop the messages for which a queue has no free slot.
        concurrency=2 * THREADS * len(queues) + 1,
        queues=[queue.channel for queue in queues],
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


class _Poller:
    """Sends the ids of due jobs to the broker, and reports this worker's health."""

    def __init__(self, queues: Sequence[Queue]) -> None:
        self._queues = queues
        self._stages = [name for name, kind in JOB_KINDS.items() if kind.queue in queues]
        self._sent: dict[int, float] = {}
        self._reported_at = -float("inf")
        self._reaches_broker = True
        # Before any job starts: the hub's library cannot be imported by two threads at once.
        self._check_health()

    def _check_health(self) -> None:
        self._checked_at = time.monotonic()
        self._failed_checks = [check for check in worker_checks(self._queues) if check.state != OK]

    def run(self) -> None:
        while True:
            try:
                self._send_due()
                if time.monotonic() - self._reported_at > Worker.REPORT_SECONDS:
                    self._report()
            except (Error, OSError):
                logger.exception("worker.no_database")
                connection.close()
                time.sleep(2)
            time.sleep(_RECOVERY_SECONDS if settings.BROKER_URL else runner.POLL_SECONDS)

    def _send_due(self) -> None:
        now = time.monotonic()
        self._sent = {id: at for id, at in self._sent.items() if now - at < RESEND_SECONDS}
        if not self._reaches_broker:
            return
        due = Job.objects.due().filter(stage__in=self._stages).order_by("pk")
        for job_id, stage in due.values_list("pk", "stage"):
            if job_id not in self._sent:
                self._sent[job_id] = now
                if not delivery.send(delivery.RUN_JOB, JOB_KINDS[stage].queue, job_id):
                    self._note_broker(reached=False)
                    return

    def _report(self) -> None:
        self._reported_at = time.monotonic()
        now = timezone.now()
        self._note_broker(reached=not broker_error())
        facts: dict[str, object] = {
            "queues": list(self._queues),
            "reaches_broker": self._reaches_broker,
        }
        if time.monotonic() - self._checked_at > _HEALTH_CHECK_SECONDS:
            self._check_health()
        facts["signs"] = [(*check, notices_in(check.message)) for check in self._failed_checks]
        if not Worker.objects.filter(name=_NAME).update(seen_at=now, **facts):
            Worker.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()
            Worker.objects.create(name=_NAME, seen_at=now, **facts)

    def _note_broker(self, *, reached: bool) -> None:
        if self._reaches_broker and not reached:
            logger.error("worker.no_broker", extra={"facts": {"see": "benchwright doctor"}})
        self._reaches_broker = reached


def _unregister() -> None:
    with suppress(Error):
        Worker.objects.filter(name=_NAME).delete()
