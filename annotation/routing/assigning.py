"""Assigning tasks to a member, and moving them to the head of the queue."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.models import Task, TaskState
from annotation.models.tasks import TaskQuerySet
from annotation.tasks import eligibility
from annotation.tasks.outcomes import RESERVATION
from benchwright.access import Actor, audit, require, role_in
from benchwright.database.locks import lock_project
from benchwright.errors import Conflict, Refused
from benchwright.models import Project, Role, User
from curation.queries.actions import MAX_IDS


@transaction.atomic
def assign_tasks(actor: Actor, project: Project, ids: Collection[int], user: User | None) -> int:
    """Reserve the tasks for one person, or with None open them to all. Autosaves are kept."""
    lock_project(project)
    tasks = _find(actor, project, ids)
    if user:
        taker = Actor(user, actor.entry_point)
        if role_in(taker, project) is None:
            raise Refused(_("%(name)s is not a member of this project.") % {"name": user.username})
        if role_in(taker, project) == Role.VIEWER:
            raise Refused(_("%(name)s is a viewer, and takes no tasks.") % {"name": user.username})
        allowed = tasks.filter(eligibility.allowed(eligibility.membership_of(taker, project)))
        barred = set(ids).difference(allowed.values_list("pk", flat=True))
        if barred:
            message = _(
                "%(name)s cannot take task %(id)d: they worked on its text, have judged it "
                "already, or it needs a curator."
            )
            raise Conflict(message % {"name": user.username, "id": min(barred)})
    # Someone who has the task open already can go on with it.
    tasks.exclude(holder=user).update(revision=None)
    reserved_until = timezone.now() + RESERVATION if user else None
    count = tasks.update(holder=user, lease_ends_at=reserved_until)
    user_id = user.pk if user else None
    audit(actor, project, "task.assign", tasks=sorted(ids)[:50], count=count, user=user_id)
    return count


@transaction.atomic
def put_first(actor: Actor, project: Project, ids: Collection[int]) -> int:
    lock_project(project)
    tasks = _find(actor, project, ids)
    top = project.tasks.filter(state=TaskState.OPEN).aggregate(top=Max("priority"))["top"]
    # Also above any task that is made later: `new_task` gives at most 3.
    count = tasks.update(priority=max(top, 3) + 1)
    audit(actor, project, "task.put_first", tasks=sorted(ids)[:50], count=count)
    return count


def _find(actor: Actor, project: Project, ids: Collection[int]) -> TaskQuerySet:
    require(actor, project, Role.CURATOR)
    if not 0 < len(ids) <= MAX_IDS:
        raise Refused(_("Choose from 1 to %(most)d tasks.") % {"most": MAX_IDS})
    tasks = Task.objects.filter(project=project, pk__in=ids).waiting()
    missing = set(ids).difference(tasks.values_list("pk", flat=True))
    if missing:
        raise Conflict(_("This project has no open task %(id)d.") % {"id": min(missing)})
    return tasks
