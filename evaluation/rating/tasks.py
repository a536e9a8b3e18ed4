"""Handing out rating tasks, and taking in the scores."""

from collections.abc import Sequence
from datetime import timedelta
from typing import TypedDict

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.tasks.areas import matches_areas
from annotation.tasks.eligibility import membership_of
from benchwright.access import Actor, audit, require, require_not_archived
from benchwright.database.locks import lock_project
from benchwright.errors import Conflict, NotFound, Refused
from benchwright.items.content import ItemContent
from benchwright.items.criteria import (
    ChecklistRow,
    Criteria,
    CriterionVerdict,
    checklist,
    possible_points,
    score_of,
)
from benchwright.items.history import History
from benchwright.judging.raters import person
from benchwright.judging.verdicts import HIGHEST
from benchwright.models import Project, Role
from benchwright.text import digest
from curation.inference.judges.cases import Case
from curation.models import Basis
from curation.privacy.rules import cleaner_of
from evaluation.models import RatingTask
from evaluation.submissions.actions import sees_references

_LEASE = timedelta(minutes=30)
MAX_COMMENT = 5000
# An answer has a task for each person who is to rate it. Those tasks share these fields.
_SAME_ANSWER = ("query", "answer", "wording")


class ShownTask(TypedDict):
    id: int
    category: str
    subcategory: str
    history: History
    question: str
    reference: str
    # If there are some, the rater says which are met, and gives no score.
    criteria: list[ChecklistRow]
    evidences: list[dict[str, str]]
    answer: str
    # The rater's own, once they have given one.
    score: float | None
    comment: str


def open_to(actor: Actor, project: Project) -> QuerySet[RatingTask]:
    user = actor.person
    tasks = project.rating_tasks
    held_for_same_answer = tasks.filter(
        holder=user, **{name: OuterRef(name) for name in _SAME_ANSWER}
    )
    free = (Q(holder=None) | Q(lease_ends_at__lte=timezone.now())) & ~Exists(held_for_same_answer)
    return (
        tasks.filter(
            free | Q(holder=user), matches_areas(membership_of(actor, project)), rating=None
        )
        .filter(item__release__withdrawn_at=None)
        .exclude(skipped_by=user)
        .exclude(answer__model__in=project.submissions.filter(user=user).values("model"))
    )


def count_open(actor: Actor, project: Project) -> int:
    """Counts answers and not tasks, since a person rates each answer once."""
    return int(open_to(actor, project).order_by().values(*_SAME_ANSWER).distinct().count())


@transaction.atomic
def next_task(actor: Actor, project: Project) -> RatingTask | None:
    """The one that the caller holds, or else the first that is free."""
    lock_project(project)
    require_not_archived(project)
    tasks = open_to(actor, project)
    task = tasks.filter(holder=actor.user).first() or tasks.first()
    if task:
        task.holder = actor.person
        task.lease_ends_at = timezone.now() + _LEASE
        task.save(update_fields=["holder", "lease_ends_at"])
    return task


def find_task(actor: Actor, project: Project, id: int) -> RatingTask:
    require(actor, project, Role.ANNOTATOR)
    task = project.rating_tasks.filter(pk=id).first()
    if task is None:
        raise NotFound(_("There is no such rating task."))
    if task.holder != actor.person:
        raise Conflict(_("This rating task is not yours, or has gone to someone else."))
    return task


def shown_in(actor: Actor, task: RatingTask) -> ShownTask:
    """All that a rater sees. It names no model, no judge and nobody else's score."""
    content = _case(actor, task).query.current.content
    return {
        "id": task.pk,
        "category": content.category,
        "subcategory": content.subcategory,
        "history": content.history,
        "question": content.shown,
        "reference": content.reference,
        "criteria": checklist(
            _criteria_to_rate(content), task.rating.verdicts if task.rating else []
        ),
        "evidences": content.evidences,
        "answer": task.answer.text,
        "score": task.rating.score if task.rating else None,
        "comment": task.rating.reasons if task.rating else "",
    }


@transaction.atomic
def rate(
    actor: Actor,
    project: Project,
    id: int,
    score: int | None = None,
    comment: str = "",
    met: Sequence[int] | None = None,
) -> RatingTask:
    """`met` has the numbers of criteria. A repeat is harmless, and a change corrects the first."""
    lock_project(project)
    task = find_task(actor, project, id)
    case = _case(actor, task)
    criteria = _criteria_to_rate(case.query.current.content)
    verdicts = _verdicts(criteria, met)
    if criteria:
        earned = score_of(criteria, (each["met"] for each in verdicts))
    elif score is not None and 1 <= score <= HIGHEST:
        earned = score
    else:
        raise Refused(_("A score is a whole number from 1 to 10."))
    if len(comment) > MAX_COMMENT:
        raise Refused(_("A comment has at most %(most)d characters.") % {"most": MAX_COMMENT})
    comment = cleaner_of(project)(comment)
    old = task.rating
    if not old or (old.score, old.verdicts, old.reasons) != (earned, verdicts, comment):
        task.rating = case.rating(
            rater=person(actor.person.username),
            key=digest(task.item.revision_id, task.answer_id),
            basis=Basis.CRITERIA if criteria else case.basis,
            score=earned,
            verdicts=verdicts,
            max_score=HIGHEST,
            reasons=comment,
        )
        task.rating.save()
        task.save(update_fields=["rating"])
        audit(actor, project, "rating.give", task=task.pk)
    return task


@transaction.atomic
def skip(actor: Actor, project: Project, id: int) -> None:
    """The answer is not offered to this person again."""
    lock_project(project)
    task = find_task(actor, project, id)
    if task.rating:
        raise Conflict(_("You have rated this answer already."))
    for each in project.rating_tasks.filter(query=task.query_id, answer=task.answer_id):
        each.skipped_by.add(actor.person)
    task.holder = task.lease_ends_at = None
    task.save(update_fields=["holder", "lease_ends_at"])
    audit(actor, project, "rating.skip", task=task.pk)


def _criteria_to_rate(content: ItemContent) -> Criteria:
    return content.criteria if possible_points(content.criteria) else []


def _verdicts(criteria: Criteria, met: Sequence[int] | None) -> list[CriterionVerdict]:
    numbers = range(1, len(criteria) + 1)
    if criteria and met is None:
        raise Refused(_("This item has criteria; say which are met, in the place of a score."))
    if unknown := set(met or []).difference(numbers):
        raise Refused(_("There is no criterion %(number)d.") % {"number": min(unknown)})
    return [{"met": number in (met or []), "reason": ""} for number in numbers]


def _case(actor: Actor, task: RatingTask) -> Case:
    case = Case(task.item.as_query, task.answer)
    project = task.project
    has_submitted = project.submissions.filter(user=actor.user).exists()
    return (
        case.without_reference() if has_submitted and not sees_references(actor, project) else case
    )
