"""An item of a release, and the release's content hash."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from benchwright.items.content import TRAITS, ItemContent, fields_of_version
from benchwright.items.history import as_text
from benchwright.items.kinds import ITEM_KINDS
from benchwright.items.kinds.base import language_of
from benchwright.text import canonical_json

TEST, DEV, PRIVATE = SPLITS = ("test", "dev", "private")

QuestionId = int | str

_FIRST_FIELDS = fields_of_version(1)


@dataclass(frozen=True, kw_only=True)
class Item(ItemContent):
    """An item's content, with its place in a release."""

    question_id: QuestionId
    split: str = TEST
    # As much of its query's as the project chose to release.
    metadata: dict[str, Any] = field(default_factory=dict)
    # An adopted file had no list of evidence, which is hashed and exported as null.
    null_evidence: bool = False

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Item":
        if values.get("evidences", []) is None:
            return cls(**{**values, "evidences": []}, null_evidence=True)
        return cls(**values, null_evidence=False)

    @classmethod
    def from_json(cls, text: str) -> "Item":
        return cls.from_dict(json.loads(text))

    def as_dict(self) -> dict[str, Any]:
        """Version 1's fields, and the newer ones that it uses. So a new field changes no hash."""
        values = self.values(_FIRST_FIELDS) | self.newer_values()
        if self.metadata:
            values["metadata"] = self.metadata
        if self.null_evidence and not self.evidences:
            values["evidences"] = None
        return {"question_id": self.question_id, **values, "split": self.split}

    def as_json(self) -> str:
        """What is stored and hashed."""
        return canonical_json(self.as_dict())

    @property
    def prompt(self) -> str:
        """For a consumer that takes one text. Its history is a transcript at the start."""
        return as_text(self.history, ITEM_KINDS[self.kind].prompt(self), language_of(self))


def as_id(text: str) -> QuestionId:
    """An integer, if it reads back the same and any JSON parser can hold it."""
    whole = text.isascii() and text.isdecimal() and len(text) <= 15
    return int(text) if whole and str(int(text)) == text else text


def content_hash(header: str, contents: Iterable[str]) -> str:
    """Of the header and each item's JSON alone: not of the release's name, time or people."""
    sha256 = hashlib.sha256(f"{header}\n".encode())
    for content in contents:
        sha256.update(f"{content}\n".encode())
    return sha256.hexdigest()


def describe_hash(newer_fields: Iterable[str], has_metadata: bool = False) -> dict[str, Any]:
    """The version and the fields of the hash of a release whose items use these newer fields."""
    version = max((TRAITS[name].since for name in newer_fields), default=1)
    fields = sorted(
        ["question_id", "split", *["metadata"] * has_metadata, *fields_of_version(version)]
    )
    return {"hash_version": version, "hash_fields": fields}
