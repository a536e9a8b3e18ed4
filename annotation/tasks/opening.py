"""Making tasks, and keeping each query's stage in step. Callers hold the transaction."""

from collections.abc import Sequence
from typing import Any

from annotation.models import Task, TaskKind
from benchwright.database.locks import lock_counts
from curation.models import Query


def first_kind(query: Query) -> TaskKind:
    """Verify what came from a file or a person. A model's draft goes to a writer first."""
    return TaskKind.VERIFY if query.current.is_written else TaskKind.WRITE


def new_task(query: Query, kind: TaskKind, **fields: Any) -> Task:
    # Work that people have begun comes first, and then the hardest question.
    priority = 2 * query.touched + (query.difficulty or 0)
    return Task(project_id=query.project_id, query=query, kind=kind, priority=priority, **fields)


def open_tasks(tasks: Sequence[Task]) -> None:
    Task.objects.bulk_create(tasks)
    for project_id in {task.project_id for task in tasks}:
        lock_counts(project_id)
    for kind in {task.kind for task in tasks}:
        ids = [task.query_id for task in tasks if task.kind == kind]
        Query.objects.filter(pk__in=ids).update(stage=kind)
