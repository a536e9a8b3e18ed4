"""What changed between two lists of items."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypedDict

from benchwright.items.content import TRAITS, Edit, ItemContent, is_string
from exports.diff.formatting import is_formatting
from exports.formats.item import Item, QuestionId

_OTHER_EDITS = [edit.value for edit in Edit if edit != Edit.WORDING]
CHANGE_KINDS = ("added", "removed", "wording", "formatting", *_OTHER_EDITS, "split")
# The category chooses what the judge scores. Evidence only backs a reference that has not changed.
_RESCORED = {"added", "wording", "category"}


class ChangedCriteria(TypedDict):
    """Their texts. A reworded one is both removed and added."""

    question_id: QuestionId
    added: list[str]
    removed: list[str]
    reweighted: list[str]


@dataclass(frozen=True)
class Change:
    old: Item | None
    new: Item | None
    kinds: list[str]

    @property
    def item(self) -> Item:
        item = self.new or self.old
        assert item
        return item


@dataclass(frozen=True)
class Diff:
    changes: list[Change]
    # Which of "taxonomy" and "rubric" have changed.
    header: list[str]
    # The ids of the removed items that were retired, by reason.
    retired: Mapping[str, list[QuestionId]] = field(default_factory=dict)

    def of_kind(self, kind: str) -> list[Change]:
        kinds = _RESCORED if kind == "rescore" else {kind}
        return [change for change in self.changes if kinds.intersection(change.kinds)]

    def ids(self) -> dict[str, list[QuestionId]]:
        return {
            kind: [change.item.question_id for change in self.of_kind(kind)]
            for kind in (*CHANGE_KINDS, "rescore")
        }

    def changed_criteria(self) -> Iterator[ChangedCriteria]:
        for change in self.changes:
            if not (change.old and change.new):
                continue
            old = {each["text"]: each["points"] for each in change.old.criteria}
            new = {each["text"]: each["points"] for each in change.new.criteria}
            if old != new:
                yield {
                    "question_id": change.new.question_id,
                    "added": [text for text in new if text not in old],
                    "removed": [text for text in old if text not in new],
                    "reweighted": [text for text in new if old.get(text, new[text]) != new[text]],
                }


def compare(old: Iterable[Item], new: Iterable[Item], headers: tuple[str, str]) -> Diff:
    earlier = {item.question_id: item for item in old}
    changes = []
    for item in new:
        before = earlier.pop(item.question_id, None)
        kinds = kinds_of(before, item) if before else ["added"]
        if kinds:
            changes.append(Change(before, item, kinds))
    changes += [Change(item, None, ["removed"]) for item in earlier.values()]
    changes.sort(key=lambda each: (isinstance(each.item.question_id, str), each.item.question_id))
    old_header, new_header = map(json.loads, headers)
    changed_parts = [name for name in new_header if old_header.get(name) != new_header[name]]
    return Diff(changes, changed_parts)


def kinds_of(old: Item, new: Item) -> list[str]:
    found = edits_between(old, new)
    if old.split != new.split:
        found.add("split")
    return [kind for kind in CHANGE_KINDS if kind in found]


def edits_between(old: ItemContent, new: ItemContent) -> set[str]:
    """A change of formatting counts only where the wording is the same."""
    edits = set()
    for name in old.changed_fields(new):
        traits = TRAITS[name]
        is_prose = traits.edit == Edit.WORDING and traits.has_text and is_string(name)
        if is_prose and is_formatting(getattr(old, name), getattr(new, name)):
            edits.add("formatting")
        else:
            edits.add(traits.edit.value)
    if Edit.WORDING in edits:
        edits.discard("formatting")
    return edits


def needs_rescoring(old: Item, new: Item) -> bool:
    return bool(_RESCORED.intersection(kinds_of(old, new)))
