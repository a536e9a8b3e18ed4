"""A verifier's own answer, where a project wants one before the reference is shown."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.models import Autosave, Task, TaskKind
from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_annotating
from benchwright.errors import Conflict, Refused
from benchwright.models import Role


def autosave_of(actor: Actor, task: Task) -> Autosave:
    """Their autosave for the task's query and kind, or an empty one that is not saved yet."""
    key: dict[str, Any] = {"query_id": task.query_id, "user_id": actor.person.pk, "kind": task.kind}
    stored = Autosave.objects.filter(**key).first()
    return stored or Autosave(**key, revision_id=task.revision_id or task.query.current.pk)


@transaction.atomic
def give_own_answer(
    actor: Actor, task: Task, answer: str, typed: Mapping[str, Any] | None = None
) -> None:
    """What is saved for their verdict stays, and `typed` is laid over it."""
    lock_annotating(task.project, actor.person, task.query_id)
    require(actor, task.project, Role.ANNOTATOR)
    task.refresh_from_db()
    if not task.is_held_by(actor.user):
        raise Conflict(_("You do not hold this task."))
    if task.kind != TaskKind.VERIFY:
        raise Refused(_("Only a verifier gives an answer of their own."))
    if not answer.strip():
        raise Refused(_("Your answer is empty."))
    autosave = autosave_of(actor, task)
    if autosave.own_answer not in ("", answer):
        raise Conflict(_("You have already answered, and have seen the reference since."))
    if not autosave.own_answer:
        autosave.own_answer = answer
        content = {**autosave.content, **(typed or {}), "answer": ""}
        autosave.content = {name: value for name, value in content.items() if value}
        autosave.save()
        audit(actor, task.project, "task.answer", task=task.pk, query=task.query_id)
