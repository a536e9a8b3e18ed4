from dataclasses import dataclass
from typing import Any

from benchwright.text import storable

MAX_ROW_CHARACTERS = 4_000_000
_EXCERPT = 2000


class Unreadable(Exception):
    """The file as a whole cannot be read. The message continues a sentence about the file."""


class Invalid(Exception):
    """One row cannot be used, for the reason given."""


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    fields: dict[str, Any]


@dataclass(frozen=True, slots=True)
class BadRow:
    line: int
    reason: str
    text: str

    @property
    def excerpt(self) -> str:
        return storable(self.text.strip()[:_EXCERPT])
