"""What the models' scores say of the items."""

from typing import Any

import numpy as np

from evaluation.leaderboard.standings import leaderboard
from evaluation.leaderboard.statistics import Array, figure, mean
from evaluation.leaderboard.tables import Table

PASS = 6
SYMPTOMS = ("inverted", "all_fail", "all_pass")


def health(table: Table) -> dict[str, Any]:
    """An item needs two models' scores to show anything."""
    board = leaderboard(table)
    # An answer that is empty or cut off says nothing of its item.
    scores = table.answered_scores
    passed = np.where(np.isnan(scores), np.nan, scores.round(9) >= PASS)
    rate = mean(passed, 0)
    counts = (~np.isnan(scores)).sum(0)
    overall = {m["model"]: m["overall"] for m in board["models"] if m["rank"]}
    middle = np.median(list(overall.values())) if overall else 0
    halves = {
        "strong": [name for name, score in overall.items() if score > middle],
        "weak": [name for name, score in overall.items() if score < middle],
    }
    strong, weak = (
        mean(passed[[table.models.index(name) for name in half]], 0) for half in halves.values()
    )

    def listed(chosen: Any, order: Array) -> list[dict[str, Any]]:
        return [
            {
                "question_id": table.items[at].item.question_id,
                "number": table.items[at].number,
                "category": table.items[at].item.category,
                "question": table.items[at].item.question,
                "scored": int(counts[at]),
                "mean": figure(average[at]),
                "strong": figure(strong[at]),
                "weak": figure(weak[at]),
            }
            for at in sorted(np.flatnonzero(chosen & (counts > 1)), key=order.__getitem__)
        ]

    average = mean(scores, 0)
    return {
        **table.heading.facts,
        "items": len(table.items),
        "models": len(table.models),
        "separability": board["separability"],
        **halves,
        "inverted": listed(weak > strong, strong - weak),
        "all_fail": listed(rate == 0, average),
        "all_pass": listed(rate == 1, -average),
    }
