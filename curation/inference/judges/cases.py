"""What a judge is given (a `Case`), and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from benchwright.database.bulk import among
from benchwright.items.content import REFERENCE_FIELDS, empty_values
from curation.models import Answer, Basis, Query, Rating

# A rating, which may be unsaved, or why there is none.
RatingOrObstacle = Rating | str


class RatingKey(NamedTuple):
    """What identifies one of a rater's ratings."""

    query_id: int
    key: str


@dataclass(frozen=True)
class Case:
    """One answer to be rated."""

    query: Query
    answer: Answer
    # The rest of the panel's answers, if there is a panel.
    others: list[Answer] | None = None
    # Whether the reference is hidden from the judge.
    withheld: bool = False

    @property
    def has_criteria(self) -> bool:
        return bool(self.query.current.criteria)

    @property
    def basis(self) -> Basis:
        if self.withheld:
            return Basis.WITHHELD
        return Basis.REFERENCE if self.query.current.reference else Basis.UNAIDED

    def without_reference(self) -> "Case":
        if not self.query.current.has_answer:
            return self
        hidden = self.query.current.with_values(**empty_values(REFERENCE_FIELDS))
        return replace(self, query=self.query.as_of(hidden), withheld=True)

    def rating(self, **fields: object) -> Rating:
        query = self.query
        answer = self.answer
        return Rating(
            query=query, revision=query.current, answer=answer, model=answer.model, **fields
        )


def stored_ratings(rater: str, cases: Sequence[Case]) -> dict[RatingKey, Rating]:
    ratings = Rating.objects.filter(query__in=among([case.query.pk for case in cases]), rater=rater)
    return {RatingKey(rating.query_id, rating.key): rating for rating in ratings.order_by()}


def save_new_ratings(results: Sequence[RatingOrObstacle | None]) -> None:
    ratings = [each for each in results if isinstance(each, Rating)]
    # Several cases can share one rating.
    unsaved = {id(rating): rating for rating in ratings if rating.pk is None}
    Rating.objects.bulk_create(unsaved.values())
