"""What moves a judge's scores, beyond what moves those of the rater that it is measured against."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evaluation.agreement.correlation import Point, cosine

Array = NDArray[np.float64]
_NOTHING = 1e-9


def toward_length(points: Sequence[Point], lengths: Sequence[int]) -> dict[str, Any] | None:
    """The partial correlation of the judge's score with log length, within questions.

    It is 0 for a judge that likes long answers only as far as they are better.
    """
    if len(points) < 4:
        return None
    judged = _unexplained(points, [p.one for p in points])
    size = np.log1p(lengths)
    size = _unexplained(points, list(size))
    if min(judged @ judged, size @ size) < _NOTHING:
        return None
    return {"correlation": round(cosine(judged, size), 4), "n": len(points)}


def toward_itself(points: Sequence[Point], names: Collection[str]) -> dict[str, Any] | None:
    """The points out of 10 that its own answers get, over others' that were rated as good."""
    keys = set(map(plain, names))
    own = np.array([plain(point.model) in keys for point in points], dtype=float)
    # A regression of the score on the other rater's and on being its own, within questions.
    lead = _unexplained(points, list(own)) if own.any() else own
    if lead @ lead < _NOTHING:
        return None
    gain = float(lead @ _unexplained(points, [p.one for p in points]) / (lead @ lead))
    model = points[int(own.argmax())].model
    return {"model": model, "points": round(gain, 4), "n": int(own.sum())}


def plain(name: str) -> str:
    """`openai/gpt-4` and `GPT4` are one model."""
    return re.sub(r"[\s_-]", "", name.rpartition("/")[2]).lower()


def _unexplained(points: Sequence[Point], values: Sequence[float]) -> Array:
    """What is left of the values, given the question and the other rater's score."""
    table = np.column_stack([values, [point.other for point in points]])
    groups = defaultdict(list)
    for at, point in enumerate(points):
        groups[point.question].append(at)
    for rows in groups.values():
        table[rows] -= table[rows].mean(axis=0)
    own, other = table.T
    spread = other @ other
    return np.asarray(own - other * (own @ other) / spread if spread > _NOTHING else own)
