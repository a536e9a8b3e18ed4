"""Moving a query on after a verdict. Callers hold the transaction."""

import math
from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from annotation.models import Policy, Review, Task, TaskKind, TaskState, Verdict
from annotation.revisions.actions import as_written
from annotation.tasks.opening import new_task, open_tasks
from benchwright.access import Actor
from benchwright.database.locks import lock_counts
from benchwright.items.content import REFERENCE_FIELDS
from benchwright.models import Role
from curation.doubt.doubts import most_doubtful
from curation.models import Query, Stage
from curation.queries.actions import drop_query

# After this long, a task that was meant for one person is open to anyone.
RESERVATION = timedelta(days=3)
MAX_ROUNDS = 3


def verdicts_on(revision_id: int | None) -> QuerySet[Review]:
    """The verifiers' verdicts on one revision."""
    reviews = Review.objects.filter(
        revision=revision_id, task__kind=TaskKind.VERIFY, withdrawn=False
    )
    return reviews.exclude(verdict=Verdict.UNANSWERABLE)


def apply_verdict(actor: Actor, policy: Policy, task: Task, review: Review) -> None:
    query = task.query
    if review.verdict == Verdict.UNANSWERABLE:
        _send_to_adjudication(task, review)
    elif task.kind == TaskKind.VERIFY:
        reviews = list(verdicts_on(review.revision_id))
        # One task at a time, so that each verifier is blind and nobody gives two verdicts.
        if len(reviews) < policy.verifiers:
            open_tasks([new_task(query, TaskKind.VERIFY, round=task.round)])
        elif len(reviews) == 1 and review.verdict == Verdict.ACCEPT and _is_doubtful(policy, query):
            open_tasks([new_task(query, TaskKind.VERIFY, round=task.round, answer_first=True)])
        else:
            _decide(task, reviews)
    elif review.verdict == Verdict.ACCEPT:
        _mark_verified(query)
    elif review.verdict == Verdict.REVISE:
        _send_back(task, review)
    else:
        # The task is hidden while the query is dropped, and is there if the drop is undone.
        _send_to_adjudication(task, review)
        if not query.dropped:
            drop_query(actor, query, review.comment)


def most_doubtful_share(policy: Policy) -> list[int]:
    """The ids of the queries whose references need a second verifier."""
    if not policy.second_verifier:
        return []
    references = policy.project.queries.kept().exclude(revision__reference_origin="").count()
    return list(most_doubtful(policy.project))[: math.ceil(policy.second_verifier * references)]


def _is_doubtful(policy: Policy, query: Query) -> bool:
    # Ranking all the others is slow, and most references have nothing against them.
    has_reasons = policy.second_verifier and most_doubtful(query.project, Q(query=query))
    return bool(has_reasons) and query.pk in most_doubtful_share(policy)


def close_surplus_verify_tasks(policy: Policy) -> None:
    """After the policy lowers `verifiers`, decide the references that have enough verdicts."""
    idle = Q(holder=None) | Q(lease_ends_at__lte=timezone.now())
    waiting = Task.objects.filter(idle, project=policy.project, kind=TaskKind.VERIFY).waiting()
    waiting = waiting.filter(answer_first=False)
    counted = waiting.annotate(verdicts=Count("query__revision__reviews"))
    for task in counted.filter(verdicts__gte=policy.verifiers).select_related("query"):
        reviews = list(verdicts_on(task.query.revision_id))
        if len(reviews) >= policy.verifiers:
            task.state = TaskState.CANCELLED
            task.finished_at = timezone.now()
            task.save(update_fields=["state", "finished_at"])
            _decide(task, reviews)


def _decide(task: Task, reviews: Sequence[Review]) -> None:
    """Act on the verifiers' verdicts, once all of them are in."""
    verdicts = {review.verdict for review in reviews}
    objections = [review for review in reviews if review.verdict != Verdict.ACCEPT]
    if not objections:
        _mark_verified(task.query)
    elif verdicts == {Verdict.REVISE} and task.round < MAX_ROUNDS:
        _send_back(task, objections[-1])
    else:
        _send_to_adjudication(task, objections[-1])


def _mark_verified(query: Query) -> None:
    lock_counts(query.project_id)
    query.stage = Stage.VERIFIED
    query.save(update_fields=["stage"])


def _send_back(task: Task, review: Review) -> None:
    query = task.query
    rewrite = new_task(query, TaskKind.WRITE, round=task.round + 1, cause=review)
    author = _author_of_reference(query)
    if author and query.project.memberships.filter(user=author).exclude(role=Role.VIEWER).exists():
        rewrite.holder_id = author
        rewrite.lease_ends_at = timezone.now() + RESERVATION
    open_tasks([rewrite])


def _author_of_reference(query: Query) -> int | None:
    """The id of whoever first gave the current reference and its evidence, in a task or not."""
    written = as_written(query.current).content
    if not written.has_answer:
        return None
    current = list(written.values(REFERENCE_FIELDS).values())
    rows = query.revisions.values_list("author", *REFERENCE_FIELDS)
    author_id: int | None = next(author for author, *fields in rows if fields == current)
    return author_id


def _send_to_adjudication(task: Task, review: Review) -> None:
    open_tasks([new_task(task.query, TaskKind.ADJUDICATE, round=task.round, cause=review)])
