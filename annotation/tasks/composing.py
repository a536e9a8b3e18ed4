"""From what a writer has typed, to the revision that it would make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.utils.translation import gettext as _

from annotation.evidence.sources import clean_evidences
from annotation.models import Task
from annotation.revisions.actions import as_shown, find_revision, kind_changes, with_plain_breaks
from benchwright.errors import Refused
from benchwright.items.kinds import ITEM_KINDS
from benchwright.llm.replies import Status
from curation.models import Answer, Origin, Purpose, Query, Revision

# A person and a model may well give a shorter answer in the same words.
_LONGEST_COINCIDENCE = 30


@dataclass(frozen=True)
class StartingText:
    """A model's text that a writer can begin from. The name is as in `Revision.started_from`."""

    name: str
    text: str

    @property
    def model(self) -> str:
        return self.name.partition(":")[2]


def starts_for(query: Query) -> list[StartingText]:
    revisions = list(Revision.objects.filter(query=query).order_by("number"))
    drafts = [revision.reference for revision in revisions if revision.is_drafted]
    answers = Answer.objects.filter(
        project=query.project_id,
        prompt_hash__in={revision.question_key for revision in revisions},
        purpose=Purpose.ANSWER,
        status=Status.OK,
    )
    rows = answers.order_by("model", "pk").values_list("model", "text")
    final = partial(ITEM_KINDS[query.current.kind].final, query.current)
    texts = {f"model:{model}": part for model, text in rows if (part := final(text))}
    return [
        *(StartingText("draft", text) for text in drafts[-1:]),
        *(StartingText(*s) for s in texts.items()),
    ]


def compose(
    task: Task,
    reference: str,
    evidences: Sequence[Mapping[str, str]] | None = None,
    started_from: str = "",
    *,
    strict: bool = True,
    kind: str | None = None,
    payload: Mapping[str, Any] | None = None,
    **corrections: Any,
) -> tuple[Revision, dict[str, Any]]:
    """The content, unsaved, and the fields that make it. While one types, it is not `strict`."""
    starts = starts_for(task.query)
    words = reference.split()
    same = [start.name for start in starts if start.text.split() == words]
    start, _colon, number = started_from.partition(":")
    if strict and start == "revision" and number.isdecimal() and len(number) < 10:
        started_from = f"revision:{find_revision(task.query, int(number)).number}"
    elif strict and started_from and started_from not in (each.name for each in starts):
        raise Refused(_("This task has no “%(name)s” to start from.") % {"name": started_from})
    if len(reference) <= _LONGEST_COINCIDENCE:
        same = [name for name in same if name in ("draft", started_from)]
    shown = as_shown(task.content)
    changes: dict[str, Any] = {
        **{name: new for name, new in corrections.items() if with_plain_breaks(new) != shown[name]},
        **kind_changes(task.content, kind, payload),
        "reference": reference,
        "reference_origin": Origin.PERSON,
        "evidences": task.content.evidences
        if evidences is None
        else clean_evidences(evidences, strict=strict),
        "started_from": started_from or next(iter(same), ""),
        "verbatim": bool(same),
    }
    if "category" in changes:
        changes["subcategory"] = corrections.get("subcategory", "")
    return task.content.with_values(**changes), changes
