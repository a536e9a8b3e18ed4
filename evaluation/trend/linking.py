"""Placing a model on the scale of a version that it was not run on. A missing score is NaN.

Anchors are the models that ran on both versions. The model's lead over their mean is known on the
items that both have. For the others, its mean lead on the old items is carried over.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evaluation.leaderboard.statistics import Array, mean

FEWEST_ANCHORS = 2
FEWEST_ITEMS = 10

_TOP = 10
# A category's own lead counts half when this many items show it.
_HALF_TRUSTED = 40
# How far, as a share of itself, a lead may change on other items for no reason that the data shows.
_LEAD_DRIFT = 0.2
# Standard errors on each side. More than 1.96, as the variance is itself estimated from few models.
_ERRORS = 2.25


@dataclass(frozen=True)
class Placed:
    # What it is expected to score on each item.
    scores: Array
    # Of the overall score.
    variance: float = 0.0


@dataclass(frozen=True)
class Link:
    # A row for each anchor, and a column for each item of that version.
    old_anchors: Array
    new_anchors: Array
    old_categories: Sequence[str]
    new_categories: Sequence[str]
    # For each new item that the old version had too, its column there.
    shared: Mapping[int, int]
    # Each new item's part in the overall score. They add up to 1.
    weights: Array


def place(old: Placed, link: Link) -> Placed | None:
    """None if the versions have too little in common."""
    old_level = mean(link.old_anchors, 0)
    new_level = mean(link.new_anchors, 0)
    leads = old.scores - old_level
    known = ~np.isnan(leads)
    if len(link.old_anchors) < FEWEST_ANCHORS or known.sum() < FEWEST_ITEMS:
        return None
    new_leads = np.full(len(new_level), np.nan)
    new_leads[list(link.shared)] = leads[list(link.shared.values())]
    is_unseen = np.isnan(new_leads) & ~np.isnan(new_level)
    if not is_unseen.any():
        return Placed(new_level + new_leads, old.variance)
    lead = leads[known].mean()
    scale = _room(new_level[is_unseen]) / _room(old_level[known])
    by_category = _category_leads(leads - lead, link.old_categories)
    expected = np.array([lead + by_category.get(name, 0) for name in link.new_categories])
    new_leads[is_unseen] = scale * expected[is_unseen]

    # The error is that of a sample of old items, and of one of new items.
    weights = link.weights[is_unseen] / link.weights[~np.isnan(new_level)].sum()
    share = weights.sum()
    sampling = leads[known].var(ddof=1) * (share**2 / known.sum() + scale * (weights**2).sum())
    # The anchors show whether the new items favour some models, beyond chance.
    before = mean(link.old_anchors - old_level, 1)
    after = np.nan_to_num((link.new_anchors - new_level)[:, is_unseen]) @ weights
    anchors = len(before)
    seen = np.var(after - share * scale * before, ddof=1) * (1 + 1 / anchors)
    variance = max(sampling * (1 + 1 / anchors), seen) + (_LEAD_DRIFT * share * lead) ** 2
    return Placed(new_level + new_leads, old.variance + variance)


def _room(levels: Array) -> float:
    """Models differ most where the mean score is middling, and least near either end."""
    share = float(np.clip(levels.mean() / _TOP, 0.15, 0.85))
    return share * (1 - share)


def _category_leads(residuals: Array, categories: Sequence[str]) -> dict[str, float]:
    labels = np.array(categories)
    own = {name: residuals[(labels == name) & ~np.isnan(residuals)] for name in set(categories)}
    return {name: each.sum() / (len(each) + _HALF_TRUSTED) for name, each in own.items()}


def interval_of(overall: float, placed: Placed) -> tuple[float, float]:
    """At 95%, of the score that a run on the version would give."""
    margin = _ERRORS * placed.variance**0.5
    return overall - margin, overall + margin
