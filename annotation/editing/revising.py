"""Adding a person's revision, whether a writer's or a curator's. Callers hold the transaction."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from benchwright.errors import NotFound, Refused
from benchwright.judging.kinds import KINDS, find_kind, pose
from benchwright.models import User
from curation.dedup.folding import exact_key
from curation.ingest.language import detect_language
from curation.models import Decision, Origin, Pair, Query, Revision, Stage
from curation.models.queries import MERGED, UNROUTED
from curation.queries.categories import require_label
from curation.queries.drops import undo_drops, unmerge_from

LABELS = {"category", "subcategory"}


def add_revision(author: User | None, query: Query, changes: dict[str, Any]) -> Revision:
    old, changes = query.current, dict(changes)
    question = changes.get("question", old.question)
    if not question.strip():
        raise Refused(_("The question is empty."))
    labels = [changes.get(name, getattr(old, name)) for name in ("category", "subcategory")]
    if labels != [old.category, old.subcategory]:
        require_label(query.project, *labels)
        changes.update(category_origin=Origin.PERSON, category_confidence=None)
    # A new label is no reason to keep an easy question or a copy.
    if not query.touched and changes.keys() - {*LABELS, "category_origin", "category_confidence"}:
        query.touched = True
        query.save(update_fields=["touched"])
    posed = pose(question, changes.get("kind", old.kind), changes.get("payload", old.payload))
    if posed != old.posed and exact_key(posed) != exact_key(old.posed):
        _make_new(query, question)
    return query.revise(Origin.PERSON, author, **changes)


def kind_changes(
    old: Revision, kind: str | None, payload: Mapping[str, Any] | None
) -> dict[str, Any]:
    """Of these two, as they are stored. None leaves one as it is, as far as the other allows."""
    new = find_kind(kind or old.kind)
    if new.name == old.kind and payload in (None, new.as_typed(old.payload)):
        return {}
    fields = {"kind": new.name, "payload": new.tidy(payload or {})}
    return {name: value for name, value in fields.items() if value != getattr(old, name)}


def find_revision(query: Query, number: int) -> Revision:
    revision = query.revisions.filter(number=number).first()
    if revision is None:
        message = _("Query %(id)d has no revision %(number)d.")
        raise NotFound(message % {"id": query.pk, "number": number})
    return revision


def as_written(revision: Revision) -> Revision:
    """The revision in which its text was last written, before any new label or redaction."""
    earlier = revision.query.revisions.filter(number__lte=revision.number, labels_only=False)
    return earlier.latest("number")


def text_of(revision: Revision) -> dict[str, Any]:
    return {
        name: getattr(revision, name)
        for name in ("question", "reference", "evidences", "kind", "payload")
    }


def restoring(revision: Revision) -> dict[str, Any]:
    """The changes that bring its text back. The labels stay as they are now."""
    whose = {name: getattr(revision, name) for name in ("reference_origin", "verbatim")}
    return {**text_of(revision), **whose, "started_from": f"revision:{revision.number}"}


def as_shown(revision: Revision) -> dict[str, Any]:
    """As a form sends it back. A browser rewrites line breaks, and that alone is no edit."""
    return {
        "question": with_plain_breaks(revision.question),
        "category": revision.category,
        "subcategory": revision.subcategory,
        "kind": revision.kind,
        "payload": KINDS[revision.kind].as_typed(revision.payload),
        "reference": with_plain_breaks(revision.reference),
        "evidences": [{**e, "quote": with_plain_breaks(e["quote"])} for e in revision.evidences],
    }


def with_plain_breaks(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def reset_for(query: Query, question: str) -> None:
    """What was found out about the old question does not hold for this one. The caller saves."""
    query.difficulty, query.separation, query.difficulty_basis = None, None, ""
    query.language, query.compared = detect_language(question), False


def _make_new(query: Query, question: str) -> None:
    reset_for(query, question)
    unmerge_from([query.pk])
    query.autosaves.update(own_answer="")
    if query.dropped in MERGED:
        Pair.objects.filter(Q(query=query) | Q(match=query), decision=Decision.SAME).delete()
        undo_drops([query.pk])
        query.dropped, query.duplicate_of = "", None
    query.stage = Stage.INGESTED if query.stage in UNROUTED else query.stage
    query.save()
