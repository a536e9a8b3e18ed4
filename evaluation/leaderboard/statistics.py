"""Means by a taxonomy, their bootstrap intervals, and ranks. A missing score is NaN in here."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Interval = tuple[float, float]

_RESAMPLES = 1000
_Z = 1.96
# With a smaller share of a category scored, a model is resampled from its own scores.
_SPARSE = 0.8
# The most draws that are held at once.
_DRAWS = 2_000_000
# Means of equal scores can differ in their last bits, and must still be ties.
_PLACES = 9


@dataclass(frozen=True)
class Layout:
    # The columns of each category's items.
    categories: Mapping[str, Sequence[int]]
    # The categories of each group. Those that have none are in the group "".
    groups: Mapping[str, Sequence[str]]
    # If set, each item's weight within its category, and each category's in place of the groups'.
    item_weights: Array | None = None
    category_weights: Mapping[str, float] | None = None

    def weights_in(self, columns: Sequence[int]) -> Array:
        return np.ones(len(columns)) if self.item_weights is None else self.item_weights[columns]

    def parts(self, size: int) -> Array:
        """Each item's part in the overall score, without such weights."""
        parts = np.zeros(size)
        for names in self.groups.values():
            for name in names:
                columns = self.categories[name]
                parts[columns] = 1 / (len(self.groups) * len(names) * len(columns))
        return parts

    @classmethod
    def of(cls, labels: Sequence[str], group_of: Mapping[str, str]) -> "Layout":
        """`labels` has each item's category. `group_of` is in the taxonomy's order."""
        columns: dict[str, list[int]] = {name: [] for name in group_of}
        for column, label in enumerate(labels):
            columns.setdefault(label, []).append(column)
        groups = defaultdict(list)
        for name, members in columns.items():
            if members:
                groups[group_of.get(name, "")].append(name)
        return cls(
            {name: columns[name] for members in groups.values() for name in members}, dict(groups)
        )


@dataclass(frozen=True)
class Means:
    """Each array has a value for each model."""

    categories: dict[str, Array]
    groups: dict[str, Array]
    overall: Array


def means(scores: Array, layout: Layout) -> Means:
    """`scores` has a row for each model, and a column for each item."""
    found = {
        name: _weighted(scores[:, columns], layout.weights_in(columns))
        for name, columns in layout.categories.items()
    }
    return _rolled_up(found, layout)


def intervals(scores: Array, layout: Layout) -> list[Interval | None]:
    """Of the overall score, at 95%. A model's interval depends on its own scores alone."""
    # Models that need the same draws are resampled together, which only saves time.
    alike: defaultdict[tuple[object, ...], list[int]] = defaultdict(list)
    for row, known in enumerate(~np.isnan(scores)):
        counts = [
            (int(known[columns].sum()), len(columns)) for columns in layout.categories.values()
        ]
        if all(_is_dense(count, size) for count, size in counts):
            alike[()].append(row)
        elif known.sum() > 1:
            alike[tuple(counts)].append(row)
    found: list[Interval | None] = [None] * len(scores)
    for rows in alike.values():
        overall = _resampled_overall(scores[rows], layout)
        bounds = np.percentile(overall, [2.5, 97.5], axis=1).round(_PLACES)
        for row, low, high in zip(rows, *bounds, strict=True):
            found[row] = (float(low), float(high))
    return found


def _is_dense(count: int, size: int) -> bool:
    return count > 1 and count >= _SPARSE * size


def _resampled_overall(scores: Array, layout: Layout) -> Array:
    """Items are drawn within each category. Where it is not dense, all rows have as many scores."""
    random = np.random.default_rng(0)
    # Each model's own, with the missing ones last.
    residuals = np.sort(scores - mean(scores, 1)[:, None])
    size = int((~np.isnan(scores[0])).sum())
    drawn = {}
    for name, columns in layout.categories.items():
        in_category = scores[:, columns]
        known = ~np.isnan(in_category)
        own = layout.weights_in(columns)
        observed = _weighted(in_category, own)[:, None]
        parts = []
        for weights in _weights(random, len(columns)):
            counts = (known * own) @ weights
            sums = (np.nan_to_num(in_category) * own) @ weights
            parts.append(np.where(counts > 0, sums / np.maximum(counts, 1), observed))
        drawn[name] = np.hstack(parts)
        count = int(known[0].sum())
        if count == 1:
            # One score shows no spread, so it is given that of the model's other scores.
            picked = residuals[:, random.integers(size, size=_RESAMPLES)]
            drawn[name] = observed + np.sqrt(size / (size - 1)) * picked
        elif count > 1 and not _is_dense(count, len(columns)) and layout.item_weights is None:
            scored = in_category[known].reshape(len(in_category), count)
            totals = [scored @ weights for weights in _weights(random, count)]
            drawn[name] = np.hstack(totals) / (count - 1)
    return _rolled_up(drawn, layout).overall


def widened(interval: Interval | None, size: int, top: float) -> Interval | None:
    """Answers that are all right or all wrong resample to one point, so use Wilson's bound."""
    if interval not in ((0, 0), (top, top)):
        return interval
    margin = wilson_margin(size, top)
    return (top - margin, top) if interval == (top, top) else (0, margin)


def wilson_margin(size: int, top: float) -> float:
    """How far the true mean may be from `size` scores that are all alike, on a scale to `top`."""
    return top * _Z**2 / (size + _Z**2)


def ranks(intervals: Sequence[Sequence[float]]) -> list[int]:
    """One more than the number of models whose interval lies wholly above."""
    return [1 + sum(other_low > high for other_low, _high in intervals) for _low, high in intervals]


def ties(intervals: Sequence[Sequence[float]]) -> list[bool]:
    """Whether another model's interval overlaps."""
    overlaps = [
        sum(other_low <= high and low <= other_high for other_low, other_high in intervals)
        for low, high in intervals
    ]
    # Each overlaps itself.
    return [count > 1 for count in overlaps]


def separability(intervals: Sequence[Sequence[float]]) -> float | None:
    """The share of pairs of models whose intervals do not overlap."""
    pairs = len(intervals) * (len(intervals) - 1) / 2
    return (sum(ranks(intervals)) - len(intervals)) / pairs if pairs else None


def mean(values: Array, axis: int) -> Array:
    """As `nanmean`, without its warning where all are missing."""
    counts = (~np.isnan(values)).sum(axis)
    return np.where(counts > 0, np.nansum(values, axis) / np.maximum(counts, 1), np.nan)


def figure(value: float) -> float | None:
    """Rounded for a reply or a page, with None for NaN."""
    return None if np.isnan(value) else round(float(value), 4)


def _weighted(values: Array, weights: Array) -> Array:
    """The weighted mean along the last axis."""
    totals = (~np.isnan(values) * weights).sum(-1)
    sums = np.nansum(values * weights, -1)
    return np.where(totals > 0, sums / np.where(totals > 0, totals, 1), np.nan)


def _rolled_up(categories: dict[str, Array], layout: Layout) -> Means:
    if shares := layout.category_weights:

        def over(names: Sequence[str]) -> Array:
            stacked = np.stack([categories[name] for name in names], axis=-1)
            return _weighted(stacked, np.array([shares[name] for name in names]))

        groups = {group: over(names) for group, names in layout.groups.items()}
        return Means(categories, groups, over(list(categories)))
    groups = {
        group: mean(np.array([categories[name] for name in names]), 0)
        for group, names in layout.groups.items()
    }
    return Means(categories, groups, mean(np.array(list(groups.values())), 0))


def _weights(random: np.random.Generator, size: int) -> Iterator[Array]:
    """How often each item is drawn, with a column for each resample.

    Each draws one item fewer than there are. With as many, the interval of a benchmark that has
    many small categories is too narrow.
    """
    step = max(1, _DRAWS // size)
    for start in range(0, _RESAMPLES, step):
        count = min(step, _RESAMPLES - start)
        draws = random.integers(size, size=(max(1, size - 1), count)) * count + np.arange(count)
        yield np.bincount(draws.ravel(), minlength=size * count).reshape(size, count).astype(float)
