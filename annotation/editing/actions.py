"""A curator's corrections to a query, at any stage."""

import re
from collections.abc import Set
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.models import TaskKind, TaskState
from annotation.tasks.evidence import clean_evidences
from annotation.tasks.opening import first_kind, new_task, open_tasks
from benchwright.access import Actor, audit, require
from benchwright.errors import Conflict, Refused
from benchwright.models import Role
from curation.ingest.language import detect_language
from curation.models import Decision, Finding, Origin, Pair, Query, Reason, Stage
from curation.models.queries import MERGED, UNROUTED
from curation.privacy.actions import dismiss_finding
from curation.queries.categories import require_label
from curation.queries.drops import undo_drops, unmerge_from

_LABELS = {"category", "subcategory"}


@transaction.atomic
def edit_query(
    actor: Actor, query: Query, revision: int, same_meaning: bool = False, **fields: Any
) -> Query:
    """Change the content of revision number `revision`. The edit voids its verification."""
    require(actor, query.project, Role.CURATOR)
    query.refresh_from_db()
    old = query.current
    if query.dropped == Reason.ERASED:
        raise Conflict(_("An erased query cannot be edited."))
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
    if changes.keys() & _LABELS:
        require_label(query.project, changes.get("category", ""), changes.get("subcategory", ""))
    # A new label is no reason to keep an easy question or a copy.
    query.touched |= bool(changes.keys() - _LABELS)
    if changes.keys() & _LABELS:
        changes.update(category_origin=Origin.PERSON, category_confidence=None)
    if "reference" in changes:
        written = bool(changes["reference"].strip())
        changes["reference"] = changes["reference"] if written else ""
        changes["reference_origin"] = Origin.PERSON if written else ""
    if "question" in changes and not same_meaning:
        query.difficulty, query.separation, query.difficulty_basis = None, None, ""
        query.language, query.compared = detect_language(changes["question"]), False
        unmerge_from([query.pk])
        if query.dropped in MERGED:
            Pair.objects.filter(Q(query=query) | Q(match=query), decision=Decision.SAME).delete()
            undo_drops([query.pk])
            query.dropped, query.duplicate_of = "", None
        query.stage = Stage.INGESTED if query.stage in UNROUTED else query.stage
    query.save()
    query.revise(Origin.PERSON, actor.user, **changes)
    if query.stage not in UNROUTED:
        _start_over(query, changes.keys())
    audit(actor, query.project, "query.edit", query=query.pk, revision=query.current.number)
    query.refresh_from_db()
    return query


@transaction.atomic
def replace_finding(actor: Actor, finding: Finding) -> Query:
    """Put a placeholder where the flagged words are. Its merged copies stay merged."""
    require(actor, finding.project, Role.CURATOR)
    if not finding.placeholder:
        raise Refused(_("This flag has no placeholder; edit the query or drop it."))
    old = Query.objects.get(pk=finding.query_id).current

    def replaced(text: str) -> str:
        return re.sub(
            rf"(?<![A-Za-z]){re.escape(finding.words)}(?![A-Za-z])", finding.placeholder, text
        )

    fields = {name: replaced(getattr(old, name)) for name in ("question", "reference")}
    evidences = [{**each, "quote": replaced(each["quote"])} for each in old.evidences]
    query = edit_query(
        actor, finding.query, old.number, same_meaning=True, evidences=evidences, **fields
    )
    dismiss_finding(actor, finding)
    return query


def _start_over(query: Query, changed: Set[str]) -> None:
    old = query.tasks.filter(state=TaskState.OPEN).first()
    # A curator who mends disputed text has settled the dispute, and cannot judge her own words.
    mended = old and old.kind == TaskKind.ADJUDICATE and not query.current.labels_only
    if old is None or mended or "reference" in changed:
        task = new_task(query, first_kind(query))
    else:
        # The same work is still wanted, on the new revision.
        task = new_task(query, TaskKind(old.kind), round=old.round, cause=old.cause)
    query.tasks.filter(state=TaskState.OPEN).update(
        state=TaskState.CANCELLED, finished_at=timezone.now()
    )
    open_tasks([task])
