"""The geometry of a scatter plot of scores out of 10, in a box of 340 by 330."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

from benchwright.judging.verdicts import HIGHEST

_LEFT = 36
_BOTTOM = 296
_SIDE = 280


def scatter(points: Iterable[tuple[str, float, float]], step: float = 0) -> dict[str, Any]:
    """Each point is a name, an x and a y. With a `step`, near ones make one larger dot."""

    def snapped(value: float) -> float:
        return round(value / step) * step if step else value

    counts = Counter((name, snapped(x), snapped(y)) for name, x, y in points)
    most = max(counts.values(), default=1)

    def radius(count: int) -> float:
        return max(2, 13 * math.sqrt(count / most)) if step else 5

    return {
        "ticks": [{"value": n, **_coordinates(n, n)} for n in range(0, HIGHEST + 1, 2)],
        "dots": [
            {
                "name": name,
                "values": (x, y),
                "count": count,
                "radius": f"{radius(count):.1f}",
                **_coordinates(x, y),
            }
            for (name, x, y), count in counts.most_common()
        ],
    }


def _coordinates(x: float, y: float) -> dict[str, str]:
    return {"x": f"{_LEFT + _SIDE * x / HIGHEST:.1f}", "y": f"{_BOTTOM - _SIDE * y / HIGHEST:.1f}"}
