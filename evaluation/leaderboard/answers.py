"""The answers and critiques behind a table's scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypedDict

from django.utils.translation import gettext as _

from benchwright.database.bulk import among
from benchwright.errors import NotFound
from benchwright.items.criteria import ChecklistRow, checklist
from benchwright.items.history import History
from benchwright.notices import paragraphs
from curation.models import Answer, Rating
from evaluation.leaderboard.tables import Table
from evaluation.runs.prior_results import ItemScore
from exports.formats.item import QuestionId
from exports.models import ReleaseItem


class ResultKey(NamedTuple):
    model: str
    row: ReleaseItem


class ReplyFacts(TypedDict):
    model: str
    question_id: QuestionId
    category: str
    history: History
    question: str
    # These two and `reasons` are None for a submitter who may not see the references.
    reference: str | None
    criteria: list[ChecklistRow] | None
    answer: str | None
    status: str | None
    score: float | None
    outcome: str | None
    failure: str | None
    obstacle: str
    dimensions: dict[str, float]
    reasons: str | None


@dataclass(frozen=True)
class Reply:
    model: str
    row: ReleaseItem
    item_score: ItemScore
    answer: Answer | None
    ratings: list[Rating]

    @property
    def facts(self) -> ReplyFacts:
        item = self.row.item
        answer = self.answer
        score = self.item_score.score
        return {
            "model": self.model,
            "question_id": item.question_id,
            "category": item.category,
            "history": item.history,
            "question": item.posed,
            "reference": item.reference,
            "criteria": checklist(item.criteria, self.ratings[0].verdicts if self.ratings else []),
            "answer": answer.text if answer else None,
            "status": answer.status if answer else None,
            "score": None if score is None else round(score, 4),
            "outcome": self.item_score.outcome or None,
            "failure": self.item_score.failure or None,
            "obstacle": self.item_score.obstacle,
            "dimensions": self.ratings[0].dimensions if self.ratings else {},
            "reasons": paragraphs(rating.reasons for rating in self.ratings),
        }


def find_results(
    table: Table,
    model: str | None = None,
    category: str | None = None,
    question_id: str | None = None,
) -> list[ResultKey]:
    """The unscored first, and then from the lowest score up. Of equal scores, failures first."""
    if model:
        table.require_model(model)
    rows = [
        row
        for row in table.items
        if category in (None, row.item.category) and question_id in (None, row.question_id)
    ]
    if not rows:
        raise NotFound(_("This table has no such item or category."))
    models = [model] if model else table.models
    keys = [ResultKey(name, row) for row in rows for name in models]
    return sorted(keys, key=lambda key: _reading_order(table.score_of(*key)))


def _reading_order(item_score: ItemScore) -> tuple[float, bool]:
    if item_score.score is None:
        return -math.inf, False
    return item_score.score, not item_score.failure


def replies_for(table: Table, keys: Sequence[ResultKey]) -> list[Reply]:
    """One for each sample."""
    samples = [(key, sample) for key in keys for sample in table.score_of(*key).each_sample]
    answer_ids = among([sample.answer for _key, sample in samples if sample.answer])
    answers = {answer.pk: answer for answer in Answer.objects.filter(pk__in=answer_ids)}
    rating_ids = among([id for _key, sample in samples for id in sample.ratings])
    ratings = {
        rating.pk: rating
        for rating in Rating.objects.filter(pk__in=rating_ids).select_related("revision")
    }
    return [
        Reply(
            model=key.model,
            row=key.row,
            item_score=sample,
            answer=answers.get(sample.answer or 0),
            ratings=[ratings[id] for id in sample.ratings if id in ratings],
        )
        for key, sample in samples
    ]
