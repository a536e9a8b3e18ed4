"""Asking models again with `--fresh`, and saying which answers were not asked for again."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import TypedDict

from django.db.models import Max
from django.utils import timezone, translation
from django.utils.timesince import timesince

from benchwright.llm.replies import UNANSWERED
from benchwright.models import Job, JobState, Project
from benchwright.notices import Notice, series
from curation.models import Answer

# In a fresh job's checkpoint: each model's generation, and the models that an outage left unasked.
GENERATIONS = "generations"
UNFINISHED = "unfinished"
# A fresh run continues one that was interrupted within this time. After that, it starts over.
_CONTINUES_FOR = timedelta(hours=24)
_UNITS: dict[str, str] = {
    unit: unit
    for unit in (
        *(Notice("year"), Notice("years")),
        *(Notice("month"), Notice("months")),
        *(Notice("week"), Notice("weeks")),
        *(Notice("day"), Notice("days")),
        *(Notice("hour"), Notice("hours")),
        *(Notice("minute"), Notice("minutes")),
    )
}


def choose_generations(
    project: Project, models: Sequence[str], job: Job | None = None
) -> dict[str, int]:
    """The generation of each model's answers that a fresh run asks for. `job` is that run's."""
    recent = project.jobs.filter(stage="evaluate", created_at__gt=timezone.now() - _CONTINUES_FOR)
    earlier = [each for each in recent.order_by("-pk") if each != job]
    generations = {}
    for model in models:
        last = next(
            (each for each in earlier if model in each.checkpoint.get(GENERATIONS, {})), None
        )
        if last and _was_interrupted(last, model):
            generations[model] = last.checkpoint[GENERATIONS][model]
        else:
            newest = project.answers.filter(model=model).aggregate(newest=Max("generation"))
            generations[model] = (newest["newest"] or 0) + 1
    return generations


def _was_interrupted(job: Job, model: str) -> bool:
    return job.state != JobState.DONE or model in job.checkpoint.get(UNFINISHED, [])


def is_reused(answer: Answer | None, job: Job | None) -> bool:
    """Whether the model gave it before this job. A call that failed gave no answer."""
    if answer is None or answer.status in UNANSWERED:
        return False
    return job is None or answer.job_id != job.pk


class ReuseFacts(TypedDict):
    reused: int
    oldest_reused_at: str | None
    newest_reused_at: str | None


def reuse_facts(times: Sequence[datetime]) -> ReuseFacts:
    """`times` has the time of each reused answer."""
    return {
        "reused": len(times),
        "oldest_reused_at": min(times).isoformat(timespec="seconds") if times else None,
        "newest_reused_at": max(times).isoformat(timespec="seconds") if times else None,
    }


def reuse_notices(times: Mapping[str, Sequence[datetime]], *, fresh: bool) -> Iterable[str]:
    """One for each model that has reused answers."""
    for model, model_times in times.items():
        if not model_times:
            continue
        names = {
            "model": model,
            "count": len(model_times),
            "date": f"{min(model_times):%Y-%m-%d %H:%M} UTC",
            "age": _age(min(model_times)),
        }
        if fresh:
            yield Notice(
                "Answers of %(model)s reused from a fresh run that did not finish: %(count)d. "
                "The oldest is from %(date)s, %(age)s ago.",
                **names,
            )
        else:
            yield Notice(
                "Answers of %(model)s reused from before: %(count)d. The oldest is from %(date)s, "
                "%(age)s ago. If the model has changed since, ask for fresh answers (`--fresh`).",
                **names,
            )


def _age(time: datetime) -> str:
    """Such as "2 days, 3 hours"."""
    with translation.override("en"):
        parts = [part.split() for part in timesince(time).split(", ")]
    return series(
        Notice("%(count)s %(unit)s", count=count, unit=_UNITS[unit]) for count, unit in parts
    )
