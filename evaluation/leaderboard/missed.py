"""The criteria by which each model loses the most points."""

from collections import Counter, defaultdict
from typing import TypedDict

from benchwright.chunks import chunked
from benchwright.items.criteria import is_missed, possible_points
from curation.models import Rating
from evaluation.leaderboard.tables import Table
from exports.models import ReleaseItem

_LISTED = 10


class MissedCriterion(TypedDict):
    text: str
    # Of its first miss. Negative for a fault.
    points: float
    # The verdicts that went against the model, and all of them. Items may share a criterion.
    missed: int
    judged: int
    # The number of the item with its first miss.
    number: int


def missed_criteria(table: Table) -> dict[str, list[MissedCriterion]]:
    """By model. They give answers away, so they are for curators."""
    rows = [row for row in table.items if row.item.criteria]
    return {model: _missed_by(table, model, rows) for model in table.models} if rows else {}


def _missed_by(table: Table, model: str, rows: list[ReleaseItem]) -> list[MissedCriterion]:
    rated = {rating: row for row in rows for rating in table.score_of(model, row).ratings}
    judged = Counter[str]()
    # As shares of their items' scores, since each item has its own scale of points.
    lost = defaultdict[str, float](float)
    found: dict[str, MissedCriterion] = {}
    for ids in chunked(rated):
        for rating, verdicts in Rating.objects.filter(pk__in=ids).values_list("pk", "verdicts"):
            row = rated[rating]
            for criterion, verdict in zip(row.item.criteria, verdicts, strict=False):
                text = criterion["text"]
                judged[text] += 1
                if is_missed(criterion, verdict["met"]):
                    first: MissedCriterion = {
                        **criterion,
                        "missed": 0,
                        "judged": 0,
                        "number": row.number,
                    }
                    found.setdefault(text, first)["missed"] += 1
                    lost[text] += abs(criterion["points"]) / possible_points(row.item.criteria)
    worst = sorted(found, key=lambda text: -lost[text])[:_LISTED]
    return [{**found[text], "judged": judged[text]} for text in worst]
