"""What a judge is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from benchwright.database.bulk import among
from benchwright.items.content import REFERENCE_FIELDS, empty_values
from curation.models import Answer, Basis, Query, Rating

# A rating, which may be unsaved, or why there is none.
RatingOrObstacle = Rating | str


@dataclass(frozen=True)
class Case:
    query: Query
    answer: Answer
    # The rest of the panel's answers, if there is a panel.
    others: list[Answer] | None = None
    withheld: bool = False

    @property
    def basis(self) -> Basis:
        if self.withheld:
            return Basis.WITHHELD
        return Basis.REFERENCE if self.query.current.reference else Basis.UNAIDED

    def without_reference(self) -> "Case":
        if not self.query.current.reference:
            return self
        hidden = self.query.current.with_values(**empty_values(REFERENCE_FIELDS))
        return replace(self, query=self.query.as_of(hidden), withheld=True)

    def rating(self, **fields: object) -> Rating:
        query = self.query
        answer = self.answer
        return Rating(
            query=query, revision=query.current, answer=answer, model=answer.model, **fields
        )


def stored_ratings(rater: str, cases: Sequence[Case]) -> dict[tuple[int, str], Rating]:
    """By query and key."""
    ratings = Rating.objects.filter(query__in=among([case.query.pk for case in cases]), rater=rater)
    return {(rating.query_id, rating.key): rating for rating in ratings.order_by()}


def save_new_ratings(judgements: Sequence[RatingOrObstacle | None]) -> None:
    ratings = [each for each in judgements if isinstance(each, Rating)]
    Rating.objects.bulk_create({id(each): each for each in ratings if each.pk is None}.values())
