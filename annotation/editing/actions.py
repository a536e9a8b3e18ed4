"""A curator's corrections to a query, at any stage."""

from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.audit.recheck import queue_recheck
from annotation.checks.runner import CheckRunner, save_findings
from annotation.evidence.sources import clean_evidences
from annotation.models import TaskKind, TaskState, Verdict
from annotation.revisions.actions import (
    add_revision,
    changes_to_restore,
    criteria_changes,
    find_revision,
    kind_changes,
    text_of,
)
from annotation.tasks.opening import first_kind, new_task, open_tasks
from annotation.tasks.outcomes import verdicts_on
from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_project
from benchwright.errors import Conflict, Refused
from benchwright.items.criteria import tidy_criteria
from benchwright.items.history import tidy_history
from benchwright.models import Role
from curation.models import Finding, Origin, Query, Reason, Revision
from curation.models.queries import REDACTION, UNROUTED
from curation.privacy.actions import dismiss_finding
from curation.privacy.replacing import redact_query


@transaction.atomic
def edit_query(actor: Actor, query: Query, revision: int, **fields: Any) -> Query:
    """Add a revision with these changes, which voids the query's verification.

    `revision` is the number of the revision that the curator read. If there is a newer one, this
    raises `Conflict`.
    """
    lock_project(query.project)
    old = _require_current(actor, query, revision)
    fields |= kind_changes(old, fields.pop("kind", None), fields.pop("payload", None))
    if "category" in fields and fields["category"] != old.category:
        fields.setdefault("subcategory", "")
    if fields.get("evidences", old.evidences) != old.evidences:
        fields["evidences"] = clean_evidences(fields["evidences"])
    if "history" in fields:
        fields["history"] = tidy_history(fields["history"])
    if "criteria" in fields:
        fields["criteria"] = tidy_criteria(fields["criteria"])
    changes = {name: value for name, value in fields.items() if value != getattr(old, name)}
    if "reference" in changes:
        if changes["reference"].strip():
            changes["reference_origin"] = Origin.PERSON
        else:
            changes["reference"] = ""
            changes["reference_origin"] = ""
    if "criteria" in changes:
        changes |= criteria_changes(changes["criteria"])
    if changes:
        _apply(actor, query, changes)
    return query


@transaction.atomic
def restore_revision(actor: Actor, query: Query, revision: int, number: int) -> Query:
    """Copy the text of revision `number` into a new one. `revision` is as in `edit_query`."""
    lock_project(query.project)
    current = _require_current(actor, query, revision)
    earlier = find_revision(query, number)
    if text_of(earlier) == text_of(current):
        raise Conflict(_("The query has that very text now."))
    _apply(actor, query, changes_to_restore(earlier))
    return query


@transaction.atomic
def replace_finding(actor: Actor, finding: Finding) -> Query:
    """Put a placeholder where the flagged words are. This does not count as writing."""
    lock_project(finding.project)
    require(actor, finding.project, Role.CURATOR)
    if not finding.placeholder:
        raise Refused(_("This flag has no placeholder; edit the query or drop it."))
    query = Query.objects.get(pk=finding.query_id)
    old = _require_current(actor, query, query.current.number)
    if redact_query(actor.user, query, finding.words, finding.placeholder):
        _after_revision(actor, query, old, "query.redact")
    dismiss_finding(actor, finding)
    return query


def record_erased_quote(actor: Actor, query: Query) -> None:
    """An erasure cut a quote out of this query. Add a revision, to void its verification."""
    query.refresh_from_db()
    old = query.current
    query.revise(Origin.PERSON, actor.user, started_from=REDACTION)
    _after_revision(actor, query, old, "query.redact")


def _require_current(actor: Actor, query: Query, number: int) -> Revision:
    """The current revision, if the actor may edit the query and it still has that number."""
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
        _replace_open_task(query, old)
    audit(actor, query.project, action, query=query.pk, revision=new.number)
    if new.has_answer:
        check_runner = CheckRunner(query.project)
        save_findings(actor, query, check_runner.findings_for(query, new), {})
        check_runner.request_readings(query.pk)
        if text_of(new) != text_of(old):
            queue_recheck(check_runner.policy, query)
    query.refresh_from_db()


def _replace_open_task(query: Query, before: Revision) -> None:
    """Cancel the query's open task, and open the one that its new revision needs."""
    # Relabelling and redacting are not writing, so they leave the same work to be done.
    text_changed = not query.current.labels_only
    reference_changed = text_changed and not {"reference", "criteria"}.isdisjoint(
        query.current.content.changed_fields(before.content)
    )
    objection = verdicts_on(before.pk).exclude(verdict=Verdict.ACCEPT).last()
    old = query.tasks.filter(state=TaskState.OPEN).first()
    # A curator who mends disputed text has settled the dispute, and cannot judge their own words.
    dispute_settled = old and old.kind == TaskKind.ADJUDICATE and text_changed
    if old and old.kind == TaskKind.VERIFY and objection and not text_changed:
        # The objection was to the earlier revision, but the text is the same, so it still holds.
        task = new_task(query, TaskKind.ADJUDICATE, round=old.round, cause=objection)
    elif old is None or dispute_settled or reference_changed:
        task = new_task(query, first_kind(query))
    else:
        # The same work is still wanted, on the new revision.
        task = new_task(query, TaskKind(old.kind), round=old.round, cause=old.cause)
    if old and old.kind == task.kind == TaskKind.WRITE:
        # The writer keeps the task, and finds their autosave in it.
        task.holder = old.holder
        task.lease_ends_at = old.lease_ends_at
    query.tasks.filter(state=TaskState.OPEN).update(
        state=TaskState.CANCELLED, finished_at=timezone.now()
    )
    open_tasks([task])
