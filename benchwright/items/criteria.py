"""Criteria: short statements that an answer meets or not, each with points."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from benchwright.errors import Refused
from benchwright.notices import Notice
from benchwright.text import digest, storable

MAX_CRITERIA = 100
MAX_CHARACTERS = 10_000
MAX_POINTS = 1000
TOP_SCORE = 10


class Criterion(TypedDict):
    text: str
    # Negative for a fault.
    points: float


class CriterionVerdict(TypedDict):
    met: bool
    reason: str


class ChecklistRow(Criterion):
    # None until it is judged.
    met: bool | None
    reason: str


Criteria = list[Criterion]


def tidy_criteria(given: Iterable[Mapping[str, Any]]) -> Criteria:
    """As they are stored, with no empty one. Points may come as text. Raises `Refused`."""
    criteria: Criteria = []
    for each in given:
        text = storable(each["text"]).replace("\r\n", "\n").strip()
        if not text:
            continue
        number = len(criteria) + 1
        if number > MAX_CRITERIA:
            raise Refused(Notice("An item has at most %(most)s criteria.", most=MAX_CRITERIA))
        if len(text) > MAX_CHARACTERS:
            raise Refused(
                Notice(
                    "Criterion %(number)s is longer than %(most)s characters.",
                    number=number,
                    most=f"{MAX_CHARACTERS:,}",
                )
            )
        points = read_points(each["points"])
        if not points:
            raise Refused(
                Notice(
                    "The points of criterion %(number)s must be a number from -%(most)s to "
                    "%(most)s, other than 0.",
                    number=number,
                    most=MAX_POINTS,
                )
            )
        criteria.append({"text": text, "points": points})
    return criteria


def read_points(value: Any) -> float:
    """0 if it is no number within the limits. A whole one is an int, for a stable hash."""
    try:
        points = float(str(value).replace("−", "-"))
    except ValueError:
        return 0
    if not abs(points) <= MAX_POINTS:
        return 0
    return int(points) if points.is_integer() else points


def possible_points(criteria: Sequence[Criterion]) -> float:
    return sum(each["points"] for each in criteria if each["points"] > 0)


def score_of(criteria: Sequence[Criterion], met: Iterable[bool]) -> float:
    """As HealthBench scores an item, but out of 10. Faults can take it below 0."""
    earned = sum(each["points"] for each, is_met in zip(criteria, met, strict=True) if is_met)
    return TOP_SCORE * earned / possible_points(criteria)


def clipped(mean: float) -> float:
    """A mean of such scores, as it is reported. NaN stays NaN."""
    return 0.0 if mean < 0 else mean


def is_missed(criterion: Criterion, met: bool) -> bool:
    """Whether the answer lost points by it: it lacks what was wanted, or has the fault."""
    return met != (criterion["points"] > 0)


def criterion_key(text: str) -> str:
    """It stays the same when a criterion is moved, or gets other points."""
    return digest(text)


def checklist(
    criteria: Sequence[Criterion], verdicts: Sequence[CriterionVerdict]
) -> list[ChecklistRow]:
    """`verdicts` has one for each criterion, or none."""
    if not verdicts:
        return [{**each, "met": None, "reason": ""} for each in criteria]
    return [
        {**each, "met": verdict["met"], "reason": verdict["reason"]}
        for each, verdict in zip(criteria, verdicts, strict=False)
    ]


def as_line(criterion: Criterion) -> str:
    return f"{criterion['points']:+g} {criterion['text']}"
