"""What a curator can do about a job whose calls to models failed, or were stopped."""

from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils.translation import gettext as _

from benchwright.access import Actor
from benchwright.database.locks import lock_site
from benchwright.errors import Refused
from benchwright.jobs.registry import JOB_KINDS
from benchwright.jobs.remedy import can_run_again, remedy_job
from benchwright.llm.replies import Status
from benchwright.model_settings.actions import edit_model
from benchwright.models import Job, JobState, LanguageModel
from curation.models import Answer, Purpose

# By stage, what its calls are for.
_PURPOSES = {
    "screen": [Purpose.SCREEN],
    "draft": [Purpose.DRAFT, Purpose.CRITERIA],
    "rejudge": [Purpose.JUDGE],
    "audit": [Purpose.CLAIMS, Purpose.JUDGE],
    "judge": [Purpose.JUDGE],
    "difficulty": [Purpose.ANSWER, Purpose.JUDGE, Purpose.DRAFT],
}
_SCORING = [Purpose.ANSWER, Purpose.JUDGE]
_TIMED_OUT = Q(status=Status.FAILED, reason__regex=r"^No reply.* within [0-9.]+ s")
# The most that a model's settings allow.
_LIMITS = {"max_tokens": 1_000_000, "deadline": 3600}


@dataclass(frozen=True)
class HigherLimit:
    """A model's setting that its failed calls ran into, and a value to try."""

    model: str
    setting: str
    value: int


@dataclass(frozen=True)
class Remedies:
    # If the budget stopped the job, one to suggest.
    budget: float | None = None
    limits: list[HigherLimit] = field(default_factory=list)
    # The models that gave no usable reply to some of the job's requests.
    failing_models: list[str] = field(default_factory=list)
    # Whether going on with no change could get any further.
    can_resume: bool = False


def remedies_for(job: Job) -> Remedies:
    # Most jobs in a list end here, with no query.
    has_steps = JOB_KINDS[job.stage].has_steps
    succeeded = job.state == JobState.DONE and not job.lacks_replies and not has_steps
    if succeeded or job.is_active or job.project.archived_at:
        return Remedies()
    step = job.failing_step()
    if not step.calls_models or step.is_superseded():
        return Remedies(can_resume=job.is_resumable)
    if step.result.get("over_budget"):
        spent = step.result["cost"] or 0
        return Remedies(budget=round(2 * max(step.options["budget"], spent, 0.5), 2))
    can_retry = can_run_again(step) if job.state == JobState.DONE else step.lacks_replies
    if not can_retry:
        return Remedies(can_resume=job.is_resumable)
    failures = _failures_of(step)
    names = set(failures.values_list("model", flat=True).distinct())
    models = list(LanguageModel.objects.filter(name__in=names))
    return Remedies(
        limits=[limit for model in models for limit in _limits_met(model, failures)],
        failing_models=[model.name for model in models],
        can_resume=job.is_resumable and not models,
    )


def _failures_of(job: Job) -> QuerySet[Answer]:
    """Also those of earlier jobs, which this one found stored and did not pay for again."""
    options = job.options
    named = [*options.get("models", []), *map(options.get, ("judge", "model", "draft_with"))]
    purposes = _PURPOSES.get(job.stage, _SCORING)
    failures = job.project.answers.incomplete().filter(purpose__in=purposes).order_by()
    # An answer that was cut off counts as it is, where its model is set so.
    lenient = LanguageModel.objects.filter(score_cut_off=True).values("name")
    counted = Q(status=Status.CUT_OFF, purpose=Purpose.ANSWER, model__in=lenient)
    return failures.filter(Q(job=job) | Q(model__in=named)).exclude(counted)


def _limits_met(model: LanguageModel, failures: QuerySet[Answer]) -> list[HigherLimit]:
    own = failures.filter(model=model.name)
    highest_cap = own.filter(status=Status.CUT_OFF).aggregate(cap=Max("max_tokens"))["cap"]
    met = {
        "max_tokens": highest_cap is not None and highest_cap >= model.max_tokens,
        "deadline": own.filter(_TIMED_OUT).exists(),
    }
    return [
        HigherLimit(model.name, setting, min(most, max(10, round(2 * getattr(model, setting)))))
        for setting, most in _LIMITS.items()
        if met[setting] and getattr(model, setting) < most
    ]


@transaction.atomic
def raise_limit(actor: Actor, job: Job, model: str, setting: str) -> Job:
    """Change the setting as `remedies_for` suggests, and go on. For administrators."""
    lock_site()
    for limit in remedies_for(job).limits:
        if (limit.model, limit.setting) == (model, setting):
            edit_model(actor, model, **{setting: limit.value})
            return remedy_job(actor, job, retry=True)
    raise Refused(_("This job has no failed calls to retry."))
