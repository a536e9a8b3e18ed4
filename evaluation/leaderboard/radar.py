"""The geometry of a radar chart, in a box of 560 by 400 with the centre in its middle."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from benchwright.judging.verdicts import HIGHEST

# As many as there are colours that can be told apart.
MOST_SERIES = 6
_CENTRE = (280, 200)
_RADIUS = 160


def radar(
    axes: Sequence[str], series: Mapping[str, Sequence[float | None]], top: float = HIGHEST
) -> dict[str, Any] | None:
    """None with fewer than three axes. A missing score has no corner: it is not a 0."""
    if len(axes) < 3:
        return None

    def point(axis: int, share: float) -> tuple[str, str]:
        angle = math.tau * axis / len(axes)
        (x, y) = _CENTRE
        reach = share * _RADIUS
        return f"{x + reach * math.sin(angle):.1f}", f"{y - reach * math.cos(angle):.1f}"

    def outline(shares: Sequence[float | None]) -> str:
        corners = (point(axis, share) for axis, share in enumerate(shares) if share is not None)
        return " ".join(map(",".join, corners))

    def anchor(axis: int) -> str:
        side = math.sin(math.tau * axis / len(axes))
        if abs(side) < 0.1:
            return "middle"
        return "start" if side > 0 else "end"

    return {
        "rings": [
            {"points": outline([n / 5] * len(axes)), "at": point(0, n / 5), "value": top * n / 5}
            for n in range(1, 6)
        ],
        "axes": [
            {
                "name": name,
                "end": point(axis, 1),
                "label": point(axis, 1.09),
                "anchor": anchor(axis),
            }
            for axis, name in enumerate(axes)
        ],
        "series": [
            {
                "name": name,
                "points": outline([None if score is None else score / top for score in scores]),
            }
            for name, scores in list(series.items())[:MOST_SERIES]
        ],
    }
