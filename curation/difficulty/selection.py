"""From a panel's scores to the questions that are kept."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from statistics import fmean

# By member of the panel, from 0 to 1.
Scores = Mapping[str, float]

# Difficulties. Between the two, a question is not called easy while one just like it is kept.
_PLAINLY_EASY = 0.2
_EASY = 0.4
_SEPARATES = 0.3
# The last member of a thrifty run is asked this many times the share that is kept.
_MARGIN = 1.25


@dataclass(frozen=True, slots=True)
class Scored:
    id: int
    category: str
    difficulty: float
    separation: float
    # Breaks ties the same way in each run, without favouring the top of the file.
    tiebreak: str
    # False if it has no one right answer, and no judge that can tell a good one.
    is_ranked: bool = True
    # How many members were asked, if a thrifty run stopped early.
    answers: int | None = None

    def rank(self, by: str) -> tuple[float, ...]:
        """Lower comes first. One that a thrifty run passed on comes before one that it did not."""
        separation = self.separation if by == "separating" else 0
        return -(self.answers or math.inf), -separation, -self.difficulty


class Shortfall(Enum):
    EASY = auto()
    UNSEPARATING = auto()
    TIED = auto()
    SAMPLED = auto()
    OUTRANKED = auto()


def strengths_of(questions: Iterable[Scores]) -> dict[str, float]:
    """Each member's mean score."""
    members = defaultdict(list)
    for scores in questions:
        for member, score in scores.items():
            members[member].append(score)
    return {member: round(fmean(scores), 6) for member, scores in members.items()}


def difficulty_of(scores: Scores, strengths: Scores | None = None) -> float:
    """One minus the mean score, adjusted for the strength of the members that have none."""
    handicap = 0.0
    if strengths:
        handicap = fmean(strengths.values()) - fmean(strengths[member] for member in scores)
    return round(min(1, max(0, 1 - fmean(scores.values()) - handicap)), 6)


def separation_of(scores: Scores, strengths: Scores) -> float:
    """From -1 to 1: the stronger members' score less the weaker ones'.

    Each counts by how far its strength is from the panel's mean.
    """
    middle = fmean(strengths[member] for member in scores)
    weights = {member: strengths[member] - middle for member in scores}
    total_weight = sum(map(abs, weights.values())) / 2
    lead = sum(weight * scores[member] for member, weight in weights.items())
    if total_weight <= 1e-9:
        return 0.0
    # Adding 0.0 turns -0.0 into 0.0.
    return round(lead / total_weight, 6) + 0.0


def choose(questions: Iterable[Scored], share: float, by: str = "hardest") -> set[int]:
    """The ids of the best share of each category, rounded up so that none is emptied."""
    kept: set[int] = set()
    for members in _by_category(questions):
        ranked = _in_order([each for each in members if each.is_ranked], by)
        unranked = _in_order([each for each in members if not each.is_ranked], by)
        count = math.ceil(_share_of(share, len(members)))
        # Those that cannot be ranked get their share and no more.
        sampled = math.floor(_share_of(share, len(unranked)))
        sampled = max(sampled, count - len(ranked))
        kept.update(each.id for each in ranked[: count - sampled] + unranked[:sampled])
    return kept


def shortfalls(questions: Iterable[Scored], kept: Container[int], by: str) -> dict[int, Shortfall]:
    """Why each question that is not kept is left out."""
    found = {}
    for members in _by_category(questions):
        at_the_cut = {each.rank(by) for each in members if each.id in kept and each.is_ranked}
        for each in members:
            if each.id not in kept:
                found[each.id] = _shortfall(each, each.rank(by) in at_the_cut, by)
    return found


def _shortfall(question: Scored, is_tied: bool, by: str) -> Shortfall:
    if not question.is_ranked:
        return Shortfall.SAMPLED
    if by == "separating":
        if question.separation <= 0 or (question.separation < _SEPARATES and not is_tied):
            return Shortfall.UNSEPARATING
    elif question.difficulty <= _PLAINLY_EASY or (question.difficulty < _EASY and not is_tied):
        return Shortfall.EASY
    return Shortfall.TIED if is_tied else Shortfall.OUTRANKED


def still_in_the_running(questions: Iterable[Scored], share: float) -> set[int]:
    """For a thrifty run: the hardest share of each category, and one more to choose from."""
    return {
        question.id
        for members in _by_category(questions)
        for question in _in_order(members, "hardest")[: math.ceil(share * len(members)) + 1]
    }


def share_to_ask(keep: float, members: int, asked: int) -> float:
    """Of all questions, those that a thrifty run puts to its next member, after `asked` others."""
    return float(min(1, _MARGIN * keep) ** (asked / max(1, members - 1)))


def _by_category(questions: Iterable[Scored]) -> Iterable[list[Scored]]:
    categories: defaultdict[str, list[Scored]] = defaultdict(list)
    for question in questions:
        categories[question.category].append(question)
    return categories.values()


def _in_order(questions: list[Scored], by: str) -> list[Scored]:
    return sorted(questions, key=lambda each: (each.rank(by), each.tiebreak, each.id))


def _share_of(share: float, count: int) -> Fraction:
    # As a decimal fraction: in floating point, 0.28 of 25 is above 7.
    return Fraction(str(share)) * count
