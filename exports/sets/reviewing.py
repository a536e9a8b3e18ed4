"""A set's review: comments, waivers and verdicts."""

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.tasks.comments import require_comment
from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_curating
from benchwright.errors import Conflict, Refused
from benchwright.models import Role
from exports.formats.bundle import listed
from exports.models import QuestionSet, SetEventKind
from exports.sets.actions import note_edit, require_unreleased
from exports.sets.approval import ApprovalStatus
from exports.sets.checklist import require_entries


@transaction.atomic
def review_set(
    actor: Actor,
    question_set: QuestionSet,
    kind: SetEventKind,
    comment: str = "",
    content_hash: str = "",
) -> None:
    """`content_hash` is what the curator was shown, so that nobody approves unseen edits."""
    lock_curating(question_set.project)
    approving = kind == SetEventKind.APPROVE
    status = _current_status(actor, question_set, content_hash if approving else "")
    if kind == SetEventKind.REQUEST_CHANGES and status.is_as_released:
        require_unreleased(question_set)
    if comment.strip() or not approving:
        require_comment(comment)
    if approving:
        require_ready(status)
        if not comment.strip() and any(each.user == actor.person for each in status.approvals):
            return
    fields = {"kind": kind, "text": comment.strip(), "content_hash": status.content_hash}
    question_set.events.create(user=actor.person, **fields)
    audit(actor, question_set.project, f"set.{kind}", set=question_set.pk, items=status.items)


@transaction.atomic
def waive(
    actor: Actor, question_set: QuestionSet, entry: str, reason: str, content_hash: str = ""
) -> None:
    """It covers what the entry lists now, and nothing that comes up later."""
    lock_curating(question_set.project)
    status = _current_status(actor, question_set, content_hash)
    if status.is_as_released:
        require_unreleased(question_set)
    require_entries([entry])
    if not reason.strip():
        raise Refused(_("A waiver needs a reason, which the release will keep."))
    require_comment(reason)
    found = next(each for each in status.checklist if each.name == entry)
    if not found.subjects:
        raise Conflict(_("There is nothing to waive there."))
    question_set.events.create(
        user=actor.person,
        kind=SetEventKind.WAIVE,
        text=reason.strip(),
        content_hash=status.content_hash,
        entry=entry,
        subjects=list(found.subjects),
    )
    note_edit(actor, question_set, "set.waive", entry=entry)


def require_ready(status: ApprovalStatus) -> None:
    if not status.items:
        raise Refused(_("The set is empty."))
    if status.dropped:
        message = _("The set has dropped queries; take them out or restore them: %(ids)s.")
        raise Conflict(message % {"ids": listed(status.dropped)})
    if blocking := status.blocking:
        message = _("Clear this first, or waive it with a reason: %(entries)s.")
        entries = "; ".join(
            f"{entry.label} ({entry.name}): {listed(entry.found)}" for entry in blocking
        )
        raise Conflict(
            message % {"entries": entries}, result={"blocking": [entry.name for entry in blocking]}
        )


def require_approved(status: ApprovalStatus) -> None:
    require_ready(status)
    if objections := status.objections:
        message = _("The set is not approved: %(name)s has requested changes.")
        raise Conflict(message % {"name": objections[0].user.username})
    if not status.approved:
        message = _("The set is not approved as it now stands; approvals: %(given)d of %(needed)d.")
        counts = {"given": len(status.approvals), "needed": status.publishing.approvers}
        raise Conflict(message % counts)


def _current_status(actor: Actor, question_set: QuestionSet, seen: str) -> ApprovalStatus:
    """Refuses if the content hash that the curator has `seen` is no longer the set's."""
    require(actor, question_set.project, Role.CURATOR)
    question_set.refresh_from_db()
    status = ApprovalStatus(question_set)
    if seen and seen != status.content_hash:
        raise Conflict(_("The set has changed since you opened it; look at it again."))
    return status
