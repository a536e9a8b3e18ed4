import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from benchwright.text import canonical_json


@dataclass(frozen=True)
class Item:
    """What a release keeps of a question. These fields, as canonical JSON, are what is hashed."""

    question_id: int | str
    kind: str
    category: str
    subcategory: str
    question: str
    reference: str
    evidences: list[dict[str, str]]
    payload: dict[str, Any]

    @property
    def content(self) -> str:
        return canonical_json(vars(self))


def content_hash(header: str, contents: Iterable[str]) -> str:
    """Of the content alone: not of the version, the time or the people."""
    sha256 = hashlib.sha256(f"{header}\n".encode())
    for content in contents:
        sha256.update(f"{content}\n".encode())
    return sha256.hexdigest()
