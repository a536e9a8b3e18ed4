import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from benchwright.judging.kinds import KINDS, pose
from benchwright.text import canonical_json

TEST, DEV, PRIVATE = SPLITS = ("test", "dev", "private")

QuestionId = int | str


@dataclass(frozen=True)
class Item:
    """What a release keeps of a question. These fields, as canonical JSON, are what is hashed."""

    question_id: QuestionId
    kind: str
    category: str
    subcategory: str
    question: str
    reference: str
    # None where an adopted file had no list.
    evidences: list[dict[str, str]] | None
    payload: dict[str, Any]
    split: str = TEST

    @property
    def posed(self) -> str:
        return pose(self.question, self.kind, self.payload)

    @property
    def prompt(self) -> str:
        return KINDS[self.kind].prompt(self)

    @property
    def content(self) -> str:
        return canonical_json(vars(self))


def as_id(text: str) -> QuestionId:
    """An integer, if it reads back the same and any JSON parser can hold it."""
    whole = text.isascii() and text.isdecimal() and len(text) <= 15
    return int(text) if whole and str(int(text)) == text else text


def content_hash(header: str, contents: Iterable[str]) -> str:
    """Of the content alone: not of the version, the time or the people."""
    sha256 = hashlib.sha256(f"{header}\n".encode())
    for content in contents:
        sha256.update(f"{content}\n".encode())
    return sha256.hexdigest()
