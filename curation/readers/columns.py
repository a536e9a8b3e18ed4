"""Telling which of a file's columns holds what."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from benchwright.text import fold, storable
from curation.readers.rows import Invalid

MAX_LABEL_CHARACTERS = 200


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    return re.sub(r"[\s_\-*:]+", "", fold(name))


@dataclass(frozen=True)
class Schema:
    """The fields that a command reads, each with the names that it goes by, likeliest first."""

    aliases: dict[str, Sequence[str]]
    required: str
    # What to tell the user about choosing the required field.
    remedy: str

    def choosing(self, column: str) -> "Schema":
        """The schema with the user's own choice of column for the required field."""
        if not column:
            return self
        others = {
            field: [name for name in names if _plain(name) != _plain(column)]
            for field, names in self.aliases.items()
        }
        return Schema({**others, self.required: [column]}, self.required, self.remedy)

    def match(self, columns: Iterable[str]) -> dict[str, str]:
        """Map each field to the column that holds it."""
        present: dict[str, str] = {}
        for column in columns:
            present.setdefault(_plain(column), column)
        return {
            field: present[found[0]]
            for field, names in self.aliases.items()
            if (found := [_plain(name) for name in names if _plain(name) in present])
        }


def text_of(value: Any, what: str) -> str:
    """A cell as text. The JSON reader has left numbers as they were typed."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if not isinstance(value, str):
        raise Invalid(f"the {what} is a list or an object, not text")
    return storable(value)


def label_of(value: Any, what: str) -> str:
    """A cell that holds an id or a name."""
    label = text_of(value, what).strip()
    if len(label) > MAX_LABEL_CHARACTERS:
        raise Invalid(f"the {what} is longer than {MAX_LABEL_CHARACTERS} characters")
    return label
