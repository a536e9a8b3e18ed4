from django.utils import timezone

from annotation.models import Autosave, Comment, Review, Skip, Snapshot, Task, TaskState
from benchwright.access import Actor


def erase_work(actor: Actor, query_ids: list[int]) -> list[str]:
    tasks = Task.objects.filter(query__in=query_ids)
    tasks.filter(state=TaskState.OPEN).update(state=TaskState.CANCELLED, finished_at=timezone.now())
    # Whatever people wrote may quote the question.
    Review.objects.filter(task__in=tasks).update(comment="", own_answer="")
    Skip.objects.filter(task__in=tasks).update(reason="")
    for model in (Autosave, Comment, Snapshot):
        model.objects.filter(query__in=query_ids).delete()
    return []
