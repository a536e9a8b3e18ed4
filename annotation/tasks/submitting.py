"""Finishing tasks, and what follows from each outcome."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.models import Review, Task, TaskKind, TaskState, Verdict
from annotation.tasks.evidence import clean_evidences
from annotation.tasks.opening import new_task, open_tasks
from benchwright.access import Actor, audit, require
from benchwright.errors import Conflict, Refused
from benchwright.models import Role
from benchwright.text import digest
from curation.models import Origin, Stage
from curation.queries.actions import drop_query

# After this long, a task that was sent back to its author is open to anyone.
AUTHOR_LEASE = timedelta(days=3)
MAX_ROUNDS = 3


@transaction.atomic
def submit_reference(
    actor: Actor, task: Task, reference: str, evidences: Sequence[Mapping[str, str]] = ()
) -> Task:
    require(actor, task.project, Role.ANNOTATOR)
    if task.kind != TaskKind.WRITE:
        raise Refused(_("This task takes a verdict, not a reference."))
    if not reference.strip():
        raise Refused(_("The reference is empty."))
    cleaned = clean_evidences(evidences)
    if _finish(actor, task, digest(reference, cleaned)):
        task.written = task.query.revise(
            Origin.PERSON,
            actor.person,
            reference=reference,
            reference_origin=Origin.PERSON,
            evidences=cleaned,
        )
        task.save(update_fields=["written"])
        open_tasks([new_task(task.query, TaskKind.VERIFY, round=task.round)])
    return task


@transaction.atomic
def submit_verdict(actor: Actor, task: Task, verdict: Verdict, comment: str = "") -> Task:
    adjudicating = task.kind == TaskKind.ADJUDICATE
    require(actor, task.project, Role.CURATOR if adjudicating else Role.ANNOTATOR)
    if task.kind == TaskKind.WRITE:
        raise Refused(_("This task takes a reference, not a verdict."))
    if verdict != Verdict.ACCEPT and not comment.strip():
        raise Refused(_("Say in a comment what is wrong."))
    if _finish(actor, task, digest(verdict, comment)):
        review = Review.objects.create(
            task=task,
            revision=task.content,
            reviewer=actor.person,
            verdict=verdict,
            comment=comment,
        )
        _act_on(actor, task, review)
    return task


def _finish(actor: Actor, task: Task, submission: str) -> bool:
    """Close the task. False if this very submission has closed it already."""
    # A lease that ran out still serves, as long as nobody else has taken the task.
    held = Task.objects.filter(pk=task.pk, holder=actor.person, revision__isnull=False)
    fresh = held.filter(state=TaskState.OPEN, revision=F("query__revision"))
    closed = fresh.update(state=TaskState.DONE, submission=submission, finished_at=timezone.now())
    task.refresh_from_db()
    task.query.refresh_from_db()
    if closed:
        audit(actor, task.project, f"task.{task.kind}", task=task.pk, query=task.query_id)
        return True
    if not held.exists():
        raise Conflict(_("You do not hold this task; its lease may have passed to someone else."))
    if task.state != TaskState.DONE:
        raise Conflict(_("The query was changed after you were given this task."))
    if task.submission != submission:
        raise Conflict(_("You have already submitted this task, with other content."))
    return False


def _act_on(actor: Actor, task: Task, review: Review) -> None:
    query, adjudicating = task.query, task.kind == TaskKind.ADJUDICATE
    if review.verdict == Verdict.ACCEPT:
        query.stage = Stage.VERIFIED
        query.save(update_fields=["stage"])
    elif review.verdict == Verdict.REVISE and (adjudicating or task.round < MAX_ROUNDS):
        writing = query.tasks.filter(kind=TaskKind.WRITE, state=TaskState.DONE).last()
        rewrite = new_task(query, TaskKind.WRITE, round=task.round + 1, cause=review)
        if writing and query.project.memberships.filter(user=writing.holder).exists():
            rewrite.holder, rewrite.lease_ends_at = writing.holder, timezone.now() + AUTHOR_LEASE
        open_tasks([rewrite])
    else:
        # Also after a curator's rejection: if the drop is undone, the query needs a way on.
        open_tasks([new_task(query, TaskKind.ADJUDICATE, round=task.round, cause=review)])
        if adjudicating and not query.dropped:
            drop_query(actor, query, review.comment)
