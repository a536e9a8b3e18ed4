"""Handing tasks out."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.models import Task, TaskKind, TaskState
from benchwright.access import Actor, audit, require, role_in
from benchwright.errors import Conflict
from benchwright.models import Project, Role, User
from curation.models import Query, Revision

LEASE = timedelta(minutes=30)


def available_tasks(actor: Actor, project: Project) -> QuerySet[Task]:
    """The open tasks that this person holds or could take."""
    user = actor.person
    # Someone who has left the project holds nothing.
    members = Q(pk__in=project.memberships.values("user")) | Q(is_superuser=True)
    present = User.objects.filter(members, is_active=True)
    tasks = (
        Task.objects.filter(project=project)
        .waiting()
        .filter(
            Q(holder=None)
            | Q(holder=user)
            | Q(lease_ends_at__lte=timezone.now())
            | ~Q(holder__in=present)
        )
        .exclude(_own_work(user))
    )
    if role_in(actor, project) != Role.CURATOR:
        tasks = tasks.exclude(kind=TaskKind.ADJUDICATE)
    return tasks


def _own_work(user: User) -> Q:
    wrote = Revision.objects.filter(author=user, labels_only=False)
    return ~Q(kind=TaskKind.WRITE) & Q(query__in=wrote.values("query"))


@dataclass(frozen=True)
class Queue:
    """The waiting tasks of one kind, as one person sees them."""

    available: int
    sent_back: int
    own: int
    held_by_others: int


def survey_queue(actor: Actor, project: Project, kind: TaskKind) -> Queue:
    waiting = Task.objects.filter(project=project, kind=kind).waiting()
    available = available_tasks(actor, project).filter(kind=kind)
    count, own = available.count(), waiting.filter(_own_work(actor.person)).count()
    sent_back = available.filter(kind=TaskKind.WRITE, holder=actor.person, cause__isnull=False)
    return Queue(count, sent_back.count(), own, waiting.count() - count - own)


@transaction.atomic
def next_task(
    actor: Actor, project: Project, kind: str = "", *, revisit: bool = False
) -> Task | None:
    """Lease one task to the caller. Asking again returns the same one.

    With `revisit`, a task that they skipped is offered when there is no other.
    """
    require(actor, project, Role.ANNOTATOR)
    tasks = available_tasks(actor, project).select_related("query")
    if kind:
        tasks = tasks.filter(kind=kind)
    # A task that was sent back is held for its author, but has no revision until it is handed out.
    own = Task.objects.filter(holder=actor.person, state=TaskState.OPEN).order_by()
    held = tasks.filter(pk__in=list(own.values_list("pk", flat=True)))
    held = held.order_by(F("revision").asc(nulls_last=True), "pk")
    ranked = tasks.order_by("-priority", "pk")
    unskipped = ranked.exclude(skipped_by=actor.person)
    skipped = ranked if revisit else ranked.none()
    while task := held.first() or unskipped.first() or skipped.first():
        # Of two people who found the same task, the row count says who won.
        unchanged = Task.objects.filter(
            pk=task.pk, state=task.state, holder=task.holder_id, lease_ends_at=task.lease_ends_at
        )
        if unchanged.update(
            holder=actor.person,
            lease_ends_at=timezone.now() + LEASE,
            revision=task.query.revision_id,
        ):
            if task.holder_id != actor.person.pk or task.revision_id is None:
                Query.objects.filter(pk=task.query_id).update(touched=True)
                audit(actor, project, "task.take", task=task.pk, query=task.query_id)
            task.refresh_from_db()
            return task
    return None


@transaction.atomic
def skip_task(actor: Actor, task: Task) -> None:
    """Give the task back for someone else."""
    require(actor, task.project, Role.ANNOTATOR)
    held = Task.objects.filter(pk=task.pk, state=TaskState.OPEN, holder=actor.person)
    if not held.update(holder=None, lease_ends_at=None, revision=None):
        raise Conflict(_("You do not hold this task."))
    task.skipped_by.add(actor.person)
    audit(actor, task.project, "task.skip", task=task.pk, query=task.query_id)
