from dataclasses import dataclass
from typing import Any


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
