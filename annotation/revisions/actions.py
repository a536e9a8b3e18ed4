"""Adding a person's revision, whether a writer's or a curator's. Callers hold the transaction."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from benchwright.errors import NotFound, Refused
from benchwright.items.content import (
    ANSWER_FIELDS,
    FIELDS,
    LABEL_FIELDS,
    QUESTION_FIELDS,
    WRITTEN_FIELDS,
    ItemContent,
)
from benchwright.items.criteria import Criteria
from benchwright.items.history import tidy_history
from benchwright.items.kinds import ITEM_KINDS, find_kind
from benchwright.models import User
from benchwright.text import map_strings
from curation.dedup.folding import exact_key
from curation.language import detect_language
from curation.models import Decision, Origin, Pair, Query, Revision, Stage
from curation.models.queries import LABEL_COLUMNS, MERGED, UNROUTED
from curation.queries.categories import require_label
from curation.queries.drops import undo_drops, unmerge_from

# What a writer may correct besides writing the answer. A kind is chosen along with its payload.
CORRECTABLE = tuple(name for name in FIELDS if name not in (*ANSWER_FIELDS, "kind"))


def add_revision(author: User | None, query: Query, changes: dict[str, Any]) -> Revision:
    """Add a revision with these changes. A new question loses its score and its merges."""
    changes = dict(changes)
    if "history" in changes:
        changes["history"] = tidy_history(changes["history"])
    old = query.current.content
    new = query.current.with_values(**changes).content
    if not new.question.strip():
        raise Refused(_("The question is empty."))
    require_open_for_criteria(new)
    if new.values(LABEL_FIELDS) != old.values(LABEL_FIELDS):
        require_label(query.project, new.category, new.subcategory)
        changes.update(category_origin=Origin.PERSON, category_confidence=None)
    # `touched` keeps later stages from dropping it as easy or as a copy. A new label alone is no
    # reason for that.
    if not query.touched and changes.keys() - set(LABEL_COLUMNS):
        query.touched = True
        query.save(update_fields=["touched"])
    if _is_another_question(new, old):
        _treat_as_new_question(query, new.question)
    return query.revise(Origin.PERSON, author, **changes)


def require_open_for_criteria(content: ItemContent) -> None:
    if content.criteria and not content.needs_judge:
        raise Refused(_("Only an open question can have criteria."))


def criteria_changes(criteria: Criteria) -> dict[str, Any]:
    """The changes by which a person gives these."""
    return {"criteria": criteria, "criteria_origin": Origin.PERSON if criteria else ""}


def _is_another_question(new: ItemContent, old: ItemContent) -> bool:
    if new.newer_values(QUESTION_FIELDS) != old.newer_values(QUESTION_FIELDS):
        return True
    return new.posed != old.posed and exact_key(new.posed) != exact_key(old.posed)


def kind_changes(
    old: Revision, kind: str | None, payload: Mapping[str, Any] | None
) -> dict[str, Any]:
    """The `kind` and `payload` to store, as far as they differ from the old revision's.

    None means "unchanged", but a new kind never keeps the old kind's payload.
    """
    new = find_kind(kind or old.kind)
    if new.name == old.kind and payload in (None, new.as_typed(old.payload)):
        return {}
    tidied = new.tidy(payload or {})
    if tidied != old.payload:
        tidied = new.without_labels(tidied)
    fields = {"kind": new.name, "payload": tidied}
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
    """The fields that an author writes: all but the labels."""
    return revision.content.values(WRITTEN_FIELDS)


def changes_to_restore(revision: Revision) -> dict[str, Any]:
    """The changes that bring its text back. The labels stay as they are now."""
    return {
        **text_of(revision),
        "reference_origin": revision.reference_origin,
        "criteria_origin": revision.criteria_origin,
        "verbatim": revision.verbatim,
        "pasted": revision.pasted,
        "started_from": f"revision:{revision.number}",
    }


def form_values(revision: Revision) -> dict[str, Any]:
    """Its fields as an untouched form would send them back, with line breaks normalised."""
    shown = revision.content.map_texts(with_unix_newlines).values()
    shown["payload"] = ITEM_KINDS[revision.kind].as_typed(revision.payload)
    return shown


def with_unix_newlines(value: Any) -> Any:
    """Normalise the line breaks of a text, or of each text in a list or a dict."""
    return map_strings(lambda text: text.replace("\r\n", "\n").replace("\r", "\n"), value)


def reset_for_new_question(query: Query, question: str) -> None:
    """Forget the old question's difficulty, language and dedup state. The caller saves."""
    query.difficulty = None
    query.separation = None
    query.difficulty_basis = ""
    query.difficulty_answers = None
    query.language = detect_language(question)
    query.compared = False


def _treat_as_new_question(query: Query, question: str) -> None:
    reset_for_new_question(query, question)
    unmerge_from([query.pk])
    query.autosaves.update(own_answer="")
    if query.dropped in MERGED:
        Pair.objects.filter(Q(query=query) | Q(match=query), decision=Decision.SAME).delete()
        undo_drops([query.pk])
        query.dropped = ""
        query.duplicate_of = None
    if query.stage in UNROUTED:
        query.stage = Stage.INGESTED
    query.save()
