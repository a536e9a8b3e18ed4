"""Accuracy and pass@k, for the items that a machine has checked."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from benchwright.items.kinds import ITEM_KINDS
from benchwright.items.kinds.base import Outcome
from evaluation.leaderboard.tables import Table
from evaluation.runs.prior_results import ItemScore
from exports.formats.item import Item

# An item, and the outcomes of its scored samples. A failure is a wrong one.
Tried = tuple[Item, Counter[str]]
_COUNTED = (Outcome.RIGHT, Outcome.WRONG, Outcome.REFUSED, Outcome.UNREADABLE)
_USUAL_K = (1, 5, 10, 100)


def checked_figures(table: Table, model: str) -> dict[str, dict[str, Any]]:
    """By kind. Shares are from 0 to 1, and null where nothing counts."""
    tried: defaultdict[str, list[Tried]] = defaultdict(list)
    samples: defaultdict[str, list[ItemScore]] = defaultdict(list)
    for row in table.checked:
        own = table.cell(model, row).each_sample
        scored = [each for each in own if each.score is not None]
        outcomes = Counter(Outcome.WRONG if each.failure else each.outcome for each in scored)
        tried[row.item.kind].append((row.item, outcomes))
        samples[row.item.kind] += own
    figures = {}
    for name in tried:
        shares = _passes(tried[name]) if ITEM_KINDS[name].runs_code else _accuracy(tried[name])
        figures[name] = _counts(samples[name]) | shares
    return figures


def _counts(samples: Sequence[ItemScore]) -> dict[str, Any]:
    outcomes = Counter(each.outcome for each in samples)
    counts = {outcome.value: outcomes[outcome] for outcome in _COUNTED}
    counts["failed"] = sum(bool(each.failure) for each in samples)
    counts["unscored"] = sum(each.score is None and not each.outcome for each in samples)
    return counts


def pass_at(k: int, samples: int, passing: int) -> float:
    """The chance that one of k samples passes, with no bias."""
    return 1 - math.comb(samples - passing, k) / math.comb(samples, k)


def _accuracy(tried: Sequence[Tried]) -> dict[str, Any]:
    def means(counted: Sequence[Outcome]) -> dict[str, Any]:
        marks = defaultdict(list)
        for item, outcomes in tried:
            if any(outcomes[each] for each in counted):
                marks[item.category].append(outcomes[Outcome.RIGHT])
        return {
            "mean_of_categories": _mean([fmean(own) for own in marks.values()]),
            "mean_of_questions": _mean([mark for own in marks.values() for mark in own]),
            "categories": {name: _mean(own) for name, own in marks.items()},
        }

    return {"refusals_wrong": means(_COUNTED[:3]), "refusals_left_out": means(_COUNTED[:2])}


def _passes(tried: Sequence[Tried]) -> dict[str, Any]:
    """An item counts for a k if it has as many scored samples."""
    sizes = [(item, o[Outcome.RIGHT] + o[Outcome.WRONG], o[Outcome.RIGHT]) for item, o in tried]
    most = max(size for _item, size, _passing in sizes)
    ks = sorted({1, *(k for k in (*_USUAL_K, most) if 0 < k <= most)})

    def over(chosen: Callable[[Item], bool]) -> dict[str, Any]:
        rates = {k: [pass_at(k, n, c) for i, n, c in sizes if n >= k and chosen(i)] for k in ks}
        return {
            "pass_at": {str(k): _mean(own) for k, own in rates.items()},
            "items": {str(k): len(own) for k, own in rates.items()},
        }

    facets = ITEM_KINDS[tried[0][0].kind].facets

    def having(name: str, value: str) -> Callable[[Item], bool]:
        return lambda item: facets(item)[name] == value

    parts: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for name, value in sorted({pair for item, _outcomes in tried for pair in facets(item).items()}):
        parts[name][value] = over(having(name, value))
    return {**over(lambda _item: True), "by": dict(parts)}


def _mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 6) if values else None
