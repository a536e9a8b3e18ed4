from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotation.checks.inspector import Inspector, keep_findings
from annotation.checks.kinds import trial_findings
from annotation.tasks.evidence import clean_evidences
from benchwright.access import Actor, audit, require
from benchwright.errors import Refused
from benchwright.judging.kinds import OPEN, find_kind
from benchwright.models import Project, Role
from benchwright.text import copy_key, digest
from curation.ingest.intake import Admitted, Intake
from curation.ingest.parsing import QueryRow
from curation.models import Finding, Origin, Original, Query, Reason, Revision
from curation.queries.categories import require_label
from curation.readers.rows import Withheld

CONTENT = ("question", "category", "subcategory", "reference", "evidences", "kind", "payload")


def write_question(
    actor: Actor,
    project: Project,
    question: str,
    category: str = "",
    subcategory: str = "",
    reference: str = "",
    evidences: Sequence[Mapping[str, str]] = (),
    dismiss: Mapping[str, str] | None = None,
    kind: str = OPEN,
    payload: Mapping[str, Any] | None = None,
) -> Query:
    """It enters the funnel where a log's row does, redacted alike. A repeat is harmless."""
    require(actor, project, Role.ANNOTATOR)
    require_label(project, category, subcategory)
    reference = reference if reference.strip() else ""
    fields = (question, category, subcategory, reference, clean_evidences(evidences))
    payload = find_kind(kind).tidy(payload or {})
    fingerprint = digest("written", actor.user and actor.user.pk, *fields, kind, payload)
    admitted = _admit(project, QueryRow(fingerprint, "", *fields, {}, kind=kind, payload=payload))
    # Before the transaction, which would keep every other writer waiting.
    inspector = Inspector(project)
    findings = check_question(
        inspector, {name: getattr(admitted.row, name) for name in CONTENT}, trial=True
    )
    inspector.refuse_blocked(findings, dismiss or {})
    with transaction.atomic():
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
            keep_findings(actor, query, findings, dismiss or {})
            audit(actor, project, "query.write", query=query.pk)
    return query


def check_question(
    inspector: Inspector, content: Mapping[str, Any], trial: bool = False
) -> list[Finding]:
    revision = Revision(**{name: content[name] for name in CONTENT if name in content})
    revision.payload = find_kind(revision.kind).tidy(revision.payload)
    if not revision.reference.strip():
        return []
    return inspector.by_rules(revision) + (trial_findings(revision) if trial else [])


def written_by(actor: Actor, project: Project) -> QuerySet[Query]:
    own = project.queries.filter(written=True, revisions__number=1, revisions__author=actor.person)
    return own.select_related("revision").order_by("-pk")


def _admit(project: Project, row: QueryRow) -> Admitted:
    try:
        # A key or a test is stored as it was tried. A check flags personal data in it.
        admitted = Intake(project).admit(row, () if row.kind == OPEN else ("reference", "payload"))
    except Withheld as cause:
        raise Refused(_("It cannot be added: %(cause)s.") % {"cause": cause}) from None
    if admitted.dropped:
        message = _("The project's rules would drop this question at once: %(reason)s.")
        raise Refused(message % {"reason": Reason(admitted.dropped).label})
    return admitted


def _store(actor: Actor, query: Query, admitted: Admitted) -> None:
    row = admitted.row
    query.revision = query.revisions.create(
        origin=Origin.PERSON,
        author=actor.user,
        question=row.question,
        copy_key=copy_key(row.question),
        category=row.category,
        subcategory=row.subcategory,
        category_origin=row.category and Origin.PERSON,
        reference=row.reference,
        reference_origin=row.reference and Origin.PERSON,
        evidences=row.evidences,
        kind=row.kind,
        payload=row.payload,
    )
    query.save(update_fields=["revision"])
    if admitted.original:
        Original.objects.create(query=query, content=admitted.original)
    Finding.objects.bulk_create(
        Finding(project=query.project, query=query, revision=query.current, name=name, words=words)
        for name, words in admitted.findings
    )
