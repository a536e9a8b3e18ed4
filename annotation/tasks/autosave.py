"""What someone has typed in a task and not yet submitted."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotation.models import Autosave, Task, TaskKind, TaskState
from annotation.revisions.actions import as_shown, text_of
from annotation.tasks.comments import is_verifying
from annotation.tasks.own_answers import autosave_of
from annotation.tasks.queue import renew_lease
from benchwright.access import Actor, require
from benchwright.errors import Conflict
from benchwright.models import Role
from curation.models import Reason, Revision


@dataclass(frozen=True)
class SaveResult:
    version: int
    held: bool
    # The query's text, if it was changed while they wrote.
    changed: dict[str, Any] | None


@transaction.atomic
def save_autosave(
    actor: Actor, task: Task, content: dict[str, Any], version: int, client: str = ""
) -> SaveResult:
    """Keep it even if the task has been lost. A save that would overwrite another is refused."""
    require(actor, task.project, Role.ANNOTATOR)
    task = Task.objects.select_related("query__revision", "revision").get(pk=task.pk)
    autosave = autosave_of(actor, task)
    query = task.query
    theirs = task.holder == actor.person
    if query.dropped == Reason.ERASED:
        raise Conflict(_("An erased query cannot be edited."), result={"erased": True})
    if theirs and task.state == TaskState.DONE:
        submitted = as_shown(task.written) if task.written else {"comment": task.review.comment}
        message = _("You have already submitted this task, with other content.")
        raise Conflict(message, result={"content": submitted, "submitted": True})
    # A client whose last save got no reply is behind only itself.
    elsewhere = version != autosave.version and not (client and client == autosave.client)
    if elsewhere and autosave.content and autosave.content != content:
        message = _("Another tab or device has saved other text for this task.")
        raise Conflict(message, result={"content": autosave.content, "version": autosave.version})
    autosave.content = content
    autosave.client = client
    autosave.version += 1
    if theirs and task.revision:
        autosave.revision = task.revision
    autosave.save()
    renew_lease(actor, task)
    changed = task.kind == TaskKind.WRITE and not is_verifying(actor, query)
    changed = changed and text_of(autosave.revision) != text_of(query.current)
    # Anyone may save, as they may have lost the task. Only its holder may read.
    now = as_shown(query.current) if changed and theirs else None
    return SaveResult(autosave.version, task.is_held_by(actor.user), now)


def discard_autosave(actor: Actor, task: Task) -> None:
    require(actor, task.project, Role.ANNOTATOR)
    discard(Autosave.objects.filter(query=task.query_id, user=actor.person, kind=task.kind))


def discard(autosaves: QuerySet[Autosave]) -> None:
    # An own answer stays: they have seen the reference since.
    autosaves.filter(own_answer="").delete()
    autosaves.update(content={})


def resume(autosave: Autosave, task: Task) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """What the form starts with, and the query's text if it has moved on under the draft."""
    if task.kind != TaskKind.WRITE:
        return autosave.content, None
    now = starting_text(task.content)
    if not autosave.content:
        return now, None
    then = starting_text(autosave.revision)
    # What they left alone follows the query, so that an old draft undoes nobody's correction.
    typed = {name: value for name, value in autosave.content.items() if value != then.get(name)}
    clash = any(then[name] != now[name] != typed[name] for name in typed.keys() & now.keys())
    return now | typed, now if clash else None


def starting_text(content: Revision) -> dict[str, Any]:
    """A model's draft is offered beside the form, and is in it only once it is taken."""
    return as_shown(content) | ({"reference": ""} if content.is_drafted else {})
