"""Which answers people are asked to rate."""

from collections import defaultdict
from collections.abc import Sequence
from secrets import SystemRandom
from typing import TypedDict

from django.db import transaction
from django.db.models import Count, Q
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.database.bulk import among
from benchwright.database.locks import lock_project
from benchwright.errors import Refused
from benchwright.items.kinds import JUDGED
from benchwright.llm.replies import Status
from benchwright.models import Project, Role
from benchwright.text import digest
from evaluation.agreement.ratings import content_key_of
from evaluation.models import RatingTask, Result, Run
from evaluation.runs.actions import require_not_withdrawn
from evaluation.runs.prior_results import ModelItem, PriorResults
from exports.formats.item import PRIVATE
from exports.models import Release, ReleaseItem
from exports.releases.lineage import find_release

DEFAULT_QUESTIONS = 50
MOST_PEOPLE = 10


class SampleCounts(TypedDict):
    questions: int
    answers: int
    # Only the new ones.
    tasks: int


class RatingProgress(TypedDict):
    open: int
    rated: int


@transaction.atomic
def sample_answers(
    actor: Actor,
    project: Project,
    *,
    version: str,
    questions: int = DEFAULT_QUESTIONS,
    models: Sequence[str] = (),
    people: int = 1,
) -> SampleCounts:
    """Open tasks for all answers to some questions, as agreement is measured within a question.

    The questions are taken in a fixed order, so a larger sample contains a smaller one.
    """
    lock_project(project)
    require(actor, project, Role.CURATOR)
    release = find_release(project, version)
    require_not_withdrawn(release)
    if people > MOST_PEOPLE:
        raise Refused(_("At most %(most)d people rate one answer.") % {"most": MOST_PEOPLE})
    rows = list(release.items.exclude(split=PRIVATE).filter(revision__kind__in=JUDGED))
    answers = _answers(release, rows, models)
    rows = sorted((row for row in rows if answers[row.pk]), key=lambda row: digest(row.query_id))
    rows = rows[:questions]
    if not rows:
        raise Refused(_("People rate answers to open questions, and this version has none."))
    existing = project.rating_tasks.filter(query__in=among([row.query_id for row in rows]))
    existing.filter(item__release__withdrawn_at__isnull=False, rating=None).delete()
    existing_keys = set(existing.values_list("query", "answer", "wording", "seat"))
    content_keys = {row.pk: content_key_of(row.item) for row in rows}
    tasks = [
        RatingTask(
            project=project,
            item=row,
            query_id=row.query_id,
            answer_id=answer,
            wording=content_keys[row.pk],
            seat=seat,
        )
        for row in rows
        for answer in answers[row.pk]
        for seat in range(people)
        if (row.query_id, answer, content_keys[row.pk], seat) not in existing_keys
    ]
    # A question's tasks stay together, but in an order that does not give the models away.
    SystemRandom().shuffle(tasks)
    tasks.sort(key=lambda task: digest(task.query_id))
    RatingTask.objects.bulk_create(tasks, batch_size=500)
    answer_count = sum(len(answers[row.pk]) for row in rows)
    counts = SampleCounts(questions=len(rows), answers=answer_count, tasks=len(tasks))
    audit(actor, project, "rating.sample", release=release.pk, **counts)
    return counts


@transaction.atomic
def close_tasks(actor: Actor, project: Project) -> int:
    """Delete the tasks that are not rated yet, and return their number."""
    lock_project(project)
    require(actor, project, Role.CURATOR)
    _total, deleted = project.rating_tasks.filter(rating=None).delete()
    count = deleted.get(RatingTask._meta.label, 0)
    audit(actor, project, "rating.close", tasks=count)
    return count


def progress_of(project: Project) -> RatingProgress:
    waiting = Q(rating=None)
    counts = project.rating_tasks.aggregate(
        open=Count("pk", filter=waiting), rated=Count("pk", filter=~waiting)
    )
    return RatingProgress(open=counts["open"], rated=counts["rated"])


def _answers(
    release: Release, rows: list[ReleaseItem], models: Sequence[str]
) -> defaultdict[int, set[int]]:
    """By item: each model's from its newest run, or else what was recorded."""
    recorded = PriorResults(release.project, rows).recorded_answers()
    found = {key: each.answer for key, each in recorded.items() if each.status == Status.OK}
    runs = Run.objects.filter(board__release=release, hidden=False).exclude(board__split=PRIVATE)
    oldest_first = runs.reverse().values_list("pk", "model", "board__split")
    newest = {(model, split): run for run, model, split in oldest_first}
    results = Result.objects.filter(run__in=newest.values(), score__isnull=False, failure="")
    scored = results.exclude(answer=None).values_list("run__model", "item", "answer")
    for model, item, answer in scored:
        found[ModelItem(model, item)] = answer
    known = {model for model, _item in found}
    if not known:
        raise Refused(_("This version has no answers yet; evaluate it, or record some."))
    if unknown := [name for name in models if name not in known]:
        raise Refused(_("This version has no answers from “%(name)s”.") % {"name": unknown[0]})
    answers = defaultdict(set)
    for (model, item), answer in found.items():
        if not models or model in models:
            answers[item].add(answer)
    return answers
