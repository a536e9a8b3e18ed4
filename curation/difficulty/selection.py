"""Choosing which questions to keep."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True, slots=True)
class Scored:
    id: int
    category: str
    difficulty: float
    # Breaks ties the same way in each run, without favouring the top of the file.
    lot: str


def hardest(questions: Iterable[Scored], share: float) -> set[int]:
    """The ids of the hardest share of each category, rounded up so that none is emptied."""
    categories: defaultdict[str, list[Scored]] = defaultdict(list)
    for question in questions:
        categories[question.category].append(question)
    kept: set[int] = set()
    for members in categories.values():
        members.sort(key=lambda question: (-question.difficulty, question.lot, question.id))
        # As a decimal fraction: in floating point, 0.28 of 25 is above 7.
        count = math.ceil(Fraction(str(share)) * len(members))
        kept.update(question.id for question in members[:count])
    return kept
