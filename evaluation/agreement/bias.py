"""A judge's bias toward long answers and toward its own, given another rater's scores."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from evaluation.agreement.correlation import Point, cosine

Array = NDArray[np.float64]
_EPSILON = 1e-9


class LengthBias(TypedDict):
    correlation: float
    n: int


class SelfBias(TypedDict):
    model: str
    points: float
    n: int


def toward_length(points: Sequence[Point], lengths: Sequence[int]) -> LengthBias | None:
    """The partial correlation of the judge's score with log length, within questions.

    It is 0 for a judge that likes long answers only as far as they are better.
    """
    if len(points) < 4:
        return None
    judged = _residuals(points, [point.one for point in points])
    size = _residuals(points, list(np.log1p(lengths)))
    if min(judged @ judged, size @ size) < _EPSILON:
        return None
    return {"correlation": round(cosine(judged, size), 4), "n": len(points)}


def toward_itself(points: Sequence[Point], names: Collection[str]) -> SelfBias | None:
    """The extra points out of 10 that its own answers get, over equally good ones of others."""
    keys = set(map(_normalised, names))
    own = np.array([_normalised(point.model) in keys for point in points], dtype=float)
    # A regression of the score on the other rater's and on being its own, within questions.
    own_residuals = _residuals(points, list(own)) if own.any() else own
    if own_residuals @ own_residuals < _EPSILON:
        return None
    judged = _residuals(points, [point.one for point in points])
    gain = float(own_residuals @ judged / (own_residuals @ own_residuals))
    model = points[int(own.argmax())].model
    return {"model": model, "points": round(gain, 4), "n": int(own.sum())}


def _normalised(name: str) -> str:
    """`openai/gpt-4` and `GPT4` are one model."""
    return re.sub(r"[\s_-]", "", name.rpartition("/")[2]).lower()


def _residuals(points: Sequence[Point], values: Sequence[float]) -> Array:
    """The values, less what the question and the other rater's score explain of them."""
    table = np.column_stack([values, [point.other for point in points]])
    groups = defaultdict(list)
    for index, point in enumerate(points):
        groups[point.question].append(index)
    for rows in groups.values():
        table[rows] -= table[rows].mean(axis=0)
    own, other = table.T
    spread = other @ other
    return np.asarray(own - other * (own @ other) / spread if spread > _EPSILON else own)
