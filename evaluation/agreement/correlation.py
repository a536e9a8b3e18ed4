"""How far two raters agree: within each question (text level), and over models (system level)."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

# Means of equal scores can differ in their last bits, and must still be ties.
_PLACES = 9


class Point(NamedTuple):
    """One answer, as both raters scored it."""

    question: Hashable
    model: str
    one: float
    other: float


class Level(TypedDict):
    # All None where nothing could be counted.
    pearson: float | None
    spearman: float | None
    kendall: float | None
    # The questions that counted, or the models.
    n: int


class Correlation(TypedDict):
    text: Level
    system: Level
    # All that both raters scored, whether it counted or not.
    questions: int
    answers: int


def correlate(points: Sequence[Point]) -> Correlation:
    questions = by_question(points)
    within = [coefficients((point.one, point.other) for point in group) for group in questions]
    defined = [found for found in within if found]
    means = model_means(points)
    across = coefficients(means.values())
    return Correlation(
        text=_level(defined, len(defined)),
        system=_level([across] if across else [], len(means)),
        questions=len(questions),
        answers=len(points),
    )


def by_question(points: Iterable[Point]) -> list[list[Point]]:
    groups: defaultdict[Hashable, list[Point]] = defaultdict(list)
    for point in points:
        groups[point.question].append(point)
    return list(groups.values())


def model_means(points: Iterable[Point]) -> dict[str, tuple[float, float]]:
    groups: defaultdict[str, list[Point]] = defaultdict(list)
    for point in points:
        groups[point.model].append(point)
    return {
        model: (fmean(point.one for point in group), fmean(point.other for point in group))
        for model, group in sorted(groups.items())
    }


def coefficients(pairs: Iterable[tuple[float, float]]) -> tuple[float, ...] | None:
    """Pearson's r, Spearman's rho and Kendall's tau-b. None if either side is constant.

    Each is a cosine. scipy takes 2 ms for the three, which a page of many judges cannot spare.
    """
    scores = np.round(list(pairs), _PLACES).reshape(-1, 2).T
    signs = np.sign(scores[:, :, None] - scores[:, None, :])
    if not signs.any(axis=(1, 2)).all():
        return None
    pearson = cosine(*(scores - scores.mean(axis=1, keepdims=True)))
    # A row of signs adds up to twice the distance of its rank from the middle rank.
    spearman = cosine(*signs.sum(axis=2))
    kendall = cosine(*signs.reshape(2, -1))
    return pearson, spearman, kendall


def cosine(one: NDArray[np.float64], other: NDArray[np.float64]) -> float:
    return float(np.clip(one @ other / np.sqrt((one @ one) * (other @ other)), -1, 1))


def _level(found: list[tuple[float, ...]], count: int) -> Level:
    if not found:
        return Level(pearson=None, spearman=None, kendall=None, n=count)
    pearson, spearman, kendall = (round(fmean(each), 6) for each in zip(*found, strict=True))
    return Level(pearson=pearson, spearman=spearman, kendall=kendall, n=count)
