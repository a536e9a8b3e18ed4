from datetime import datetime
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Case, Q, Value, When
from django.utils import timezone
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.errors import Conflict
from benchwright.jobs.lease import CALLING, GRACE, LEASE
from benchwright.jobs.registry import JOB_KINDS
from benchwright.models import Job, JobState, Project, Role


def _in_the_way(job: Job) -> str:
    message = _("Job %(id)d is already running %(stage)s here; wait for it or cancel it.")
    return message % {"id": job.pk, "stage": job.stage}


class StageBusy(Conflict):
    def __init__(self, job: Job) -> None:
        super().__init__(_in_the_way(job))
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
    require(actor, project, role)
    job, created = Job.objects.active().get_or_create(
        project=project,
        stage=stage,
        lane=lane,
        defaults={
            "options": options,
            "started_by": actor.user,
            "parent": parent,
            "run_after": _free_at(Job(project=project, stage=stage, lane=lane)),
        },
    )
    if created:
        audit(actor, project, "job.start", job=job.pk, stage=stage)
    elif job.options != options:
        raise StageBusy(job)
    return job


@transaction.atomic
def cancel_job(actor: Actor, job: Job) -> Job:
    """Take the lease away. The holder notices at its next chunk, which it can no longer commit."""
    require(actor, job.project, Role.CURATOR)
    family = Job.objects.active().filter(Q(pk=job.pk) | Q(parent=job))
    now = timezone.now()
    # Until its replies are in, a successor would pay for them again.
    calling = Q(state=JobState.RUNNING, phase__in=CALLING, run_after__gt=now)
    free_at = Case(When(calling, then=Value(now + GRACE + LEASE)), default=Value(now))
    if not family.update(run_after=free_at, state=JobState.CANCELLED, lease="", finished_at=now):
        raise Conflict(_("Job %(id)d has already ended.") % {"id": job.pk})
    audit(actor, job.project, "job.cancel", job=job.pk, stage=job.stage)
    job.refresh_from_db()
    return job


@transaction.atomic
def resume_job(actor: Actor, job: Job) -> Job:
    require(actor, job.project, Role.CURATOR)
    stopped = Job.objects.filter(pk=job.pk, state__in=[JobState.CANCELLED, JobState.FAILED])
    try:
        with transaction.atomic():
            resumed = stopped.update(
                state=JobState.QUEUED,
                attempts=0,
                error="",
                run_after=_free_at(job),
                finished_at=None,
            )
    except IntegrityError:
        raise StageBusy(job.rivals().active().get()) from None
    if not resumed:
        raise Conflict(_("Only a cancelled or failed job can be resumed."))
    audit(actor, job.project, "job.resume", job=job.pk, stage=job.stage)
    job.refresh_from_db()
    return job


def require_idle(project: Project, but: str = "") -> None:
    waiting = Q(
        state=JobState.QUEUED, stage__in=[k.name for k in JOB_KINDS.values() if k.incidental]
    )
    if job := Job.objects.active().filter(project=project).exclude(waiting | Q(stage=but)).first():
        raise Conflict(_in_the_way(job))


def _free_at(job: Job) -> datetime:
    cancelled = job.rivals().filter(state=JobState.CANCELLED)
    return max([timezone.now(), *cancelled.values_list("run_after", flat=True)])
