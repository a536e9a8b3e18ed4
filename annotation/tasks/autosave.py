"""What someone has typed in a task and not yet submitted."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotation.models import Autosave, Task, TaskKind, TaskState
from annotation.revisions.actions import form_values, text_of
from annotation.tasks.comments import is_verifying
from annotation.tasks.own_answers import autosave_of
from annotation.tasks.queue import renew_lease
from benchwright.access import Actor, require
from benchwright.database.locks import lock_annotating
from benchwright.errors import Conflict
from benchwright.models import Role
from curation.models import Reason, Revision


@dataclass(frozen=True)
class SaveResult:
    version: int
    # Whether the task is still theirs.
    held: bool
    # The query's text, if it was changed while they wrote.
    changed: dict[str, Any] | None


class ResumedForm(NamedTuple):
    initial: dict[str, Any]
    # The query's text, if someone has changed a field that the autosave changes too.
    conflicting: dict[str, Any] | None = None


@transaction.atomic
def save_autosave(
    actor: Actor, task: Task, content: dict[str, Any], version: int, client: str = ""
) -> SaveResult:
    """Save what was typed, even if the task has passed on. Another tab's is not overwritten.

    `version` is the one that the client last read, and `client` tells a person's tabs apart.
    """
    lock_annotating(task.project, actor.person, task.query_id)
    require(actor, task.project, Role.ANNOTATOR)
    task = Task.with_controls.select_related("query__revision", "revision").get(pk=task.pk)
    autosave = autosave_of(actor, task)
    query = task.query
    is_holder = task.holder == actor.person
    if query.dropped == Reason.ERASED:
        raise Conflict(_("An erased query cannot be edited."), result={"erased": True})
    if is_holder and task.state == TaskState.DONE:
        submitted = form_values(task.written) if task.written else {"comment": task.given.comment}
        message = _("You have already submitted this task, with other content.")
        raise Conflict(message, result={"content": submitted, "submitted": True})
    # A client that missed the reply to its own last save has an old version, but is not stale.
    saved_last = client and client == autosave.client
    is_stale = version != autosave.version and not saved_last
    if is_stale and autosave.content and autosave.content != content:
        message = _("Another tab or device has saved other text for this task.")
        raise Conflict(message, result={"content": autosave.content, "version": autosave.version})
    autosave.content = content
    autosave.client = client
    autosave.version += 1
    if is_holder and task.revision:
        autosave.revision = task.revision
    autosave.save()
    renew_lease(actor, task)
    changed = None
    # Anyone may save, as they may have lost the task. Only its holder may read the query.
    may_read = is_holder and task.kind == TaskKind.WRITE and not is_verifying(actor, query)
    if may_read and text_of(autosave.revision) != text_of(query.current):
        changed = form_values(query.current)
    return SaveResult(autosave.version, task.is_held_by(actor.user), changed)


def discard_autosave(actor: Actor, task: Task) -> None:
    require(actor, task.project, Role.ANNOTATOR)
    discard(Autosave.objects.filter(query=task.query_id, user=actor.person, kind=task.kind))


def discard(autosaves: QuerySet[Autosave]) -> None:
    # A verifier's own answer must stay, as they have seen the reference since giving it.
    autosaves.filter(own_answer="").delete()
    autosaves.update(content={})


def resume(autosave: Autosave, task: Task) -> ResumedForm:
    """Lay the autosave over the query's text, which may have been edited since it was saved."""
    if task.kind != TaskKind.WRITE:
        initial = dict(autosave.content)
        if autosave.revision_id != task.content.pk:
            # They chose before there was the newest revision.
            initial.pop("version", None)
        return ResumedForm(initial)
    now = _initial_values(task.content)
    if not autosave.content:
        return ResumedForm(now)
    then = _initial_values(autosave.revision)
    # Only the fields that they changed, so that an old autosave undoes nobody's correction.
    typed = {name: value for name, value in autosave.content.items() if value != then.get(name)}
    for name in typed.keys() & now.keys():
        if now[name] not in (then[name], typed[name]):
            return ResumedForm(now | typed, conflicting=now)
    return ResumedForm(now | typed)


def _initial_values(content: Revision) -> dict[str, Any]:
    values = form_values(content)
    if content.is_drafted:
        # A model's draft is offered beside the form, and goes in only if the writer takes it.
        values["reference"] = ""
    if content.has_drafted_criteria:
        values["criteria"] = []
    return values
