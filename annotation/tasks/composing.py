"""Turning what a writer has typed into a revision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from annotation.evidence.sources import clean_evidences
from annotation.models import Task
from annotation.revisions.actions import (
    criteria_changes,
    find_revision,
    form_values,
    kind_changes,
    with_unix_newlines,
)
from benchwright import diffing
from benchwright.errors import Refused
from benchwright.items.criteria import Criteria, tidy_criteria
from benchwright.items.kinds import ITEM_KINDS
from benchwright.llm.replies import Status
from curation.models import Answer, Origin, Purpose, Query, Revision

# Up to this many characters, a person may well write the same words as a model.
_LONGEST_COINCIDENCE = 30


@dataclass(frozen=True)
class StartingText:
    """A model's text that a writer can begin from. The name is as in `Revision.started_from`."""

    name: str
    text: str

    @property
    def model(self) -> str:
        """Empty for the draft."""
        _prefix, _colon, model = self.name.partition(":")
        return model


class ComposedRevision(NamedTuple):
    # Unsaved, for the checks.
    revision: Revision
    # For `add_revision`.
    changes: dict[str, Any]


def starting_texts(query: Query) -> list[StartingText]:
    """The latest draft of the query's reference, and each model's answer to it."""
    # Most queries that wait to be written have only the revision that is loaded already.
    revisions = [query.current] if query.current.number == 1 else query.revisions.order_by("number")
    drafts = [revision.reference for revision in revisions if revision.is_drafted]
    answers = Answer.objects.filter(
        project=query.project_id,
        prompt_hash__in={revision.question_key for revision in revisions},
        purpose=Purpose.ANSWER,
        status=Status.OK,
    )
    texts = {"draft": drafts[-1]} if drafts else {}
    kind = ITEM_KINDS[query.current.kind]
    for model, reply in answers.order_by("model", "pk").values_list("model", "text"):
        final_answer = kind.final(query.current, reply)
        if final_answer:
            texts[f"model:{model}"] = final_answer
    return [StartingText(name, text) for name, text in texts.items()]


def compose(
    task: Task,
    reference: str | None = None,
    evidences: Sequence[Mapping[str, str]] | None = None,
    started_from: str = "",
    *,
    strict: bool = True,
    pasted: int | None = None,
    criteria: Criteria | None = None,
    kind: str | None = None,
    payload: Mapping[str, Any] | None = None,
    **corrections: Any,
) -> ComposedRevision:
    """The revision that submitting this would add.

    `pasted` counts characters of the reference. Without `strict`, unfinished input is let through,
    so that the checks can run as one types.
    """
    starts = starting_texts(task.query)
    if strict and started_from:
        started_from = _require_start(task.query, started_from, starts)
    keeps_reference = reference is None and not task.content.is_drafted
    reference = reference or ""
    words = reference.split()
    copied_from = [start.name for start in starts if start.text.split() == words]
    if len(reference) <= _LONGEST_COINCIDENCE:
        copied_from = [name for name in copied_from if name in ("draft", started_from)]
    if copied_from and not started_from:
        started_from = copied_from[0]

    shown = form_values(task.content)
    changes = {
        name: value
        for name, value in corrections.items()
        if with_unix_newlines(value) != shown[name]
    }
    if "category" in changes:
        changes["subcategory"] = corrections.get("subcategory", "")
    changes.update(kind_changes(task.content, kind, payload))
    if task.content.has_drafted_criteria:
        # They stay only if the writer has taken them.
        changes.update(criteria_changes([]))
    if criteria is not None and (changes.get("criteria", shown["criteria"]) != criteria):
        changes.update(criteria_changes(tidy_criteria(criteria) if strict else criteria))
    if evidences is None:
        changes["evidences"] = task.content.evidences
    else:
        changes["evidences"] = clean_evidences(evidences, strict=strict)
    if keeps_reference:
        return ComposedRevision(task.content.with_values(**changes), changes)
    changes.update(
        reference=reference if words else "",
        reference_origin=Origin.PERSON if words else "",
        started_from=started_from,
        verbatim=bool(copied_from),
    )
    if pasted is not None and reference:
        changes["pasted"] = _pasted_share(task.content, reference, pasted)
    return ComposedRevision(task.content.with_values(**changes), changes)


def _pasted_share(before: Revision, reference: str, pasted: int) -> float | None:
    """Mending a word in a pasted text does not make it typed."""
    share = min(1, pasted / len(reference))
    if before.reference and not before.is_drafted:
        kept = sum(
            len(words)
            for what, words in diffing.changes(before.reference, reference)
            if what == "same"
        )
        if before.pasted is None and 2 * kept > len(reference):
            # Most of it was there already, and nobody saw how that came.
            return None
        share = min(1, share + (before.pasted or 0) * kept / len(reference))
    return round(share, 2)


def _require_start(query: Query, name: str, starts: Sequence[StartingText]) -> str:
    """The name as it is stored, if it names one of the starting texts or an earlier revision."""
    prefix, _colon, number = name.partition(":")
    if prefix == "revision" and number.isdecimal() and len(number) < 10:
        return f"revision:{find_revision(query, int(number)).number}"
    if name not in (start.name for start in starts):
        raise Refused(_("This task has no “%(name)s” to start from.") % {"name": name})
    return name
