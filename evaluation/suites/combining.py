"""The shape of a suite's report, and how its parts' scores combine into its abilities'.

An edition stores a report for good, so a key that 0.1.0 did not write is `NotRequired`.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NotRequired, TypedDict

from evaluation.leaderboard.checked import CheckedFigures
from evaluation.leaderboard.tables import COVERAGE


class Row(TypedDict):
    model: str
    overall: float | None
    overall_answered: NotRequired[float | None]
    interval: list[float] | None
    # False if the score lacks a category, or too many answers.
    complete: bool
    failed: NotRequired[int | None]
    # The share of the items that are scored.
    coverage: NotRequired[float | None]


class PartRow(Row):
    categories: dict[str, float | None]
    checked: dict[str, CheckedFigures]
    # None for imported results.
    scored: int | None
    unscored: int | None
    run: int | None
    # For a model that has several names (`suite ways`): the one that counted, and all of them.
    scored_as: str
    best_of: list[str]


class AbilityRow(Row):
    # Whether any part's score is the best of several names.
    best: bool
    tier: int | None
    change: float | None
    caveats: NotRequired[list[str]]


class PartSource(TypedDict):
    benchmark: str
    version: str
    sha256: str
    judge: str
    prompt: str


class PartReport(TypedDict):
    title: str
    source: PartSource
    categories: list[str]
    models: list[PartRow]
    warnings: list[str]


class Ability(TypedDict):
    name: str
    # "ten", "percent" or "agentbench".
    scale: str
    models: list[AbilityRow]
    parts: list[PartReport]
    caveats: NotRequired[list[str]]
    basis_changed: bool


class Report(TypedDict):
    format_version: int
    suite: str
    name: str
    # The edition that changes are measured from.
    since: str | None
    models: list[str]
    abilities: list[Ability]


def item_count(row: PartRow) -> int:
    """Of the release's test split."""
    return (row["scored"] or 0) + (row["unscored"] or 0)


def scored_share(row: PartRow) -> float:
    return (row["scored"] or 0) / item_count(row)


def is_partial(row: PartRow) -> bool:
    """Measured against the release, since the other models may have only samples too."""
    has_too_few = (row["scored"] or 0) < COVERAGE * item_count(row)
    return has_too_few or None in row["categories"].values()


def best_ways(rows: Sequence[PartRow], ways: Mapping[str, Sequence[str]]) -> list[PartRow]:
    """One row for each model: the best among its names. A complete score beats any other."""
    model_of = {name: model for model, names in ways.items() for name in names}
    by_model: dict[str, list[PartRow]] = {}
    for row in rows:
        by_model.setdefault(model_of.get(row["model"], row["model"]), []).append(row)
    chosen: list[PartRow] = []
    for model, candidates in by_model.items():
        best = min(candidates, key=_order)
        names = sorted(row["model"] for row in candidates) if len(candidates) > 1 else []
        chosen.append({**best, "model": model, "scored_as": best["model"], "best_of": names})
    return sorted(chosen, key=_order)


def mean_of_parts(model: str, parts: Sequence[PartRow | None]) -> AbilityRow:
    """A model that lacks a part has no score, as the mean of the rest would not compare."""
    row: AbilityRow = {
        "model": model,
        "overall": None,
        "interval": None,
        "complete": False,
        "best": False,
        "overall_answered": None,
        "failed": None,
        "coverage": None,
        "tier": None,
        "change": None,
        "caveats": [],
    }
    found = [part for part in parts if part]
    scores = _all_known(part["overall"] for part in found)
    if len(found) < len(parts) or not scores:
        return row
    overall = round(fmean(scores), 4)
    row["overall"] = overall
    row["complete"] = all(part["complete"] for part in found)
    row["best"] = any(part["best_of"] for part in found)
    # Imported results have none of these three.
    if answered := _all_known(part.get("overall_answered") for part in found):
        row["overall_answered"] = round(fmean(answered), 4)
    if coverages := _all_known(part.get("coverage") for part in found):
        row["coverage"] = min(coverages)
        row["failed"] = sum(part["failed"] or 0 for part in found)
    intervals = [part["interval"] for part in found if part["interval"]]
    if len(intervals) == len(found):
        # The parts have no question in common, so their errors add as independent ones do.
        pairs = list(zip(scores, intervals, strict=True))
        below = math.hypot(*(score - low for score, (low, _high) in pairs)) / len(found)
        above = math.hypot(*(high - score for score, (_low, high) in pairs)) / len(found)
        row["interval"] = [round(overall - below, 4), round(overall + above, 4)]
    return row


def _all_known(values: Iterable[float | None]) -> list[float]:
    """The values, or an empty list if any of them is None."""
    known = []
    for value in values:
        if value is None:
            return []
        known.append(value)
    return known


def in_tiers(rows: Iterable[AbilityRow]) -> list[AbilityRow]:
    """The best first. A new tier starts where an interval lies wholly below the tier's best."""
    ordered = sorted(rows, key=_order)
    tier = 0
    floor = math.inf
    for row in ordered:
        if not row["complete"] or not row["interval"]:
            row["tier"] = None
            continue
        low, high = row["interval"]
        if high < floor:
            tier += 1
            floor = low
        row["tier"] = tier
    return ordered


def _order(row: Row) -> tuple[bool, bool, float, str]:
    return row["overall"] is None, not row["complete"], -(row["overall"] or 0), row["model"]
