"""A task with the rows that working on it needs."""

from django.utils.translation import gettext as _

from annotation.models import Task
from benchwright.access import Actor, require
from benchwright.database import confine_to
from benchwright.errors import NotFound
from benchwright.lookups import row_where
from benchwright.models import Project, Role
from curation.models import Query, Revision


def find_task(actor: Actor, task_id: int) -> Task:
    task = row_where(Task, id=task_id)
    project = row_where(Project, id=task.project_id) if task else None
    if not (task and project):
        raise NotFound(_("Not found."))
    require(actor, project, Role.ANNOTATOR)
    confine_to(project.pk)
    task.project, task.revision = project, row_where(Revision, id=task.revision_id)
    reload_query(task)
    return task


def reload_query(task: Task) -> Query:
    query = row_where(Query, id=task.query_id)
    if query is None:
        # Its import was undone.
        raise NotFound(_("Not found."))
    query.project, task.query = task.project, query
    # A revision's text does not change, so the one that was handed out need not be read again.
    if task.revision_id == query.revision_id:
        query.revision = task.revision
    return query
