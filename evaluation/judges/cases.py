"""The answers that a rater has scored, as a judge is shown them."""

from collections.abc import Iterator

from benchwright.chunks import chunked
from benchwright.database.bulk import among
from benchwright.llm.replies import Status
from benchwright.models import Project
from benchwright.text import digest
from curation.inference.judges.cases import Case
from curation.models import Answer, Revision
from evaluation.agreement.ratings import LatestRating, RatedAnswer, RatingIndex

_HELD_OUT = 0.25


class RatedCases:
    """Each with the question and reference that the rater saw. Empty answers are left out."""

    def __init__(self, project: Project, rater: str, sample: int | None = None) -> None:
        ratings = RatingIndex(project, [rater]).of(rater)
        ids = among([rated.answer for rated in ratings if isinstance(rated.answer, int)])
        not_empty = set(
            Answer.objects.filter(pk__in=ids)
            .exclude(status=Status.EMPTY)
            .values_list("pk", flat=True)
        )
        ratings = {rated: rating for rated, rating in ratings.items() if rated.answer in not_empty}
        self.queries = set(sorted({rated.query for rated in ratings}, key=digest)[:sample])
        self.ratings = {
            rated: ratings[rated] for rated in sorted(ratings) if rated.query in self.queries
        }

    def __len__(self) -> int:
        return len(self.ratings)

    def chunks(self) -> Iterator[list[tuple[Case, LatestRating]]]:
        return map(self._load, chunked(self.ratings, 400))

    def _load(self, chunk: list[RatedAnswer]) -> list[tuple[Case, LatestRating]]:
        answers = Answer.objects.in_bulk([rated.answer for rated in chunk])
        revision_ids = [self.ratings[rated].revision for rated in chunk]
        revisions = Revision.objects.select_related("query").in_bulk(revision_ids)
        cases = []
        for rated in chunk:
            rating = self.ratings[rated]
            if revision := revisions.get(rating.revision):
                cases.append((Case(revision.query.as_of(revision), answers[rated.answer]), rating))
        return cases


def is_held_out(case: Case) -> bool:
    """By a hash of the question, so its copies go with it and new ratings change nothing."""
    return int(digest("held out", case.query.current.question), 16) / 16**32 < _HELD_OUT
