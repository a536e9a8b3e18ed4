"""From the scores of a suite's parts to those of its abilities."""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from evaluation.leaderboard.tables import COVERAGE

# One model's figures: at least `model`, `overall`, `interval` and `complete`.
Row = dict[str, Any]


def item_count(row: Row) -> int:
    """Of the release's test split."""
    return int(row["scored"] + row["unscored"])


def is_partial(row: Row) -> bool:
    """Measured against the release, since the other models may have been only tried too."""
    return row["scored"] < COVERAGE * item_count(row) or None in row["categories"].values()


def best_ways(rows: Sequence[Row], ways: Mapping[str, Sequence[str]]) -> list[Row]:
    """One row for each model. A score that lacks too much never beats one that does not."""
    model_of = {name: model for model, names in ways.items() for name in names}
    gathered: dict[str, list[Row]] = {}
    for row in rows:
        name: str = row["model"]
        gathered.setdefault(model_of.get(name, name), []).append(row)
    chosen = []
    for model, own in gathered.items():
        best = min(own, key=_order)
        among = sorted(row["model"] for row in own) if len(own) > 1 else []
        chosen.append({**best, "model": model, "scored_as": best["model"], "best_of": among})
    return sorted(chosen, key=_order)


def mean_of_parts(model: str, parts: Sequence[Row | None]) -> Row:
    """A model that lacks a part has no score: the mean of the rest would favour it, or not."""
    row: Row = {"model": model, "overall": None, "interval": None, "complete": False, "best": False}
    row |= {"overall_answered": None, "failed": None, "coverage": None}
    found = [part for part in parts if part and part["overall"] is not None]
    if len(found) < len(parts):
        return row
    row["overall"] = overall = round(fmean(part["overall"] for part in found), 4)
    row["complete"] = all(part["complete"] for part in found)
    row["best"] = any(part["best_of"] for part in found)
    # Imported results have none of these three.
    if all(part.get("overall_answered") is not None for part in found):
        row["overall_answered"] = round(fmean(part["overall_answered"] for part in found), 4)
    if all(part.get("coverage") is not None for part in found):
        row["coverage"] = min(part["coverage"] for part in found)
        row["failed"] = sum(part["failed"] for part in found)
    if all(part["interval"] for part in found):
        # The parts have no question in common, so their errors add as independent ones do.
        low, high = (
            math.hypot(*(part["interval"][end] - part["overall"] for part in found)) / len(found)
            for end in (0, 1)
        )
        row["interval"] = [round(overall - low, 4), round(overall + high, 4)]
    return row


def in_tiers(rows: Iterable[Row]) -> list[Row]:
    """The best first. A tier ends before the first model that is surely below its leader."""
    ordered = sorted(rows, key=_order)
    tier = 0
    floor = math.inf
    for row in ordered:
        placed = row["complete"] and row["interval"]
        if placed and row["interval"][1] < floor:
            tier = tier + 1
            floor = row["interval"][0]
        row["tier"] = tier if placed else None
    return ordered


def _order(row: Row) -> tuple[bool, bool, float, str]:
    return row["overall"] is None, not row["complete"], -(row["overall"] or 0), row["model"]
