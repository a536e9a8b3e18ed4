"""Two models, question by question."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from benchwright.errors import Refused
from evaluation.leaderboard import statistics
from evaluation.leaderboard.statistics import figure
from evaluation.leaderboard.tables import Table


def compare_models(table: Table, one: str, other: str) -> dict[str, Any]:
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
        **table.heading.facts,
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
        "categories": {name: figure(own[0]) for name, own in means.categories.items()},
        "questions": [
            {
                "question_id": table.items[at].item.question_id,
                "number": table.items[at].number,
                "category": table.items[at].item.category,
                "question": table.items[at].item.question,
                "one": figure(first[at]),
                "other": figure(second[at]),
            }
            for at in sorted(shared, key=lambda at: -abs(gaps[at]))
        ],
    }


def _count_failures(table: Table, model: str, columns: Iterable[int]) -> int:
    cells = (table.cell(model, table.items[column]) for column in columns)
    return sum(bool(sample.failure) for cell in cells for sample in cell.each_sample)
