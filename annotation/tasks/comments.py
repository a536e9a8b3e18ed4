"""Comments on a query, and who may read them while verification is blind."""

from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.models import Comment, Task, TaskKind, TaskState
from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_annotating, lock_project
from benchwright.errors import Conflict, Refused
from benchwright.models import Role
from curation.models import Query, Reason

MAX_CHARACTERS = 10_000
# As a comment's `during`. It may be about a planted flaw, so it is in no thread of the query.
_ON_A_CONTROL = "control"


@dataclass(frozen=True)
class ShownComment:
    who: str
    text: str
    created_at: datetime


@transaction.atomic
def add_comment(actor: Actor, query: Query, text: str, task: Task | None = None) -> Comment:
    """A curator comments on any query, and an annotator through a task that is or was theirs."""
    if task:
        lock_annotating(query.project, actor.person, query.pk)
    else:
        lock_project(query.project)
    require(actor, query.project, Role.ANNOTATOR if task else Role.CURATOR)
    if task and task.holder_id != actor.person.pk:
        raise Conflict(_("You do not hold this task."))
    require_comment(text)
    if Query.objects.filter(pk=query.pk, dropped=Reason.ERASED).exists():
        raise Conflict(_("An erased query cannot be edited."))
    during = ""
    if task:
        during = _ON_A_CONTROL if task.control_id else task.kind
    elif is_verifying(actor, query):
        during = TaskKind.VERIFY
    comment = query.comments.create(author=actor.user, during=during, text=text)
    audit(actor, query.project, "comment.add", query=query.pk, comment=comment.pk)
    return comment


def require_comment(text: str) -> None:
    if not 0 < len(text.strip()) <= MAX_CHARACTERS:
        raise Refused(_("A comment has from 1 to %(most)d characters.") % {"most": MAX_CHARACTERS})


def is_verifying(actor: Actor, query: Query) -> bool:
    """Whether they hold its verify task. If so, its author and verdicts are hidden from them."""
    held = query.tasks.filter(kind=TaskKind.VERIFY, state=TaskState.OPEN, holder__isnull=False)
    return held.filter(holder=actor.user, revision__isnull=False).exists()


def thread_of(actor: Actor, query: Query, *, named: bool) -> list[ShownComment]:
    """The comments that the actor may read. Unless `named`, authors are shown by their role."""
    comments = list(query.comments.exclude(during=_ON_A_CONTROL).select_related("author"))
    if comments and is_verifying(actor, query):
        # What a verifier or an adjudicator said gives their verdict away.
        comments = [
            comment
            for comment in comments
            if comment.during in ("", TaskKind.WRITE) or comment.author == actor.user
        ]
        named = False
    return [
        ShownComment(_author_label(actor, comment, named), comment.text, comment.created_at)
        for comment in comments
    ]


def thread_of_control(actor: Actor, task: Task) -> list[ShownComment]:
    """Only their own, as the query's thread may say what is wrong with it."""
    own = task.query.comments.filter(during=_ON_A_CONTROL, author=actor.person)
    return [ShownComment(_("You"), comment.text, comment.created_at) for comment in own]


def _author_label(actor: Actor, comment: Comment, named: bool) -> str:
    if named:
        return comment.author.username if comment.author else _("Command line")
    if comment.author == actor.user:
        return _("You")
    roles = {TaskKind.WRITE.value: _("The writer"), TaskKind.VERIFY.value: _("A verifier")}
    return roles.get(comment.during, _("A curator"))
