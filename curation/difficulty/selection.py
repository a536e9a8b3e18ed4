"""From a panel's scores to the questions that are kept."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from statistics import fmean

# By member of the panel, from 0 to 1.
Scores = Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Scored:
    id: int
    category: str
    difficulty: float
    separation: float
    # Breaks ties the same way in each run, without favouring the top of the file.
    tiebreak: str


def strengths_of(questions: Iterable[Scores]) -> dict[str, float]:
    """Each member's mean score."""
    members = defaultdict(list)
    for scores in questions:
        for member, score in scores.items():
            members[member].append(score)
    return {member: round(fmean(scores), 6) for member, scores in members.items()}


def difficulty_of(scores: Scores, strengths: Scores) -> float:
    """One minus the mean score, adjusted for the strength of the members that have none."""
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
    categories: defaultdict[str, list[Scored]] = defaultdict(list)
    for question in questions:
        categories[question.category].append(question)
    kept: set[int] = set()
    for members in categories.values():
        members.sort(key=lambda question: (-question.difficulty, question.tiebreak, question.id))
        if by == "separating":
            members.sort(key=lambda question: -question.separation)
        # As a decimal fraction: in floating point, 0.28 of 25 is above 7.
        count = math.ceil(Fraction(str(share)) * len(members))
        kept.update(question.id for question in members[:count])
    return kept
