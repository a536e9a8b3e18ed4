"""Which answers people are asked to rate."""

from collections import defaultdict
from collections.abc import Sequence
from secrets import SystemRandom

from django.db import transaction
from django.db.models import Count, Q
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.database.bulk import among
from benchwright.errors import Refused
from benchwright.items.kinds import JUDGED
from benchwright.llm.replies import Status
from benchwright.models import Project, Role
from benchwright.text import digest
from evaluation.agreement.ratings import wording_of
from evaluation.models import RatingTask, Result, Run
from evaluation.runs.actions import require_standing
from evaluation.runs.prior_results import PriorResults
from exports.formats.item import PRIVATE
from exports.models import Release, ReleaseItem
from exports.releases.lineage import find_release

DEFAULT_QUESTIONS = 50
MOST_PEOPLE = 10


@transaction.atomic
def sample_answers(
    actor: Actor,
    project: Project,
    *,
    version: str,
    questions: int = DEFAULT_QUESTIONS,
    models: Sequence[str] = (),
    people: int = 1,
) -> dict[str, int]:
    """Whole questions, as agreement is measured within each. A larger sample holds a smaller."""
    require(actor, project, Role.CURATOR)
    release = find_release(project, version)
    require_standing(release)
    if people > MOST_PEOPLE:
        raise Refused(_("At most %(most)d people rate one answer.") % {"most": MOST_PEOPLE})
    rows = list(release.items.exclude(split=PRIVATE).filter(revision__kind__in=JUDGED))
    answers = _answers(release, rows, models)
    rows = sorted((row for row in rows if answers[row.pk]), key=lambda row: digest(row.query_id))
    rows = rows[:questions]
    if not rows:
        raise Refused(_("People rate answers to open questions, and this version has none."))
    held = project.rating_tasks.filter(query__in=among([row.query_id for row in rows]))
    held.filter(item__release__withdrawn_at__isnull=False, rating=None).delete()
    seats = set(held.values_list("query", "answer", "wording", "seat"))
    wordings = {row.pk: wording_of(row.item) for row in rows}
    tasks = [
        RatingTask(
            project=project,
            item=row,
            query_id=row.query_id,
            answer_id=answer,
            wording=wordings[row.pk],
            seat=seat,
        )
        for row in rows
        for answer in answers[row.pk]
        for seat in range(people)
        if (row.query_id, answer, wordings[row.pk], seat) not in seats
    ]
    # A rater reads each question once, and cannot tell its models apart by their turns.
    SystemRandom().shuffle(tasks)
    tasks.sort(key=lambda task: digest(task.query_id))
    RatingTask.objects.bulk_create(tasks, batch_size=500)
    counts = {"questions": len(rows), "answers": sum(len(answers[row.pk]) for row in rows)}
    audit(actor, project, "rating.sample", release=release.pk, tasks=len(tasks), **counts)
    return {**counts, "tasks": len(tasks)}


@transaction.atomic
def close_tasks(actor: Actor, project: Project) -> int:
    """Take back what is not rated yet."""
    require(actor, project, Role.CURATOR)
    count = project.rating_tasks.filter(rating=None).delete()[1].get(RatingTask._meta.label, 0)
    audit(actor, project, "rating.close", tasks=count)
    return count


def progress_of(project: Project) -> dict[str, int]:
    waiting = Q(rating=None)
    return project.rating_tasks.aggregate(
        open=Count("pk", filter=waiting), rated=Count("pk", filter=~waiting)
    )


def _answers(
    release: Release, rows: list[ReleaseItem], models: Sequence[str]
) -> defaultdict[int, set[int]]:
    """By item: each model's from its newest run, or else what was recorded."""
    recorded = PriorResults(release.project, rows).recorded()
    found = {place: each.answer for place, each in recorded.items() if each.status == Status.OK}
    runs = Run.objects.filter(board__release=release, hidden=False).exclude(board__split=PRIVATE)
    newest = {row[1:]: row[0] for row in runs.reverse().values_list("pk", "model", "board__split")}
    results = Result.objects.filter(run__in=newest.values(), score__isnull=False, failure="")
    for model, item, answer in results.exclude(answer=None).values_list(
        "run__model", "item", "answer"
    ):
        found[model, item] = answer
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
