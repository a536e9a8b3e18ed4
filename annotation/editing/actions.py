"""A curator's corrections to a query, at any stage."""

from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.audit.recheck import queue_recheck
from annotation.checks.runner import CheckRunner, keep_findings
from annotation.evidence.sources import clean_evidences
from annotation.models import TaskKind, TaskState, Verdict
from annotation.revisions.actions import (
    add_revision,
    find_revision,
    kind_changes,
    restoring,
    text_of,
)
from annotation.tasks.opening import first_kind, new_task, open_tasks
from annotation.tasks.outcomes import ballot
from benchwright.access import Actor, audit, require
from benchwright.errors import Conflict, Refused
from benchwright.models import Role
from curation.models import Finding, Origin, Query, Reason, Revision
from curation.models.queries import REDACTION, UNROUTED
from curation.privacy.actions import dismiss_finding
from curation.privacy.replacing import redact_query


@transaction.atomic
def edit_query(actor: Actor, query: Query, revision: int, **fields: Any) -> Query:
    """Change the content of revision number `revision`. The edit voids its verification."""
    old = _current(actor, query, revision)
    fields |= kind_changes(old, fields.pop("kind", None), fields.pop("payload", None))
    if "category" in fields and fields["category"] != old.category:
        fields.setdefault("subcategory", "")
    if fields.get("evidences", old.evidences) != old.evidences:
        fields["evidences"] = clean_evidences(fields["evidences"])
    changes = {name: value for name, value in fields.items() if value != getattr(old, name)}
    if "reference" in changes:
        written = bool(changes["reference"].strip())
        changes["reference"] = changes["reference"] if written else ""
        changes["reference_origin"] = Origin.PERSON if written else ""
    if changes:
        _apply(actor, query, changes)
    return query


@transaction.atomic
def restore_revision(actor: Actor, query: Query, revision: int, number: int) -> Query:
    """Make revision `number`'s text the newest, in the place of revision `revision`'s."""
    current = _current(actor, query, revision)
    earlier = find_revision(query, number)
    if text_of(earlier) == text_of(current):
        raise Conflict(_("The query has that very text now."))
    _apply(actor, query, restoring(earlier))
    return query


@transaction.atomic
def replace_finding(actor: Actor, finding: Finding) -> Query:
    """Put a placeholder where the flagged words are. The query goes on as it would have."""
    require(actor, finding.project, Role.CURATOR)
    if not finding.placeholder:
        raise Refused(_("This flag has no placeholder; edit the query or drop it."))
    query = Query.objects.get(pk=finding.query_id)
    old = _current(actor, query, query.current.number)
    if redact_query(actor.user, query, finding.words, finding.placeholder):
        _after_revision(actor, query, old, "query.redact")
    dismiss_finding(actor, finding)
    return query


def note_erasure(actor: Actor, query: Query) -> None:
    """Its text has lost another query's words, so what was verified and approved is void."""
    query.refresh_from_db()
    old = query.current
    query.revise(Origin.PERSON, actor.user, started_from=REDACTION)
    _after_revision(actor, query, old, "query.redact")


def _current(actor: Actor, query: Query, number: int) -> Revision:
    require(actor, query.project, Role.CURATOR)
    query.refresh_from_db()
    if query.dropped == Reason.ERASED:
        raise Conflict(_("An erased query cannot be edited."))
    if query.current.number != number:
        raise Conflict(_("Someone changed this query while you were editing it."))
    return query.current


def _apply(actor: Actor, query: Query, changes: dict[str, Any]) -> None:
    old = query.current
    add_revision(actor.user, query, changes)
    _after_revision(actor, query, old, "query.edit")


def _after_revision(actor: Actor, query: Query, old: Revision, action: str) -> None:
    new = query.current
    if query.stage not in UNROUTED:
        _start_over(query, old)
    audit(actor, query.project, action, query=query.pk, revision=new.number)
    if new.reference:
        inspector = CheckRunner(query.project)
        keep_findings(actor, query, inspector.inspect(query, new), {})
        if new.evidences and text_of(new) != text_of(old):
            queue_recheck(inspector.policy)
    query.refresh_from_db()


def _start_over(query: Query, before: Revision) -> None:
    # A new label or a redaction is nobody's writing, so the work that was wanted still is.
    written = not query.current.labels_only
    rewritten = written and query.current.reference != before.reference
    objection = ballot(before.pk).exclude(verdict=Verdict.ACCEPT).last()
    old = query.tasks.filter(state=TaskState.OPEN).first()
    # A curator who mends disputed text has settled the dispute, and cannot judge her own words.
    mended = old and old.kind == TaskKind.ADJUDICATE and written
    if old and old.kind == TaskKind.VERIFY and objection and not written:
        # The verdicts were on the earlier revision, but this one answers no objection.
        task = new_task(query, TaskKind.ADJUDICATE, round=old.round, cause=objection)
    elif old is None or mended or rewritten:
        task = new_task(query, first_kind(query))
    else:
        # The same work is still wanted, on the new revision.
        task = new_task(query, TaskKind(old.kind), round=old.round, cause=old.cause)
    if old and old.kind == task.kind == TaskKind.WRITE:
        # Their draft is waiting for them there.
        task.holder = old.holder
        task.lease_ends_at = old.lease_ends_at
    query.tasks.filter(state=TaskState.OPEN).update(
        state=TaskState.CANCELLED, finished_at=timezone.now()
    )
    open_tasks([task])
