"""Verifying again what rests on one person's word, or has fewer verifiers than the policy wants."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet

from annotation.models import Control, Policy, Review, TaskKind, Verdict
from annotation.tasks.opening import new_task, open_tasks
from annotation.tasks.outcomes import most_doubtful_share
from benchwright.access import Actor, audit, require
from benchwright.chunks import chunked
from benchwright.database.bulk import among
from benchwright.database.locks import lock_project
from benchwright.models import Project, Role, User
from curation.models import Finding, Query, Reason, Stage

# Given some queries' ids, how many of them each set or release has, by its name. `exports` fills
# in "sets" and "releases".
HOLDERS: dict[str, Callable[[Project, Collection[int]], dict[str, int]]] = {}


@dataclass(frozen=True)
class Reverification:
    reopened: int
    queries: list[int]
    sets: dict[str, int]
    # A release never changes, so it goes on saying that they were verified.
    releases: dict[str, int]
    # Those that were made from these items, and lapse until they are verified again.
    controls: int


def preview_reverification(actor: Actor, project: Project, user: User | None) -> Reverification:
    """What `reverify` would do."""
    require(actor, project, Role.CURATOR)
    return _described(project, list(_short_of_verifiers(project, user)))


@transaction.atomic
def reverify(actor: Actor, project: Project, user: User | None) -> Reverification:
    """With a `user`, their acceptances stop counting, also on items that are still in work."""
    lock_project(project)
    require(actor, project, Role.CURATOR)
    short = _short_of_verifiers(project, user)
    result = _described(project, list(short))
    if user:
        theirs = _acceptances(project).filter(reviewer=user)
        dismissed = Finding.objects.filter(revision__in=theirs.values("revision"))
        dismissed.filter(dismissed_by=user).update(dismissed_at=None, dismissed_by=None, reason="")
        theirs.update(withdrawn=True)
    for chunk in chunked(short):
        queries = Query.objects.filter(pk__in=chunk)
        open_tasks(
            [new_task(each, TaskKind.VERIFY, answer_first=short[each.pk]) for each in queries]
        )
    audit(actor, project, "member.reverify", user=user and user.pk, count=result.reopened)
    return result


def _acceptances(project: Project) -> QuerySet[Review]:
    """Those that count for their query's current text."""
    accepting = Review.objects.filter(
        task__project=project, verdict=Verdict.ACCEPT, withdrawn=False
    )
    return accepting.filter(revision=F("task__query__revision")).order_by()


def _short_of_verifiers(project: Project, user: User | None) -> dict[int, bool]:
    """The verified queries that lack some without this person, and whether for being doubtful."""
    policy = Policy.of(project)
    doubtful = set(most_doubtful_share(policy))
    theirs = Q(reviewer=user) if user else Q(pk=None)
    rows = (
        _acceptances(project)
        .filter(task__query__stage=Stage.VERIFIED)
        .exclude(task__query__dropped=Reason.ERASED)
        .values_list("task__query")
        .annotate(
            own=Count("pk", filter=theirs),
            decided=Count("pk", filter=theirs & Q(task__kind=TaskKind.ADJUDICATE)),
            verifiers=Count("pk", filter=~theirs & Q(task__kind=TaskKind.VERIFY)),
            adjudicators=Count("pk", filter=~theirs & Q(task__kind=TaskKind.ADJUDICATE)),
        )
    )
    short = {}
    for query, own, decided, verifiers, adjudicators in sorted(rows):
        needed = max(policy.verifiers, 2 if query in doubtful else 1)
        if (own or not user) and not adjudicators and (decided or verifiers < needed):
            short[query] = query in doubtful and verifiers > 0
    return short


def _described(project: Project, ids: list[int]) -> Reverification:
    """A dropped query's task waits for a restore, so it is not counted."""
    ids = list(project.queries.kept().filter(pk__in=among(ids)).values_list("pk", flat=True))
    controls = Control.objects.in_use().filter(query__in=among(ids)).count()
    holders = {name: count_in(project, ids) for name, count_in in HOLDERS.items()}
    return Reverification(len(ids), ids, controls=controls, **holders)
