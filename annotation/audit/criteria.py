"""Having a model try criteria: those that a writer has typed, and those that are stored."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypedDict

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from annotation.checks.grid import Grid, GridRow
from annotation.checks.runner import CheckRunner
from annotation.models import CriteriaTrial, Policy
from benchwright.access import Actor
from benchwright.database.bulk import among
from benchwright.database.locks import lock_project
from benchwright.errors import Conflict, Refused
from benchwright.items.criteria import tidy_criteria
from benchwright.jobs.actions import start_job
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind, Queue, describe
from benchwright.model_settings.actions import find_model
from benchwright.models import Job, JobState, LanguageModel, Project, Role
from curation.inference.prompts import pin_prompts
from curation.inference.requests import ModelRequest, calls_due
from curation.inference.runner import PHASES, RequestRunner
from curation.inference.spending import Spend, estimate
from curation.models import Purpose, Query, Reason
from curation.queries.ordering import in_chunks


class TrialReport(TypedDict):
    id: int
    state: str
    message: str
    # Empty until the job has ended.
    grid: list[GridRow]


@transaction.atomic
def start_trial(
    actor: Actor, query: Query, reference: str, criteria: Sequence[Mapping[str, Any]]
) -> CriteriaTrial:
    """The caller has checked that the actor may work on the query. A try under way is joined."""
    lock_project(query.project)
    project = query.project
    model = Policy.of(project).model
    if not model:
        raise Refused(_("No model tries criteria here yet. A curator chooses one under Policy."))
    if Query.objects.filter(pk=query.pk, dropped=Reason.ERASED).exists():
        raise Conflict(_("An erased query cannot be edited."))
    typed = {"reference": reference, "criteria": tidy_criteria(criteria)}
    if not typed["criteria"]:
        raise Refused(_("Write a criterion first."))
    if not Grid(project, find_model(model), query.current.with_values(**typed)).requests:
        raise Refused(_("There is no reference and no model's answer to try them on."))
    own = CriteriaTrial.objects.filter(query=query, user=actor.user)
    if running := own.filter(job__in=Job.objects.active()).first():
        if (running.reference, running.criteria) != tuple(typed.values()):
            raise Conflict(_("Your last try is still running. Try again in a moment."))
        return running
    own.delete()
    trial = own.create(query=query, user=actor.user, **typed)
    options = {"trial": trial.pk, "model": model, "budget": None, "retry": False}
    lane = str(trial.pk)
    trial.job = start_job(actor, project, KIND.name, options, lane=lane, role=Role.ANNOTATOR)
    trial.save(update_fields=["job"])
    return trial


def report_of(trial: CriteriaTrial) -> TrialReport:
    job = trial.job
    assert job
    message = describe(job)
    if job.state == JobState.FAILED:
        # The cause can quote the model's server.
        message = str(_("The model could not be asked. A curator can see why, under Jobs."))
    grid = _grid_of(trial).rows() if job.state == JobState.DONE else []
    return {"id": trial.pk, "state": job.state, "message": message, "grid": grid}


def _grid_of(trial: CriteriaTrial) -> Grid:
    assert trial.job
    content = trial.query.current.with_values(reference=trial.reference, criteria=trial.criteria)
    return Grid(trial.query.project, find_model(trial.job.options["model"]), content)


def _work(lease: Lease) -> dict[str, Any]:
    with lease.commit():
        pin_prompts(lease.project)
    trial = CriteriaTrial.objects.filter(pk=lease.options["trial"]).first()
    requests = _grid_of(trial).requests if trial else []
    RequestRunner(lease).run({find_model(lease.options["model"]): lambda: requests})
    if trial:
        _check_again(lease, [trial.query_id])
    return {"verdicts": len(requests)}


KIND = JobKind(
    "try-criteria",
    _("Try criteria"),
    _work,
    summary=_("Verdicts asked for: %(verdicts)d."),
    phases=PHASES,
    incidental=True,
    queue=Queue.MODELS,
)


def try_stored(lease: Lease, ids: list[int]) -> None:
    """For an audit: try the criteria of these queries, and store what the checks then find."""
    model = find_model(lease.options["model"])
    ids = _with_criteria(ids)
    if ids:
        with lease.commit():
            pin_prompts(lease.project)
        RequestRunner(lease).run({model: lambda: _requests(lease.project, model, ids)})
        _check_again(lease, ids)


def estimate_stored(project: Project, options: Mapping[str, Any], ids: list[int]) -> list[Spend]:
    model = find_model(options["model"])
    requests = _requests(project, model, _with_criteria(ids))
    due = calls_due(project, model, requests, retry=options["retry"])
    spend = estimate(project, model, Purpose.JUDGE, (call.estimated_tokens for call in due))
    return [spend] if spend.calls else []


def _with_criteria(ids: list[int]) -> list[int]:
    return (
        Query.objects.filter(pk__in=among(ids)).exclude(revision__criteria_origin="").sample(None)
    )


def _requests(project: Project, model: LanguageModel, ids: list[int]) -> Iterator[ModelRequest]:
    for chunk in in_chunks(ids):
        for query in chunk:
            yield from Grid(project, model, query.current).requests


def _check_again(lease: Lease, ids: list[int]) -> None:
    check_runner = CheckRunner(lease.project)
    for query_id in ids:
        with lease.commit():
            queries = Query.objects.filter(pk=query_id).exclude(revision__criteria_origin="")
            check_runner.check_again(queries)
