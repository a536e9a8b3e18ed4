"""The stages that can run as jobs. Each app registers its own when it is ready."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext_lazy as _

from benchwright.database.space import Disk, is_database_full
from benchwright.models import Job, Worker

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

    from benchwright.jobs.lease import Lease


class Queue(StrEnum):
    DEFAULT = "default"
    # Stages that call a language model or judge answers.
    MODELS = "models"
    EMBEDDING = "embedding"

    @property
    def channel(self) -> str:
        """Its name at the broker, which other programs may share."""
        return f"benchwright.{self}"


@dataclass(frozen=True)
class JobKind:
    name: str
    label: StrOrPromise
    work: Callable[[Lease], Mapping[str, Any]]
    # A template over the keys of the result, so that each reader sees it in their own language.
    summary: StrOrPromise
    # Templates over the phase's `subject`.
    phases: Mapping[str, StrOrPromise] = field(default_factory=dict)
    # Tidies up once the job is done, and can no longer be resumed.
    after: Callable[[Job], None] | None = None
    # The product starts it by itself. While it is only queued, `require_idle` ignores it.
    incidental: bool = False
    # It runs other stages, each as a job of its own.
    has_steps: bool = False
    queue: Queue = Queue.DEFAULT


JOB_KINDS: dict[str, JobKind] = {}


def register(kind: JobKind) -> None:
    JOB_KINDS[kind.name] = kind


def incidental_stages() -> list[str]:
    return [kind.name for kind in JOB_KINDS.values() if kind.incidental]


def summarise(kind: JobKind, result: Mapping[str, Any]) -> str:
    return str(kind.summary) % result


def describe(job: Job) -> str:
    """One line on what the job is doing, or how it ended."""
    kind = JOB_KINDS[job.stage]
    if job.error:
        return job.error
    if job.state == "done":
        return summarise(kind, job.result)
    if job.state == "cancelled":
        return str(_("Cancelled; what was finished is kept."))
    if job.is_unattended:
        # Its worker could not even record that it had to stop.
        if is_database_full():
            return Disk.HOME.message()
        workers = Worker.objects.alive().filter(reaches_broker=True)
        if any(kind.queue in worker.queues for worker in workers):
            return str(_("Waiting for a worker to finish another job."))
        message = _(
            "No worker has taken this job from the queue “%(queue)s”. "
            "`benchwright worker` starts one, and `benchwright doctor` says what is wrong."
        )
        return str(message) % {"queue": kind.queue}
    if job.state == "running" and job.phase:
        return str(kind.phases[job.phase]) % {"subject": job.phase_subject}
    return str(_("Starting"))
