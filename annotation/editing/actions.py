"""A curator's corrections to a query, at any stage."""

from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.models import TaskKind, TaskState
from annotation.tasks.evidence import clean_evidences
from annotation.tasks.opening import first_kind, new_task, open_tasks
from benchwright.access import Actor, audit, require
from benchwright.errors import Conflict, Refused
from benchwright.models import Role
from curation.models import Origin, Query, Stage
from curation.models.queries import UNROUTED
from curation.readers.columns import MAX_LABEL_CHARACTERS

_LABELS = {"category", "subcategory"}


@transaction.atomic
def edit_query(actor: Actor, query: Query, revision: int, **fields: Any) -> Query:
    """Change the content of revision number `revision`. The edit voids its verification."""
    require(actor, query.project, Role.CURATOR)
    query.refresh_from_db()
    old = query.current
    if old.number != revision:
        raise Conflict(_("Someone changed this query while you were editing it."))
    if "category" in fields and fields["category"] != old.category:
        fields.setdefault("subcategory", "")
    if fields.get("evidences", old.evidences) != old.evidences:
        fields["evidences"] = clean_evidences(fields["evidences"])
    changes = {name: value for name, value in fields.items() if value != getattr(old, name)}
    if not changes:
        return query
    if not changes.get("question", old.question).strip():
        raise Refused(_("The question is empty."))
    if any(len(changes[name]) > MAX_LABEL_CHARACTERS for name in changes.keys() & _LABELS):
        message = _("A category's name has at most %(most)d characters.")
        raise Refused(message % {"most": MAX_LABEL_CHARACTERS})
    # A new label is no reason to keep an easy question or a copy.
    query.touched |= bool(changes.keys() - _LABELS)
    if changes.keys() & _LABELS:
        changes.update(category_origin=Origin.PERSON, category_confidence=None)
    if "reference" in changes:
        written = bool(changes["reference"].strip())
        changes["reference"] = changes["reference"] if written else ""
        changes["reference_origin"] = Origin.PERSON if written else ""
    if "question" in changes:
        query.difficulty, query.difficulty_basis = None, ""
        query.stage = Stage.INGESTED if query.stage in UNROUTED else query.stage
    query.save()
    query.revise(Origin.PERSON, actor.user, **changes)
    if query.stage not in UNROUTED:
        _start_over(query, rewritten="reference" in changes)
    audit(actor, query.project, "query.edit", query=query.pk, revision=query.current.number)
    query.refresh_from_db()
    return query


def _start_over(query: Query, *, rewritten: bool) -> None:
    old = query.tasks.filter(state=TaskState.OPEN).first()
    if old is None or rewritten:
        task = new_task(query, first_kind(query))
    else:
        # The same work is still wanted, on the new revision.
        task = new_task(query, TaskKind(old.kind), round=old.round, cause=old.cause)
    query.tasks.filter(state=TaskState.OPEN).update(
        state=TaskState.CANCELLED, finished_at=timezone.now()
    )
    open_tasks([task])
