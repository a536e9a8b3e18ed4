from datetime import datetime
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Case, Q, Value, When
from django.utils import timezone
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_curating
from benchwright.errors import Conflict
from benchwright.jobs.delivery import announce_job
from benchwright.jobs.lease import CALLING_PHASES, GRACE, LEASE
from benchwright.jobs.registry import JOB_KINDS, incidental_stages
from benchwright.models import Chunk, EntryPoint, Job, JobState, Project, Role
from benchwright.models.notices import notices_in


def _busy_message(job: Job) -> str:
    message = _("Job %(id)d is already running %(stage)s here; wait for it or cancel it.")
    return message % {"id": job.pk, "stage": job.stage}


class StageBusy(Conflict):
    def __init__(self, job: Job) -> None:
        super().__init__(_busy_message(job))
        self.job = job


@transaction.atomic
def start_job(
    actor: Actor,
    project: Project,
    stage: str,
    options: dict[str, Any],
    parent: Job | None = None,
    *,
    lane: str = "",
    role: Role = Role.CURATOR,
) -> Job:
    """Queue a stage. Asking again for what is already under way returns that job."""
    lock_curating(project)
    require(actor, project, role)
    job, created = Job.objects.active().get_or_create(
        project=project,
        stage=stage,
        lane=lane,
        defaults={
            "options": options,
            "started_by": actor.user,
            "parent": parent,
            "run_after": _earliest_start(Job(project=project, stage=stage, lane=lane)),
        },
    )
    if created:
        audit(actor, project, "job.start", job=job.pk, stage=stage)
        _announce(actor, job)
    elif job.options != options:
        raise StageBusy(job)
    return job


@transaction.atomic
def cancel_job(actor: Actor, job: Job) -> Job:
    """Take the lease away. The holder notices at its next chunk, which it can no longer commit."""
    lock_curating(job.project)
    require(actor, job.project, Role.CURATOR)
    job_and_steps = Job.objects.active().filter(Q(pk=job.pk) | Q(parent=job))
    now = timezone.now()
    # A job that has model calls in flight gets time to store the replies. If the stage ran again at
    # once, it would pay for them twice.
    calling = Q(state=JobState.RUNNING, phase__in=CALLING_PHASES, run_after__gt=now)
    earliest_start = Case(When(calling, then=Value(now + GRACE + LEASE)), default=Value(now))
    if not job_and_steps.update(
        run_after=earliest_start, state=JobState.CANCELLED, lease="", finished_at=now
    ):
        raise Conflict(_("Job %(id)d has already ended.") % {"id": job.pk})
    Chunk.objects.filter(Q(job=job) | Q(job__parent=job)).withdraw()
    audit(actor, job.project, "job.cancel", job=job.pk, stage=job.stage)
    job.refresh_from_db()
    return job


@transaction.atomic
def resume_job(actor: Actor, job: Job) -> Job:
    lock_curating(job.project)
    require(actor, job.project, Role.CURATOR)
    # A job that calls models, or has steps, raises again the warnings that still hold. An import
    # skips the rows that it has read, so its warnings about them must stay.
    warnings = [] if job.calls_models or JOB_KINDS[job.stage].has_steps else job.warnings
    stopped = Job.objects.filter(pk=job.pk, state__in=[JobState.CANCELLED, JobState.FAILED])
    try:
        with transaction.atomic():
            resumed = stopped.update(
                state=JobState.QUEUED,
                attempts=0,
                error="",
                result={},
                warnings=warnings,
                notices=notices_in(warnings),
                run_after=_earliest_start(job),
                finished_at=None,
            )
    except IntegrityError:
        raise StageBusy(job.same_lane().active().get()) from None
    if not resumed:
        raise Conflict(_("Only a cancelled or failed job can be resumed."))
    audit(actor, job.project, "job.resume", job=job.pk, stage=job.stage)
    _announce(actor, job)
    job.refresh_from_db()
    return job


def require_idle(project: Project, but: str = "") -> None:
    """Raise `Conflict` if a job is active in the project, other than one of the stage `but`."""
    harmless = Q(state=JobState.QUEUED, stage__in=incidental_stages()) | Q(stage=but)
    job = Job.objects.active().filter(project=project).exclude(harmless).first()
    if job:
        raise Conflict(_busy_message(job))


def _announce(actor: Actor, job: Job) -> None:
    """A command runs its own job, and a job its own steps."""
    if actor.entry_point in (EntryPoint.PAGE, EntryPoint.API):
        announce_job(job)


def _earliest_start(job: Job) -> datetime:
    """Now, or when a cancelled job of the same lane has had time to store its replies."""
    cancelled = job.same_lane().filter(state=JobState.CANCELLED)
    return max([timezone.now(), *cancelled.values_list("run_after", flat=True)])
