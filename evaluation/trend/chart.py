"""Where a trend's lines and points go in its chart."""

from typing import NamedTuple

from benchwright.judging.verdicts import HIGHEST
from evaluation.leaderboard.radar import MOST_SERIES
from evaluation.trend.report import Trend

_LEFT = 70
_RIGHT = 490
_TOP = 15
_BOTTOM = 265
# Models are set a little apart, so that their intervals do not hide each other.
_APART = 5


class Point(NamedTuple):
    x: int
    y: int
    # The ends of its interval.
    low: int
    high: int
    score: float


class Series(NamedTuple):
    name: str
    points: list[Point]
    estimate: Point | None


class Chart(NamedTuple):
    versions: list[tuple[str, int]]
    ticks: list[tuple[int, int]]
    series: list[Series]


def chart_of(trend: Trend) -> Chart:
    """Of the best few models."""
    names = [each["version"] for each in trend["versions"]]
    step = (_RIGHT - _LEFT) // max(1, len(names) - 1)
    places = {name: _LEFT + step * at for at, name in enumerate(names)}
    shown = trend["models"][:MOST_SERIES]
    series = []
    for number, row in enumerate(shown):
        offset = _APART * (number - len(shown) // 2)
        points = [
            _point(places[each["version"]] + offset, each["overall"] or 0, each["interval"])
            for each in row["scores"]
        ]
        estimate = None
        if row["linked"] is not None and not row["measured"]:
            estimate = _point(places[names[-1]] + offset, row["linked"], row["interval"])
        series.append(Series(row["model"], points, estimate))
    ticks = [(score, _height(score)) for score in range(0, HIGHEST + 1, 2)]
    return Chart(list(places.items()), ticks, series)


def _point(x: int, score: float, interval: list[float] | None) -> Point:
    low, high = interval or (score, score)
    return Point(x, _height(score), _height(low), _height(high), score)


def _height(score: float) -> int:
    return round(_BOTTOM - (_BOTTOM - _TOP) * score / HIGHEST)
