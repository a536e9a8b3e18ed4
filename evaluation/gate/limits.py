"""Whether gaps keep within a limit. A gap is the candidate's score less the baseline's."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from benchwright.judging.verdicts import HIGHEST
from evaluation.leaderboard import statistics
from evaluation.leaderboard.statistics import Array, Interval, Layout

# With fewer, scores that happen to be equal would give an interval of no width.
FEWEST_SCORES = 10
_FEWEST_IN_A_CATEGORY = 5


@dataclass(frozen=True)
class Limits:
    # In points out of 10.
    max_drop: float = 0.5
    # If None, twice that.
    max_category_drop: float | None = None
    # By how much the share of answers that fail may rise.
    max_failure_rise: float = 0.05

    @property
    def category_drop(self) -> float:
        return 2 * self.max_drop if self.max_category_drop is None else self.max_category_drop


class Outcome(NamedTuple):
    passed: bool
    difference: float
    interval: Interval | None


def holds_overall(gaps: Array, layout: Layout, max_drop: float) -> Outcome:
    """The candidate must be shown to be good enough: the whole interval is within the limit."""
    difference, interval = _measured(gaps, layout)
    if interval:
        # A few ties resample to one point, though the items that lack a score may differ.
        count = _count(gaps)
        margin = statistics.wilson_margin(count, HIGHEST) * (1 - count / len(gaps))
        interval = min(interval[0], difference - margin), max(interval[1], difference + margin)
    is_enough = _count(gaps) >= FEWEST_SCORES
    return Outcome(bool(is_enough and interval and interval[0] >= -max_drop), difference, interval)


def holds_in_category(gaps: Array, max_drop: float) -> Outcome:
    """A category has few items, so it stops only a candidate that is shown to be past the limit."""
    difference, interval = _measured(gaps, Layout.of([""] * len(gaps), {}))
    is_enough = _count(gaps) >= _FEWEST_IN_A_CATEGORY
    return Outcome(not (is_enough and interval and interval[1] < -max_drop), difference, interval)


def _measured(gaps: Array, layout: Layout) -> tuple[float, Interval | None]:
    (interval,) = statistics.intervals(gaps[None], layout)
    return float(statistics.means(gaps[None], layout).overall[0]), interval


def _count(gaps: Array) -> int:
    return int((~np.isnan(gaps)).sum())
