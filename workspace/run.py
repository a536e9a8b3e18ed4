"""`run`: each stage from ingest to route, as a step of one job."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from benchwright.access import Actor, require
from benchwright.errors import Refused
from benchwright.jobs.actions import resume_job, start_job
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue
from benchwright.jobs.runner import run_to_end, serves
from benchwright.models import Job, JobState, LanguageModel, Project, Role
from benchwright.notices import Notice
from benchwright.stages.base import BaseStage, Page
from curation.difficulty.stage import DifficultyOptions, DifficultyStage, PanelOptions
from curation.inference.runner import check_models
from curation.ingest.options import IngestOptions
from curation.ingest.stage import IngestStage
from curation.sources.uploads import release_uploads
from curation.vectors import load_encoder

STEPS = ["ingest", "dedup", "classify", "difficulty", "route"]


@dataclass(frozen=True, kw_only=True)
class RunOptions(IngestOptions, PanelOptions):
    pass


def work(lease: Lease) -> dict[str, Any]:
    if not lease.job.checkpoint:
        # A model that cannot be had stops the run before any row is written.
        panel = lease.options["difficulty"]
        names = [*panel["models"], panel["judge"], panel.get("draft_with")]
        if serves(Queue.MODELS):
            check_models(lease, LanguageModel.objects.filter(name__in=names))
        if serves(Queue.EMBEDDING):
            load_encoder(lease)
    result: dict[str, Any] = {"routed": 0}
    for stage in lease.options.get("steps", STEPS):
        lease.begin("step", subject=stage)
        step = run_to_end(_step(lease, stage))
        result[stage] = step.result
        for warning in step.warnings:
            lease.warn(warning)
        if step.state != JobState.DONE:
            raise Refused(
                step.error or Notice("The %(stage)s step was cancelled.", stage=stage),
                result=result,
            )
    if "route" in result:
        result["routed"] = result["route"]["routed"]
    return result


def _step(lease: Lease, stage: str) -> Job:
    """The stage's job: a new one, or the one that an earlier attempt left."""
    steps = lease.job.checkpoint
    with lease.commit():
        if stage not in steps:
            options = lease.options.get(stage, {})
            steps[stage] = start_job(lease.actor, lease.project, stage, options, lease.job).pk
        step = Job.objects.get(pk=steps[stage])
        return resume_job(lease.actor, step) if step.is_resumable else step


def continue_from_queries(actor: Actor, project: Project, options: DifficultyOptions) -> Job:
    """The steps after ingest. With a sample, it stops before any task is made."""
    require(actor, project, Role.CURATOR)
    DifficultyStage().check(project, options)
    steps = ["dedup", "classify", "difficulty"]
    if not options.sample:
        steps.append("route")
    job_options = {"steps": steps, "difficulty": DifficultyStage().job_options(project, options)}
    return start_job(actor, project, SAMPLE.name if options.sample else "run", job_options)


_PHASES = {"loading": _("Loading %(subject)s"), "step": _("Waiting for the next step")}
SAMPLE = JobKind(
    "sample", _("Sample"), work, summary=_("The sample is scored."), phases=_PHASES, has_steps=True
)


class RunStage(BaseStage[RunOptions]):
    job = JobKind(
        "run",
        _("Run"),
        work,
        summary=_("Every stage is done. Tasks made: %(routed)d."),
        after=release_uploads,
        phases=_PHASES,
        has_steps=True,
    )
    help = "Ingest, dedup, classify, difficulty and route, as one job."
    options_class = RunOptions
    api_path = "run/"
    page = Page("ingest/run/", "run", "workspace/run.html", then="overview")
    field_order = IngestStage.field_order

    def check(self, project: Project, options: RunOptions) -> None:
        DifficultyStage().check(project, options)
        IngestStage().check(project, options)

    def job_options(self, project: Project, options: RunOptions) -> dict[str, Any]:
        return {
            "ingest": IngestStage().job_options(project, options),
            "difficulty": DifficultyStage().job_options(project, options),
        }

    def initial(self, request: HttpRequest, project: Project) -> dict[str, Any]:
        return DifficultyStage().initial(request, project)
