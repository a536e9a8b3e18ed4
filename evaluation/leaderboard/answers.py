"""The answers and critiques behind a table's scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from benchwright.database.bulk import among
from benchwright.errors import NotFound
from curation.models import Answer, Rating
from evaluation.leaderboard.tables import Table
from evaluation.runs.prior_results import ItemScore
from exports.models import ReleaseItem

Spot = tuple[str, ReleaseItem]


@dataclass(frozen=True)
class Reply:
    model: str
    row: ReleaseItem
    cell: ItemScore
    answer: Answer | None
    ratings: list[Rating]

    @property
    def facts(self) -> dict[str, Any]:
        item = self.row.item
        answer = self.answer
        score = self.cell.score
        return {
            "model": self.model,
            "question_id": item.question_id,
            "category": item.category,
            "question": item.posed,
            "reference": item.reference,
            "answer": answer.text if answer else None,
            "status": answer.status if answer else None,
            "score": None if score is None else round(score, 4),
            "outcome": self.cell.outcome or None,
            "failure": self.cell.failure or None,
            "obstacle": self.cell.obstacle,
            "dimensions": self.ratings[0].dimensions if self.ratings else {},
            "reasons": "\n\n".join(rating.reasons for rating in self.ratings if rating.reasons),
        }


def spots_in(
    table: Table,
    model: str | None = None,
    category: str | None = None,
    question_id: str | None = None,
) -> list[Spot]:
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
    spots = [(name, row) for row in rows for name in ([model] if model else table.models)]
    return sorted(spots, key=lambda spot: _reading_order(table.cell(*spot)))


def _reading_order(cell: ItemScore) -> tuple[float, bool]:
    if cell.score is None:
        return -1, False
    return cell.score, not cell.failure


def replies_at(table: Table, spots: Sequence[Spot]) -> list[Reply]:
    """One for each sample."""
    found = [(spot, table.cell(*spot)) for spot in spots]
    found = [(spot, each) for spot, cell in found for each in cell.each_sample]
    cells = [cell for _spot, cell in found]
    wanted = among([cell.answer for cell in cells if cell.answer])
    answers = {answer.pk: answer for answer in Answer.objects.filter(pk__in=wanted)}
    wanted = among([id for cell in cells for id in cell.ratings])
    ratings = {rating.pk: rating for rating in Rating.objects.filter(pk__in=wanted)}
    return [
        Reply(
            *spot,
            cell,
            answers.get(cell.answer or 0),
            [ratings[id] for id in cell.ratings if id in ratings],
        )
        for spot, cell in found
    ]
