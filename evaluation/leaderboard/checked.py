"""Accuracy and pass@k, for the items that a machine has checked."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple, NotRequired, TypedDict

from benchwright.items.kinds import ITEM_KINDS
from benchwright.items.kinds.base import Outcome
from evaluation.leaderboard.tables import Table
from evaluation.runs.prior_results import ItemScore
from exports.formats.item import Item

_USUAL_K = (1, 5, 10, 100)


class Accuracy(TypedDict):
    mean_of_categories: float | None
    mean_of_questions: float | None
    categories: dict[str, float | None]


class PassRates(TypedDict):
    # Both by k. `items` counts those that have k scored samples or more.
    pass_at: dict[str, float | None]
    items: dict[str, int]


class CheckedFigures(TypedDict):
    # Counts of samples. A suite's edition from 0.1.0 lacks `failed`.
    right: int
    wrong: int
    refused: int
    unreadable: int
    failed: NotRequired[int]
    unscored: int
    # For the kinds that run no code.
    refusals_wrong: NotRequired[Accuracy]
    refusals_left_out: NotRequired[Accuracy]
    # For code. `by` has the rates by a facet, such as the language, and then by its value.
    pass_at: NotRequired[dict[str, float | None]]
    items: NotRequired[dict[str, int]]
    by: NotRequired[dict[str, dict[str, PassRates]]]


class _ItemOutcomes(NamedTuple):
    item: Item
    # Of its scored samples. A failure counts as wrong.
    outcomes: Counter[str]

    @property
    def right(self) -> int:
        return self.outcomes[Outcome.RIGHT]

    @property
    def right_or_wrong(self) -> int:
        return self.right + self.outcomes[Outcome.WRONG]


def checked_figures(table: Table, model: str) -> dict[str, CheckedFigures]:
    """By kind. Shares are from 0 to 1, and null where nothing counts."""
    results_by_kind: defaultdict[str, list[_ItemOutcomes]] = defaultdict(list)
    samples_by_kind: defaultdict[str, list[ItemScore]] = defaultdict(list)
    for row in table.checked_items:
        samples = table.score_of(model, row).each_sample
        scored = [each for each in samples if each.score is not None]
        outcomes = Counter(Outcome.WRONG if each.failure else each.outcome for each in scored)
        results_by_kind[row.item.kind].append(_ItemOutcomes(row.item, outcomes))
        samples_by_kind[row.item.kind] += samples
    by_kind = {}
    for kind, results in results_by_kind.items():
        figures = _counts(samples_by_kind[kind])
        if ITEM_KINDS[kind].runs_code:
            ks = _ks_for(results)
            rates = _pass_rates(results, ks)
            figures["pass_at"] = rates["pass_at"]
            figures["items"] = rates["items"]
            figures["by"] = _pass_rates_by_facet(results, ks)
        else:
            answered = [Outcome.RIGHT, Outcome.WRONG]
            figures["refusals_wrong"] = _accuracy(results, [*answered, Outcome.REFUSED])
            figures["refusals_left_out"] = _accuracy(results, answered)
        by_kind[kind] = figures
    return by_kind


def _counts(samples: Sequence[ItemScore]) -> CheckedFigures:
    outcomes = Counter(each.outcome for each in samples)
    return {
        "right": outcomes[Outcome.RIGHT],
        "wrong": outcomes[Outcome.WRONG],
        "refused": outcomes[Outcome.REFUSED],
        "unreadable": outcomes[Outcome.UNREADABLE],
        "failed": sum(bool(each.failure) for each in samples),
        "unscored": sum(each.score is None and not each.outcome for each in samples),
    }


def pass_at(k: int, samples: int, passing: int) -> float:
    """The unbiased estimate of the chance that at least one of k samples passes."""
    return 1 - math.comb(samples - passing, k) / math.comb(samples, k)


def _accuracy(results: Sequence[_ItemOutcomes], counted: Sequence[Outcome]) -> Accuracy:
    """Over the items whose outcome is one of those `counted`."""
    by_category = defaultdict(list)
    for result in results:
        if any(result.outcomes[outcome] for outcome in counted):
            by_category[result.item.category].append(result.right)
    return {
        "mean_of_categories": _mean([fmean(scores) for scores in by_category.values()]),
        "mean_of_questions": _mean([score for scores in by_category.values() for score in scores]),
        "categories": {category: _mean(scores) for category, scores in by_category.items()},
    }


def _ks_for(results: Sequence[_ItemOutcomes]) -> list[int]:
    most = max(result.right_or_wrong for result in results)
    return sorted({1, *(k for k in (*_USUAL_K, most) if 0 < k <= most)})


def _pass_rates(results: Sequence[_ItemOutcomes], ks: Sequence[int]) -> PassRates:
    figures = PassRates(pass_at={}, items={})
    for k in ks:
        enough = [result for result in results if result.right_or_wrong >= k]
        rates = [pass_at(k, result.right_or_wrong, result.right) for result in enough]
        figures["pass_at"][str(k)] = _mean(rates)
        figures["items"][str(k)] = len(rates)
    return figures


def _pass_rates_by_facet(
    results: Sequence[_ItemOutcomes], ks: Sequence[int]
) -> dict[str, dict[str, PassRates]]:
    groups = defaultdict(list)
    for result in results:
        for facet, value in ITEM_KINDS[result.item.kind].facets(result.item).items():
            groups[facet, value].append(result)
    by_facet: dict[str, dict[str, PassRates]] = {}
    for facet, value in sorted(groups):
        by_facet.setdefault(facet, {})[value] = _pass_rates(groups[facet, value], ks)
    return by_facet


def _mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 6) if values else None
