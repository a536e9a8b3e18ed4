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


class Rated:
    """Each with the question and reference that the rater had. Empty answers are left out."""

    def __init__(self, project: Project, rater: str, sample: int | None = None) -> None:
        marks = RatingIndex(project, [rater]).of(rater)
        ids = among([subject.answer for subject in marks if isinstance(subject.answer, int)])
        whole = set(
            Answer.objects.filter(pk__in=ids)
            .exclude(status=Status.EMPTY)
            .values_list("pk", flat=True)
        )
        marks = {subject: mark for subject, mark in marks.items() if subject.answer in whole}
        self.queries = set(sorted({subject.query for subject in marks}, key=digest)[:sample])
        self.marks = {s: marks[s] for s in sorted(marks) if s.query in self.queries}

    def __len__(self) -> int:
        return len(self.marks)

    def chunks(self) -> Iterator[list[tuple[Case, LatestRating]]]:
        return map(self._load, chunked(self.marks, 400))

    def _load(self, subjects: list[RatedAnswer]) -> list[tuple[Case, LatestRating]]:
        answers = Answer.objects.in_bulk([subject.answer for subject in subjects])
        marks = [self.marks[subject] for subject in subjects]
        revisions = Revision.objects.select_related("query").in_bulk([m.revision for m in marks])
        return [
            (Case(then.query.as_of(then), answers[subject.answer]), mark)
            for subject, mark in zip(subjects, marks, strict=True)
            if (then := revisions.get(mark.revision))
        ]


def is_held_out(case: Case) -> bool:
    """By the question's text, so that its copies go with it, and new ratings move none across."""
    return int(digest("held out", case.query.current.question), 16) / 16**32 < _HELD_OUT
