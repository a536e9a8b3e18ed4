"""Two models, question by question."""

from collections.abc import Iterable
from typing import TypedDict

import numpy as np
from django.utils.translation import gettext as _

from benchwright.errors import Refused
from evaluation.leaderboard import statistics
from evaluation.leaderboard.statistics import figure
from evaluation.leaderboard.tables import Table, TableFacts
from exports.formats.item import QuestionId


class ComparedQuestion(TypedDict):
    question_id: QuestionId
    number: int
    category: str
    question: str
    one: float | None
    other: float | None


class Comparison(TableFacts):
    one: str
    other: str
    shared: int
    wins: int
    ties: int
    losses: int
    difference: float | None
    difference_answered: float | None
    one_failed: int
    other_failed: int
    interval: list[float | None] | None
    categories: dict[str, float | None]
    questions: list[ComparedQuestion]


def compare_models(table: Table, one: str, other: str) -> Comparison:
    """On the questions that both have a score for. A difference is `one` less `other`."""
    for name in (one, other):
        table.require_model(name)
    if one == other:
        raise Refused(_("Choose two different models."))
    first, second = (table.scores[table.models.index(name)] for name in (one, other))
    gaps = (first - second).round(9)
    shared = np.flatnonzero(~np.isnan(gaps))
    means = statistics.means(gaps[None], table.layout)
    (interval,) = statistics.intervals(gaps[None], table.layout)
    rows = [table.models.index(one), table.models.index(other)]
    answered = table.answered_scores[rows]
    answered_means = statistics.means((answered[:1] - answered[1:]).round(9), table.layout)
    return {
        **table.key.facts,
        "one": one,
        "other": other,
        "shared": len(shared),
        "wins": int((gaps > 0).sum()),
        "ties": int((gaps == 0).sum()),
        "losses": int((gaps < 0).sum()),
        "difference": figure(means.overall[0]),
        "difference_answered": figure(answered_means.overall[0]),
        "one_failed": _count_failures(table, one, shared),
        "other_failed": _count_failures(table, other, shared),
        "interval": list(map(figure, interval)) if interval else None,
        "categories": {name: figure(values[0]) for name, values in means.categories.items()},
        "questions": [
            {
                "question_id": table.items[column].item.question_id,
                "number": table.items[column].number,
                "category": table.items[column].item.category,
                "question": table.items[column].item.question,
                "one": figure(first[column]),
                "other": figure(second[column]),
            }
            for column in sorted(shared, key=lambda column: -abs(gaps[column]))
        ],
    }


def _count_failures(table: Table, model: str, columns: Iterable[int]) -> int:
    item_scores = (table.score_of(model, table.items[column]) for column in columns)
    return sum(
        bool(sample.failure) for item_score in item_scores for sample in item_score.each_sample
    )
