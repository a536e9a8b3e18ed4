"""Going on with a job whose calls to models failed, or were stopped by its budget."""

import math
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from benchwright.access import Actor, require
from benchwright.database.locks import lock_project
from benchwright.errors import Refused
from benchwright.jobs.actions import resume_job, start_job
from benchwright.models import Job, JobState, Role


@transaction.atomic
def remedy_job(actor: Actor, job: Job, *, retry: bool = False, budget: float | None = None) -> Job:
    """`retry` makes its failed calls again. `budget` includes what it has spent.

    Returns the job that does so: this one, or a new one if this one is done.
    """
    lock_project(job.project)
    require(actor, job.project, Role.CURATOR)
    # A step goes on with the steps after it.
    if job.parent and not job.parent.is_active:
        job = job.parent
    if not retry and budget is None:
        return resume_job(actor, job)
    step = job.failing_step()
    if job.state == JobState.DONE and not (retry and can_run_again(step)):
        raise Refused(_("This job has no failed calls to retry."))
    if not step.calls_models:
        raise Refused(_("This job did not stop while it was calling models."))
    options = dict(step.options)
    if budget is not None:
        _require_budget(step, budget)
        options["budget"] = budget
    if job.state == JobState.DONE:
        return _run_again(actor, job, step, options)
    if retry:
        options.update(retry=True, retry_before=timezone.now().isoformat())
    step.options = options
    step.save(update_fields=["options"])
    return resume_job(actor, job)


def can_run_again(done: Job) -> bool:
    # A lane is one submission's, which its sender sends again.
    return done.lacks_replies and not done.lane and not done.is_superseded()


def _require_budget(step: Job, budget: float) -> None:
    if not 0 <= budget < math.inf:
        raise Refused(_("A budget is an amount of 0 or more."))
    if step.options["budget"] is None:
        raise Refused(_("This job has no budget to raise."))


def _run_again(actor: Actor, job: Job, step: Job, options: dict[str, Any]) -> Job:
    # `fresh` would pay for the good answers again too.
    options = {name: value for name, value in options.items() if name != "fresh"}
    options["retry"] = True
    if step != job:
        remaining = job.steps.filter(pk__gte=step.pk).order_by("pk")
        options = {"steps": [each.stage for each in remaining], step.stage: options}
    return start_job(actor, job.project, job.stage, options)
