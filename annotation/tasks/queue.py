"""The queue of tasks: finding one, counting what waits, and taking or giving back a lease."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Case, Count, Q, QuerySet, Value, When
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.models import Autosave, Skip, Task, TaskKind, TaskState
from annotation.tasks import eligibility
from annotation.tasks.control_tasks import MustPractise, control_instead
from benchwright.access import Actor, audit, require, require_not_archived
from benchwright.database.locks import lock_annotating
from benchwright.errors import Conflict, NotFound
from benchwright.models import Membership, Project, Role
from curation.models import Query

LEASE = timedelta(minutes=30)


def find_task(actor: Actor, task_id: int) -> Task:
    """The task with this id, if the actor is a member of its project."""
    try:
        task = Task.with_controls.select_related("project", "query", "revision").get(pk=task_id)
    except Task.DoesNotExist:
        raise NotFound(_("Not found.")) from None
    require(actor, task.project, Role.ANNOTATOR)
    _share_rows(task)
    return task


def reload_query(task: Task) -> Query:
    """Read the task's query again, for a transaction that is about to change it."""
    try:
        query = Query.objects.get(pk=task.query_id)
    except Query.DoesNotExist:
        # Its import was undone.
        raise NotFound(_("Not found.")) from None
    task.query = query
    _share_rows(task)
    return query


def _share_rows(task: Task) -> None:
    """Give the query the rows that the task has loaded, so that they are not read again."""
    task.query.project = task.project
    if task.revision_id == task.query.revision_id:
        task.query.revision = task.revision


def available_tasks(actor: Actor, project: Project) -> QuerySet[Task]:
    """The open tasks that this person holds or could take."""
    return _available(eligibility.membership_of(actor, project))


def _available(member: Membership) -> QuerySet[Task]:
    tasks = Task.objects.filter(project=member.project_id).waiting()
    return tasks.filter(
        eligibility.free_for(member), eligibility.allowed(member), eligibility.in_areas(member)
    )


@dataclass(frozen=True)
class Backlog:
    """The waiting tasks as one person sees them. Each is counted under one reason only."""

    own_work: int
    judged_already: int
    for_curators: int
    other_areas: int
    held_by_others: int
    skipped: int
    # Begun by them, sent back to them, or assigned to them.
    reserved: int
    # All the others, which they can take.
    fresh: int

    @property
    def available(self) -> int:
        return self.skipped + self.reserved + self.fresh


def backlog_of(actor: Actor, project: Project, kind: str = "") -> Backlog:
    member = eligibility.membership_of(actor, project)
    user = actor.person.pk
    areas = eligibility.in_areas(member)
    # The first reason that fits a task counts. An empty Q stands for one that cannot apply.
    reasons = {
        "own_work": eligibility.own_work(user),
        "judged_already": eligibility.judged_already(user),
        "for_curators": Q() if member.role == Role.CURATOR else Q(kind=TaskKind.ADJUDICATE),
        "other_areas": ~areas if areas else Q(),
        "held_by_others": ~eligibility.free_for(member),
        "reserved": Q(holder=user),
        "skipped": _skipped_by(user),
    }
    cases = [When(test, then=Value(name)) for name, test in reasons.items() if test]
    waiting = Task.objects.filter(project=project).waiting().order_by()
    if kind:
        waiting = waiting.filter(kind=kind)
    by_reason = waiting.annotate(reason=Case(*cases, default=Value("fresh"))).values_list("reason")
    counts = dict.fromkeys([*reasons, "fresh"], 0)
    counts.update(by_reason.annotate(Count("pk")))
    held = Task.with_controls.filter(project=project, holder=user, state=TaskState.OPEN)
    holds_control = kind in ("", TaskKind.VERIFY) and held.exclude(control=None).exists()
    # A control stands in the place of a fresh or an assigned task, so the counts do not tell of it.
    if holds_control and (counts["fresh"] or not counts["reserved"]):
        counts.update(reserved=counts["reserved"] + 1, fresh=max(0, counts["fresh"] - 1))
    return Backlog(**counts)


def next_task(
    actor: Actor,
    project: Project,
    kind: str = "",
    *,
    revisit: bool = False,
    wanted: int | None = None,
) -> Task | None:
    """Lease one task to the caller. Asking again returns the same one.

    With `revisit`, a task that they skipped is offered when there is no other. The task with
    the id `wanted` comes before all others, if it is still reserved for them.
    """
    user = actor.person
    member = eligibility.membership_of(actor, project)
    member.project = project
    tasks = _available(member).select_related("query__revision")
    require_not_archived(project)
    if kind:
        # A range, because with an equality PostgreSQL may choose the index that lacks the kind,
        # and scan the tasks of the other kinds.
        tasks = tasks.filter(kind__range=(kind, kind)).order_by("kind", "-priority", "pk")
    else:
        tasks = tasks.order_by("-priority", "pk")
    # Building querysets takes longer than running them, so it is done before the transaction.
    own = Task.with_controls.filter(holder=user, state=TaskState.OPEN).order_by()
    own_revisions = own.values_list("pk", "revision")
    # People who ask at the same moment each get another row, and none waits.
    unlocked = tasks.select_for_update(skip_locked=True, no_key=True, of=["self"])
    others = [unlocked.exclude(_skipped_by(user.pk))]
    if revisit:
        others.append(unlocked)
    with transaction.atomic():
        lock_annotating(project, user)
        held = dict(own_revisions)
        # A task that was sent back or assigned has no revision until it is handed out.
        started = [pk for pk, revision in held.items() if revision]
        chosen = [pk for pk in held if pk == wanted]
        locked = tasks.select_for_update(no_key=True, of=["self"])
        own_first = [locked.filter(pk__in=ids) for ids in (chosen, started, list(held)) if ids]
        if started and kind in ("", TaskKind.VERIFY):
            for control in own.filter(project=project).exclude(control=None)[:1]:
                renew_lease(actor, control)
                return own.get(pk=control.pk)
        choices = [*own_first, *others]
        while task := _first_of(choices):
            if task.kind == TaskKind.VERIFY and not task.is_held_by(user):
                try:
                    if instead := control_instead(actor, member, task, timezone.now() + LEASE):
                        return instead
                except MustPractise:
                    choices = [each.exclude(kind=TaskKind.VERIFY) for each in choices]
                    continue
            if _take(actor, project, task):
                return task
    return None


def _first_of(choices: list[QuerySet[Task]]) -> Task | None:
    """The first task of the first queryset that has one."""
    for tasks in choices:
        for task in tasks[:1]:
            return task
    return None


def _take(actor: Actor, project: Project, task: Task) -> bool:
    """Lease the task to the actor. False if someone else was faster."""
    now = timezone.now()
    is_holder = task.holder_id == actor.person.pk
    is_renewal = is_holder and task.revision_id is not None
    ends = now + LEASE
    if is_holder and task.lease_ends_at:
        # Opening a task that is reserved for days does not shorten that.
        ends = max(ends, task.lease_ends_at)
    # Of two people who found the same task, the row count says who won.
    unchanged = Task.objects.filter(
        pk=task.pk, state=task.state, holder=task.holder_id, lease_ends_at=task.lease_ends_at
    )
    fields = {
        "holder": actor.person,
        "lease_ends_at": ends,
        "revision": task.query.current,
        "taken_at": task.taken_at if is_renewal else now,
    }
    if not unchanged.update(**fields):
        return False
    if not is_renewal:
        if not task.query.touched:
            Query.objects.filter(pk=task.query_id).update(touched=True)
        audit(actor, project, "task.take", task=task.pk, query=task.query_id)
    for name, value in {**fields, "project": project}.items():
        setattr(task, name, value)
    return True


def renew_lease(actor: Actor, task: Task) -> None:
    ends = timezone.now() + LEASE
    held = Task.with_controls.filter(pk=task.pk, state=TaskState.OPEN, holder=actor.person)
    held.filter(lease_ends_at__lt=ends).update(lease_ends_at=ends)


@transaction.atomic
def skip_task(actor: Actor, task: Task, reason: str = "") -> None:
    """Give the task back for someone else. What was typed for it is kept."""
    lock_annotating(task.project, actor.person, task.query_id)
    require(actor, task.project, Role.ANNOTATOR)
    held = Task.with_controls.filter(pk=task.pk, state=TaskState.OPEN, holder=actor.person)
    # Nobody else can take a control's task. It keeps its holder, who is not given it again.
    ending = {"state": TaskState.CANCELLED} if task.control_id else {"holder": None}
    if not held.update(lease_ends_at=None, revision=None, **ending):
        raise Conflict(_("You do not hold this task."))
    if task.control_id:
        # It is about the control's text, and must not show in a real task on that query.
        Autosave.objects.filter(query=task.query_id, user=actor.person, kind=task.kind).delete()
    Skip.objects.create(task=task, user=actor.person, reason=reason.strip())
    audit(actor, task.project, "task.skip", task=task.pk, query=task.query_id)


def _skipped_by(user_id: int) -> Q:
    return Q(pk__in=Skip.objects.filter(user=user_id).values("task"))
