"""Items that tell models apart badly: all pass, all fail, or the weak pass more often."""

from typing import Any, Literal, TypedDict

import numpy as np

from evaluation.leaderboard.ranking import build_leaderboard
from evaluation.leaderboard.statistics import Array, figure, mean
from evaluation.leaderboard.tables import Table, TableFacts
from exports.formats.item import QuestionId

PASS = 6
SYMPTOMS: tuple[Literal["inverted", "all_fail", "all_pass"], ...] = (
    "inverted",
    "all_fail",
    "all_pass",
)


class ItemHealth(TypedDict):
    question_id: QuestionId
    number: int
    category: str
    question: str
    scored: int
    mean: float | None
    # The share of the strong models that pass it, and of the weak.
    strong: float | None
    weak: float | None


class BenchmarkHealth(TableFacts):
    items: int
    models: int
    separability: float | None
    # The ranked models above the median, and those below it.
    strong: list[str]
    weak: list[str]
    inverted: list[ItemHealth]
    all_fail: list[ItemHealth]
    all_pass: list[ItemHealth]


def health(table: Table) -> BenchmarkHealth:
    """An item needs two models' scores to show anything."""
    leaderboard = build_leaderboard(table)
    # An answer that is empty or cut off says nothing of its item.
    scores = table.answered_scores
    passed = np.where(np.isnan(scores), np.nan, scores.round(9) >= PASS)
    rate = mean(passed, 0)
    counts = (~np.isnan(scores)).sum(0)
    average = mean(scores, 0)
    overall = {row["model"]: row["overall"] or 0 for row in leaderboard["models"] if row["rank"]}
    middle = np.median(list(overall.values())) if overall else 0
    strong_models = [name for name, score in overall.items() if score > middle]
    weak_models = [name for name, score in overall.items() if score < middle]
    strong = mean(passed[[table.models.index(name) for name in strong_models]], 0)
    weak = mean(passed[[table.models.index(name) for name in weak_models]], 0)

    def listed(chosen: Any, order: Array) -> list[ItemHealth]:
        return [
            {
                "question_id": table.items[column].item.question_id,
                "number": table.items[column].number,
                "category": table.items[column].item.category,
                "question": table.items[column].item.question,
                "scored": int(counts[column]),
                "mean": figure(average[column]),
                "strong": figure(strong[column]),
                "weak": figure(weak[column]),
            }
            for column in sorted(np.flatnonzero(chosen & (counts > 1)), key=order.__getitem__)
        ]

    return {
        **table.key.facts,
        "items": len(table.items),
        "models": len(table.models),
        "separability": leaderboard["separability"],
        "strong": strong_models,
        "weak": weak_models,
        "inverted": listed(weak > strong, strong - weak),
        "all_fail": listed(rate == 0, average),
        "all_pass": listed(rate == 1, -average),
    }
