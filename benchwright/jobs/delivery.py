"""Telling workers, through Celery, that a job or a chunk waits.

A message holds only ids. If it is lost, a worker finds the job in the table, and the job's holder
does the chunk.
"""

import threading
from contextlib import suppress
from functools import cache
from queue import Full
from queue import Queue as Outbox
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import transaction

from benchwright.jobs.broker import default_tls
from benchwright.jobs.registry import JOB_KINDS, Queue
from benchwright.models import Chunk, Job

if TYPE_CHECKING:
    from celery import Celery

RUN_JOB = "benchwright.run_job"
RUN_CHUNK = "benchwright.run_chunk"


def announce_job(job: Job) -> None:
    """It is sent when the transaction commits. With no broker, workers look in the table."""
    _announce(RUN_JOB, JOB_KINDS[job.stage].queue, job.pk)


def announce_chunk(chunk: Chunk, queue: Queue) -> None:
    _announce(RUN_CHUNK, queue, chunk.job_id, chunk.kind)


def send(task: str, queue: Queue, *arguments: object) -> bool:
    """False if the broker cannot be reached."""
    try:
        celery_app().send_task(task, (*arguments, queue.value), queue=queue.channel)
    # Each transport has errors of its own.
    except Exception:
        return False
    return True


@cache
def celery_app() -> "Celery":
    # Imported late: every command loads this module, and few send a message.
    from celery import Celery

    app = Celery("benchwright", broker=settings.BROKER_URL or "memory://localhost/")
    options: dict[str, float] = {"polling_interval": 0.1}
    if settings.BROKER_URL:
        options = {"socket_connect_timeout": 3, "socket_timeout": 10}
    app.conf.update(
        broker_transport_options=options,
        broker_use_ssl=default_tls(),
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
        worker_redirect_stdouts=False,
    )
    return app


def _announce(*message: Any) -> None:
    def post() -> None:
        with suppress(Full):
            _outbox().put_nowait(message)

    if settings.BROKER_URL:
        transaction.on_commit(post)


@cache
def _outbox() -> "Outbox[tuple[Any, ...]]":
    """A thread sends the messages, so that nobody waits for a broker that is down."""
    outbox: Outbox[tuple[Any, ...]] = Outbox(maxsize=1000)

    def send_all() -> None:
        while True:
            send(*outbox.get())

    threading.Thread(target=send_all, name="messages", daemon=True).start()
    return outbox
