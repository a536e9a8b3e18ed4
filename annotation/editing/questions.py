"""Questions that members write themselves."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotation.checks.kinds import trial_findings
from annotation.checks.runner import CheckRunner, save_findings
from annotation.evidence.sources import clean_evidences
from annotation.revisions.actions import require_open_for_criteria
from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_project
from benchwright.errors import Refused
from benchwright.items.content import FIELDS, ItemContent
from benchwright.items.criteria import tidy_criteria
from benchwright.items.history import tidy_history
from benchwright.items.kinds import find_kind
from benchwright.models import Project, Role
from benchwright.text import copy_key
from curation.ingest.intake import KEY_FIELDS, AdmittedRow, Intake
from curation.ingest.job import add_originals
from curation.ingest.parsing import QueryRow
from curation.models import Finding, Origin, Query, Reason, Revision
from curation.models.histories import store_history
from curation.queries.categories import require_label
from curation.readers.rows import Withheld


def write_question(
    actor: Actor, project: Project, dismiss: Mapping[str, str] | None = None, **fields: Any
) -> Query:
    """Add a query that a member wrote. It is redacted and screened as a log's row is.

    `fields` are those of `ItemContent`. Sending the same question again returns the same query.
    """
    require(actor, project, Role.ANNOTATOR)
    given = ItemContent(**fields)
    require_label(project, given.category, given.subcategory)
    kind = find_kind(given.kind)
    content = replace(
        given,
        history=tidy_history(given.history),
        reference=given.reference if given.reference.strip() else "",
        criteria=tidy_criteria(given.criteria),
        evidences=clean_evidences(given.evidences),
        payload=kind.without_labels(kind.tidy(given.payload)),
    )
    require_open_for_criteria(content)
    fingerprint = _fingerprint(actor, content)
    admitted = _admit(project, QueryRow(fingerprint, "", content, metadata={}))
    # The checks can take seconds, so they run before the transaction blocks other writers.
    check_runner = CheckRunner(project)
    findings = check_question(check_runner, admitted.row.content.values(), trial=True)
    check_runner.refuse_blocked(findings, dismiss or {})
    with transaction.atomic():
        lock_project(project)
        query, created = project.queries.get_or_create(
            fingerprint=fingerprint,
            defaults={
                "written": True,
                "language": admitted.language,
                "redacted": admitted.redacted,
            },
        )
        if created:
            _store(actor, query, admitted)
            save_findings(actor, query, findings, dismiss or {})
            check_runner.request_readings(query.pk)
            audit(actor, project, "query.write", query=query.pk)
    return query


def check_question(
    check_runner: CheckRunner, content: Mapping[str, Any], trial: bool = False
) -> list[Finding]:
    """Run the checks on a question that is not stored yet. With `trial`, its tests too."""
    revision = Revision(**{name: content[name] for name in FIELDS if name in content})
    revision.payload = find_kind(revision.kind).tidy(revision.payload)
    if not revision.has_answer:
        return []
    findings = check_runner.run_rules(revision)
    check_runner.request_readings(None)
    if trial:
        findings += trial_findings(revision)
    return findings


def written_by(actor: Actor, project: Project) -> QuerySet[Query]:
    own = project.queries.filter(written=True, revisions__number=1, revisions__author=actor.person)
    return own.select_related("revision").order_by("-pk")


def _fingerprint(actor: Actor, content: ItemContent) -> str:
    # Fingerprints are stored, so these names and their order must not change.
    names = ("question", "category", "subcategory", "reference", "evidences", "kind", "payload")
    author = actor.user and actor.user.pk
    return content.key("written", author, *content.values(names).values(), newer=FIELDS)


def _admit(project: Project, row: QueryRow) -> AdmittedRow:
    # Redaction could break a key or a test, so they stay as typed. A check flags personal data.
    unredacted = () if row.content.needs_judge else KEY_FIELDS
    try:
        admitted = Intake(project).admit(row, unredacted)
    except Withheld as cause:
        raise Refused(_("It cannot be added: %(cause)s.") % {"cause": cause}) from None
    if admitted.dropped:
        message = _("The project's rules would drop this question at once: %(reason)s.")
        raise Refused(message % {"reason": Reason(admitted.dropped).label})
    return admitted


def _store(actor: Actor, query: Query, admitted: AdmittedRow) -> None:
    content = admitted.row.content
    query.revision = query.revisions.create(
        origin=Origin.PERSON,
        author=actor.user,
        **content.values(),
        stored_history_id=store_history(query.project_id, content.history),
        copy_key=copy_key(content.question),
        category_origin=Origin.PERSON if content.category else "",
        reference_origin=Origin.PERSON if content.reference else "",
        criteria_origin=Origin.PERSON if content.criteria else "",
    )
    query.save(update_fields=["revision"])
    if admitted.original:
        add_originals(query.project_id, {query.pk: admitted.original})
    Finding.objects.bulk_create(
        Finding(project=query.project, query=query, revision=query.current, name=name, words=words)
        for name, words in admitted.findings
    )
