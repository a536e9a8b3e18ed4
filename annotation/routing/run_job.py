"""`run`: each stage from ingest to route, as a step of one job."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from benchwright.errors import Refused
from benchwright.jobs.actions import resume_job, start_job
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.jobs.runner import drive, serves
from benchwright.models import Job, JobState, LanguageModel
from curation.asking.asker import check_models
from curation.sources.uploads import release_uploads
from curation.vectors import load_encoder

STAGES = ["ingest", "dedup", "classify", "difficulty", "route"]


def work(lease: Lease) -> dict[str, Any]:
    if not lease.job.checkpoint:
        # A model that cannot be had stops the run before any row is written.
        names = [*lease.options["difficulty"]["models"], lease.options["difficulty"]["judge"]]
        if serves(Queue.MODELS):
            check_models(lease, LanguageModel.objects.filter(name__in=names))
        if serves(Queue.EMBEDDING):
            load_encoder(lease)
    result: dict[str, Any] = {"routed": 0}
    for stage in STAGES:
        lease.begin("step", subject=stage)
        step = drive(_step(lease, stage))
        result[stage] = step.result
        for warning in step.warnings:
            lease.warn(warning)
        if step.state != JobState.DONE:
            raise Refused(step.error or f"The {stage} step was cancelled.", result=result)
    return {**result, "routed": result["route"]["routed"]}


def _step(lease: Lease, stage: str) -> Job:
    """The stage's job: a new one, or the one that an earlier attempt left."""
    steps = lease.job.checkpoint
    with lease.commit():
        if stage not in steps:
            options = lease.options.get(stage, {})
            steps[stage] = start_job(lease.actor, lease.project, stage, options, lease.job).pk
        step = Job.objects.get(pk=steps[stage])
        return resume_job(lease.actor, step) if step.is_resumable else step


KIND = JobKind(
    "run",
    _("Run"),
    work,
    summary=_("Every stage is done. Tasks made: %(routed)d."),
    after=release_uploads,
    phases={"loading": _("Loading %(subject)s"), "step": _("Waiting for %(subject)s")},
)
