"""What follows from verdicts. Callers hold the transaction."""

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from annotation.models import Policy, Review, Task, TaskKind, TaskState, Verdict
from annotation.revisions.actions import as_written
from annotation.tasks.opening import new_task, open_tasks
from benchwright.access import Actor
from benchwright.items.content import REFERENCE_FIELDS
from curation.models import Query, Stage
from curation.queries.actions import drop_query

# After this long, a task that was meant for one person is open to anyone.
RESERVATION = timedelta(days=3)
MAX_ROUNDS = 3


def ballot(revision_id: int | None) -> QuerySet[Review]:
    """The verifiers' verdicts on one revision."""
    reviews = Review.objects.filter(revision=revision_id, task__kind=TaskKind.VERIFY)
    return reviews.exclude(verdict=Verdict.UNANSWERABLE)


def act_on(actor: Actor, policy: Policy, task: Task, review: Review) -> None:
    query = task.query
    if review.verdict == Verdict.UNANSWERABLE:
        _refer(task, review)
    elif task.kind == TaskKind.VERIFY:
        reviews = list(ballot(review.revision_id))
        # One after another, so that each is blind and nobody can hold two of the seats.
        if len(reviews) < policy.verifiers:
            open_tasks([new_task(query, TaskKind.VERIFY, round=task.round)])
        else:
            _count(task, reviews)
    elif review.verdict == Verdict.ACCEPT:
        _verify(query)
    elif review.verdict == Verdict.REVISE:
        _send_back(task, review)
    else:
        # If the drop is undone, the query needs a way on.
        _refer(task, review)
        if not query.dropped:
            drop_query(actor, query, review.comment)


def settle_ballots(policy: Policy) -> None:
    """With fewer verifiers wanted, some references have all the verdicts that they need."""
    idle = Q(holder=None) | Q(lease_ends_at__lte=timezone.now())
    waiting = Task.objects.filter(idle, project=policy.project, kind=TaskKind.VERIFY).waiting()
    given = waiting.annotate(given=Count("query__revision__reviews"))
    for task in given.filter(given__gte=policy.verifiers).select_related("query"):
        reviews = list(ballot(task.query.revision_id))
        if len(reviews) >= policy.verifiers:
            task.state = TaskState.CANCELLED
            task.finished_at = timezone.now()
            task.save(update_fields=["state", "finished_at"])
            _count(task, reviews)


def _count(task: Task, reviews: Sequence[Review]) -> None:
    verdicts = {review.verdict for review in reviews}
    objection = next((r for r in reversed(reviews) if r.verdict != Verdict.ACCEPT), None)
    if objection is None:
        _verify(task.query)
    elif verdicts == {Verdict.REVISE} and task.round < MAX_ROUNDS:
        _send_back(task, objection)
    else:
        _refer(task, objection)


def _verify(query: Query) -> None:
    query.stage = Stage.VERIFIED
    query.save(update_fields=["stage"])


def _send_back(task: Task, review: Review) -> None:
    query = task.query
    rewrite = new_task(query, TaskKind.WRITE, round=task.round + 1, cause=review)
    # Whoever first gave this reference and its evidence, in a task or not.
    written = as_written(query.current).content
    now = list(written.values(REFERENCE_FIELDS).values())
    rows = query.revisions.values_list("author", *REFERENCE_FIELDS)
    author = next(by for by, *answer in rows if answer == now) if written.reference else None
    if author and query.project.memberships.filter(user=author).exists():
        rewrite.holder_id = author
        rewrite.lease_ends_at = timezone.now() + RESERVATION
    open_tasks([rewrite])


def _refer(task: Task, review: Review) -> None:
    open_tasks([new_task(task.query, TaskKind.ADJUDICATE, round=task.round, cause=review)])
