"""What every format is read into, and the limits on it."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any

MAX_ROW_CHARACTERS = 16_000_000
MAX_NESTING = 32

# Scores a header's names: 0 unless the required field is among them.
Recogniser = Callable[[list[str]], int]


class Unreadable(Exception):
    """The file as a whole cannot be read. The message continues a sentence about the file."""


class Invalid(Exception):
    """One row cannot be used, for the reason given."""


class Withheld(Invalid):
    """As `Invalid`, for a row whose text must not be kept even as an excerpt."""


@dataclass(slots=True)
class Row:
    line: int
    fields: dict[str, Any]
    # Roughly, in characters.
    size: int
    sheet: str = ""


@dataclass(frozen=True, slots=True)
class BadRow:
    line: int
    reason: str
    text: str

    @property
    def size(self) -> int:
        return len(self.text)


Rows = Generator[Row | BadRow, None, None]

# The one column of a file that is just a list of texts.
TEXT = "text"


@dataclass(frozen=True)
class Hints:
    """What the user has said about a file. The rest is detected."""

    encoding: str = ""
    plain: bool = False
    no_header: bool = False


@dataclass
class Layout:
    """What a file turned out to be. Each call of `rows` reads it from the start."""

    format: str
    rows: Callable[[], Rows]
    encoding: str = ""
    # None where each row has keys of its own.
    names: list[str] | None = None
    warnings: list[str] = field(default_factory=list)
    # Whether one flaw makes the rest unreadable. Such a file is read through before it is imported.
    fragile: bool = False
