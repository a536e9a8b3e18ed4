"""The facts that a release stores for its data card."""

from typing import NotRequired, TypedDict

from exports.formats.item import QuestionId


class SourceCount(TypedDict):
    name: str
    items: int


class FunnelCounts(TypedDict):
    read: int
    known: int
    rejected: int
    added: int
    kept: int
    verified: int
    dropped: dict[str, int]


class BasisFacts(TypedDict):
    basis: str
    by_builtin: bool
    queries: int


class PanelFacts(TypedDict):
    panel: list[str]
    judge: str
    items: int
    difficulty: float


class ChecklistFacts(TypedDict):
    name: str
    count: int
    # Of the waiver. Empty if there is none.
    reason: str


class CareFacts(TypedDict):
    # By the keys of the card's `_WRITTEN` and `_QUOTES`.
    written: dict[str, int]
    quotes: dict[str, int]
    # The people who accepted its references, and those of them who had a flawed control.
    verifiers: int
    tested: int
    # How many flawed controls they caught, of how many, and that share's 95% interval.
    caught: list[int]
    interval: list[float]


class ChangedItems(TypedDict):
    count: int
    # A card keeps only the first few.
    ids: list[QuestionId]


class Changes(TypedDict):
    since: str
    kinds: dict[str, ChangedItems]


class ItemStatistics(TypedDict):
    categories: dict[str, int]
    splits: dict[str, int]
    kinds: dict[str, int]
    with_evidence: int
    # Absent if none has one.
    with_history: NotRequired[int]
    with_criteria: NotRequired[int]
    # The keys that some item has.
    metadata: NotRequired[list[str]]
    # Of the questions, and of the references.
    median_characters: list[int]


# Stored in `Release.record`. A new key must be `NotRequired`, or a migration must add it.
class CardRecord(ItemStatistics):
    description: str
    licence: str
    creator: str
    url: str
    name: str
    canary: str
    version: str
    date: str
    sha256: str
    items: int
    adopted: bool
    # Of dev and private, and the seed that drew them.
    shares: dict[str, float]
    sources: list[SourceCount]
    funnel: FunnelCounts
    languages: dict[str, int]
    # How many came from where, by the keys of the card's `_QUESTIONS` and `_REFERENCES`.
    questions: dict[str, int]
    references: dict[str, int]
    # 0.1.0 did not record it.
    care: NotRequired[CareFacts]
    panels: list[PanelFacts]
    bases: NotRequired[list[BasisFacts]]
    approvals: int
    checklist: list[ChecklistFacts]
    people: list[str]
    changes: Changes | None
    # Left out if it is English.
    card_language: NotRequired[str]
