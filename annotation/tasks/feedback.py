"""What others have said of one person's references: those sent back, and those dropped.

It names nobody, and holds no verdict that a verifier could still be swayed by.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from annotation.models import Review, Task, TaskKind, Verdict
from annotation.tasks.context import TaskContext
from benchwright.access import Actor, require
from benchwright.models import Project, Role
from curation.models import Drop, Reason, Revision

# Of each list.
MOST_LISTED = 50
# How long a drop counts as news.
RECENT = timedelta(days=14)


@dataclass(frozen=True)
class SentBack:
    task: int
    query: int
    question: str
    comments: list[str]


@dataclass(frozen=True)
class DroppedReference:
    query: int
    question: str
    reason: Reason
    # The words of the curator who dropped it.
    note: str
    # The verifiers' objections.
    comments: list[str]
    dropped_at: datetime


@dataclass(frozen=True)
class Feedback:
    sent_back: list[SentBack]
    dropped: list[DroppedReference]

    @property
    def recently_dropped(self) -> list[DroppedReference]:
        return [each for each in self.dropped if each.dropped_at > timezone.now() - RECENT]


def feedback_for(actor: Actor, project: Project) -> Feedback:
    require(actor, project, Role.ANNOTATOR)
    return Feedback(_sent_back(actor, project), dropped_references(actor, project))


def tasks_sent_back(actor: Actor, project: Project) -> QuerySet[Task]:
    """The write tasks that are theirs because of a verdict, and that nobody else has taken."""
    held = Task.objects.filter(project=project, holder=actor.person).waiting()
    return held.filter(kind=TaskKind.WRITE, cause__verdict=Verdict.REVISE)


def _sent_back(actor: Actor, project: Project) -> list[SentBack]:
    tasks = tasks_sent_back(actor, project).select_related("query__revision", "cause__task")
    found = []
    for task in tasks.order_by("-priority", "pk")[:MOST_LISTED]:
        context = TaskContext(actor, task)
        comments = [review.comment for review in context.objections]
        found.append(SentBack(task.pk, task.query_id, context.content.question, comments))
    return found


def dropped_references(actor: Actor, project: Project) -> list[DroppedReference]:
    """The newest first. An erased query has no words left to show."""
    written = Revision.objects.filter(author=actor.person, labels_only=False).exclude(reference="")
    standing = Drop.objects.filter(
        query__project=project, query__in=written.values("query"), undone_at=None
    )
    newest_first = standing.exclude(query__dropped=Reason.ERASED).order_by("-pk")
    drops = list(newest_first.select_related("query__revision")[:MOST_LISTED])
    objections = Review.objects.filter(
        revision__query__in=[drop.query_id for drop in drops], task__kind=TaskKind.VERIFY
    ).exclude(verdict=Verdict.ACCEPT)
    comments = defaultdict(list)
    for query_id, comment in objections.values_list("revision__query", "comment"):
        comments[query_id].append(comment)
    return [
        DroppedReference(
            query=drop.query_id,
            question=drop.query.current.question,
            reason=Reason(drop.reason),
            note=drop.note,
            comments=comments[drop.query_id],
            dropped_at=drop.created_at,
        )
        for drop in drops
    ]
