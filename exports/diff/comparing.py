"""What changed between two lists of items."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from exports.diff.formatting import is_formatting
from exports.formats.item import Item, QuestionId

KINDS = ("added", "removed", "wording", "formatting", "evidence", "category", "split")
# The category chooses what the judge scores. Evidence only backs a reference that has not changed.
_RESCORED = {"added", "wording", "category"}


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
    # Of the header's parts: taxonomy, rubric.
    header: list[str]

    def of_kind(self, kind: str) -> list[Change]:
        kinds = _RESCORED if kind == "rescore" else {kind}
        return [change for change in self.changes if kinds.intersection(change.kinds)]

    def ids(self) -> dict[str, list[QuestionId]]:
        return {
            kind: [change.item.question_id for change in self.of_kind(kind)]
            for kind in (*KINDS, "rescore")
        }


def compare(old: Iterable[Item], new: Iterable[Item], headers: tuple[str, str]) -> Diff:
    earlier, changes = {item.question_id: item for item in old}, []
    for item in new:
        before = earlier.pop(item.question_id, None)
        if kinds := kinds_of(before, item) if before else ["added"]:
            changes.append(Change(before, item, kinds))
    changes += [Change(item, None, ["removed"]) for item in earlier.values()]
    changes.sort(key=lambda each: (isinstance(each.item.question_id, str), each.item.question_id))
    one, other = map(json.loads, headers)
    return Diff(changes, [name for name in other if one.get(name) != other[name]])


def kinds_of(old: Item, new: Item) -> list[str]:
    pairs = [(old.question, new.question), (old.reference, new.reference)]
    texts = [pair for pair in pairs if pair[0] != pair[1]]
    wording = (old.kind, old.payload) != (new.kind, new.payload) or not all(
        is_formatting(*pair) for pair in texts
    )
    found = {
        "wording": wording,
        "formatting": texts and not wording,
        "evidence": (old.evidences or []) != (new.evidences or []),
        "category": (old.category, old.subcategory) != (new.category, new.subcategory),
        "split": old.split != new.split,
    }
    return [kind for kind, differs in found.items() if differs]


def needs_rescoring(old: Item, new: Item) -> bool:
    return bool(_RESCORED.intersection(kinds_of(old, new)))
