"""Telling which of a file's columns holds what."""

import dataclasses
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from benchwright.notices import Notice
from benchwright.text import fold, storable
from curation.readers.rows import Invalid

MAX_LABEL_CHARACTERS = 200


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """A column's name without case, spacing, or a note such as "(required)"."""
    return re.sub(r"[\s_\-*:\u200b]+|\((?:必填|选填|required|optional)\)", "", fold(name))


class Several(list[Any]):
    """The cells of the columns that were chosen for one field; None for one that a row lacks."""


@dataclass(frozen=True)
class Schema:
    """The fields that a command reads, each with the names that it goes by, likeliest first."""

    aliases: Mapping[str, Sequence[str]]
    required: str
    # What to tell the user about choosing the required field.
    remedy: str
    # The user's own choices. An empty name means that no column holds the field.
    chosen: Mapping[str, str] = dataclasses.field(default_factory=dict)
    # The fields for which several columns may be chosen, with commas between their names.
    combinable: Sequence[str] = ()
    # Whether a file may be one JSON object with a member for each row, named by the required field.
    takes_members: bool = False

    def choosing(self, chosen: Mapping[str, str]) -> "Schema":
        return replace(self, chosen=chosen)

    def match(self, columns: Iterable[str]) -> dict[str, str]:
        """Map each field to the column that holds it, or to the list of several as it was given."""
        exact = list(columns)
        present = {plain_name(column): column for column in reversed(exact)}
        found = {}
        for field, name in self.chosen.items():
            if name and plain_name(name) in present:
                found[field] = name if name in exact else present[plain_name(name)]
        taken = set(found.values())
        for field, names in self.groups(exact).items():
            found[field] = self.chosen[field]
            taken.update(names)
        for field, names in self.aliases.items():
            options = (present[key] for key in map(plain_name, names) if key in present)
            free = [column for column in options if column not in taken]
            if free and field not in self.chosen:
                found[field] = free[0]
                taken.add(free[0])
        return found

    def groups(self, columns: Sequence[str]) -> dict[str, Sequence[str]]:
        """The columns of each field that has several, if any of them is among these."""
        groups: dict[str, Sequence[str]] = {}
        for field in self.combinable:
            chosen = self.chosen.get(field, "")
            if "," not in chosen:
                continue
            present = {plain_name(column): column for column in reversed(columns)}
            # A column's own name may have a comma in it.
            if plain_name(chosen) in present:
                continue
            names = [name.strip() for name in chosen.split(",") if name.strip()]
            if any(plain_name(name) in present for name in names):
                groups[field] = [
                    name if name in columns else present.get(plain_name(name), name)
                    for name in names
                ]
        return groups


# What messages call a field. Any other name, such as question_id, is that of a column.
_FIELD_WORDS: dict[str, str] = {
    word: word
    for word in (
        Notice("accepted answer"),
        Notice("answer"),
        Notice("category"),
        Notice("code"),
        Notice("entry point"),
        Notice("evidence"),
        Notice("id"),
        Notice("key"),
        Notice("model"),
        Notice("option"),
        Notice("passage"),
        Notice("question"),
        Notice("quote"),
        Notice("rater"),
        Notice("reference"),
        Notice("subcategory"),
    )
}


def text_of(value: Any, what: str) -> str:
    """A cell as text. The readers have left numbers as they were typed."""
    if isinstance(value, str):
        return storable(value)
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    raise Invalid(
        Notice("the %(what)s is a list or an object, not text", what=_FIELD_WORDS.get(what, what))
    )


def label_of(value: Any, what: str) -> str:
    """A cell that holds an id or a name."""
    label = text_of(value, what).strip()
    if len(label) > MAX_LABEL_CHARACTERS:
        raise Invalid(
            Notice(
                "the %(what)s is longer than %(most)s characters",
                what=_FIELD_WORDS.get(what, what),
                most=MAX_LABEL_CHARACTERS,
            )
        )
    return label
