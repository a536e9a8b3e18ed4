"""Recorded verdicts on single criteria, and the rating that a full set of them makes."""

from collections.abc import Iterable, Sequence

from benchwright.items.criteria import (
    TOP_SCORE,
    CriterionVerdict,
    criterion_key,
    possible_points,
    score_of,
)
from benchwright.notices import Notice
from benchwright.text import digest
from curation.models import Answer, Query, RecordedVerdict
from curation.readers import Invalid
from curation.record.parsing import RecordedRating, RecordRow


class Checklists:
    """An answer's verdicts may come in any order, and in several files."""

    def __init__(self, queries: Sequence[Query]) -> None:
        self.new: list[RecordedVerdict] = []
        self._is_complete: dict[str, bool] = {}
        stored = RecordedVerdict.objects.filter(query__in=queries).select_related("answer")
        self._newest = {
            (each.query_id, each.model, each.rater, each.criterion): each for each in stored
        }

    def add(self, row: RecordRow, query: Query, answer: Answer | None) -> RecordedRating | None:
        """Returns the rating, once each of the item's criteria has a verdict. Raises `Invalid`."""
        assert row.criterion
        criteria = query.current.criteria
        if not 1 <= row.criterion.number <= len(criteria):
            raise Invalid(
                Notice(
                    "there is no criterion %(number)s, as the item has %(count)s",
                    number=row.criterion.number,
                    count=len(criteria),
                )
            )
        slots = [(query.pk, row.model, row.rater, criterion_key(each["text"])) for each in criteria]
        slot = slots[row.criterion.number - 1]
        if self._said(slot, answer) != row.criterion.met:
            self._newest[slot] = RecordedVerdict(
                query=query,
                answer=answer,
                model=row.model,
                rater=row.rater,
                criterion=slot[-1],
                met=row.criterion.met,
            )
            self.new.append(self._newest[slot])
        said = [self._said(each, answer) for each in slots]
        self._is_complete[digest(query.pk, row.model, row.rater)] = None not in said
        if None in said or not possible_points(criteria):
            return None
        verdicts = [CriterionVerdict(met=bool(met), reason="") for met in said]
        return RecordedRating(row.rater, score_of(criteria, map(bool, said)), TOP_SCORE, verdicts)

    def still_incomplete(self, earlier: Iterable[str]) -> set[str]:
        """Hashes of the checklists that lack a verdict, with the `earlier` ones that still do."""
        return {key for key in {*earlier, *self._is_complete} if not self._is_complete.get(key)}

    def _said(self, slot: tuple[int, str, str, str], answer: Answer | None) -> bool | None:
        verdict = self._newest.get(slot)
        return verdict.met if verdict and verdict.answer in (None, answer) else None
