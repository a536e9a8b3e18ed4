"""A task with the rows that working on it needs."""

from django.utils.translation import gettext as _

from annotation.models import Task
from benchwright.access import Actor, require
from benchwright.database import confine_to
from benchwright.errors import NotFound
from benchwright.models import Role
from curation.models import Query


def find_task(actor: Actor, task_id: int) -> Task:
    task = Task.objects.select_related("project", "query", "revision").filter(pk=task_id).first()
    if task is None:
        raise NotFound(_("Not found."))
    require(actor, task.project, Role.ANNOTATOR)
    confine_to(task.project_id)
    _share_rows(task)
    return task


def reload_query(task: Task) -> Query:
    query = Query.objects.filter(pk=task.query_id).first()
    if query is None:
        # Its import was undone.
        raise NotFound(_("Not found."))
    task.query = query
    _share_rows(task)
    return query


def _share_rows(task: Task) -> None:
    """Give the query the rows that the task has loaded, so that they are not read again."""
    task.query.project = task.project
    if task.revision_id == task.query.revision_id:
        task.query.revision = task.revision
