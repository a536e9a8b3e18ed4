"""Rating many answers in a job. The builtin scorer's work and the tests of code go in chunks."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from benchwright.errors import Refused
from benchwright.items.kinds import CODE_KINDS
from benchwright.jobs.chunks import ChunkWork, Feed, Piece
from benchwright.jobs.lease import Lease
from benchwright.jobs.spreading import spread
from benchwright.models.notices import notices_in, restored
from benchwright.notices import Notice
from curation.inference.judges.cases import Case, RatingOrObstacle, save_new_ratings
from curation.inference.judges.checker import needs_judge, rate_all, require_runtimes
from curation.inference.judges.choosing import find_judge
from curation.inference.judges.local import LocalJudge
from curation.inference.judges.model import ModelJudge
from curation.models import Answer, Rating, Revision
from curation.models.histories import prefetch_histories

T = TypeVar("T")
Judge = LocalJudge | ModelJudge


def rate_in_chunks(
    lease: Lease, judge: Judge | None, batches: Iterable[tuple[T, Sequence[Case]]]
) -> Iterator[tuple[T, list[RatingOrObstacle]]]:
    """Yield each batch with the ratings of its cases. The caller saves those that are new."""
    pieces = (Piece(_payload(judge, cases), (batch, cases)) for batch, cases in batches)
    for (batch, cases), result in spread(lease, RatingWork, pieces):
        if result is None:
            yield batch, rate_all(judge, cases) if judge else []
        else:
            yield batch, _unpacked(judge, cases, result)


def _is_slow(judge: Judge | None, case: Case) -> bool:
    """A model's verdicts are stored by now, and only need reading."""
    if needs_judge(case):
        return isinstance(judge, LocalJudge)
    return judge is not None and case.query.current.kind in CODE_KINDS


def _payload(judge: Judge | None, cases: Sequence[Case]) -> dict[str, Any] | None:
    slow = [case for case in cases if _is_slow(judge, case)]
    if not slow:
        return None
    packed = [
        {
            "revision": case.query.current.pk,
            "answer": case.answer.pk,
            "others": None if case.others is None else [each.pk for each in case.others],
            "withheld": case.withheld,
        }
        for case in slow
    ]
    local = (
        {"name": judge.name, "identity": judge.identity} if isinstance(judge, LocalJudge) else None
    )
    return {"judge": local, "cases": packed}


def _unpacked(
    judge: Judge | None, cases: Sequence[Case], result: dict[str, Any]
) -> list[RatingOrObstacle]:
    assert judge
    found = restored(result["ratings"], result["notices"])
    ratings = Rating.objects.in_bulk([each for each in found if isinstance(each, int)])
    slow = (ratings.get(each, each) for each in found)
    quick = iter(rate_all(judge, [case for case in cases if not _is_slow(judge, case)]))
    return [next(slow if _is_slow(judge, case) else quick) for case in cases]


class RatingWork(ChunkWork):
    """Its result has each case's stored rating by its id, or the obstacle."""

    kind = "rate"

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._judges: dict[str, LocalJudge] = {}

    def do(self, piece: Piece) -> None:
        judge = self._judge(piece.payload["judge"])
        cases = _load_cases(piece.payload["cases"])
        # A helper with no sandbox would leave them unscored, where the holder can run them.
        require_runtimes(Revision.objects.filter(pk__in=[case.query.current.pk for case in cases]))
        ratings = rate_all(judge, cases)
        if judge.lacks_model and not self.feed.is_holder:
            raise Refused(Notice("This worker cannot load the NLI model."))
        result: dict[str, Any] = {}
        with self.feed.finish(piece, result):
            save_new_ratings(ratings)
            found = [each if isinstance(each, str) else each.pk for each in ratings]
            result.update(ratings=found, notices=notices_in(ratings))

    def _judge(self, wanted: dict[str, str] | None) -> LocalJudge:
        if wanted is None:
            # All the cases are for a machine to check.
            return LocalJudge()
        name = wanted["name"]
        judge = self._judges.get(name) or find_judge(self.project, name)
        if not isinstance(judge, LocalJudge) or judge.identity != wanted["identity"]:
            raise Refused(Notice("This worker has other models for the builtin scorer."))
        return self._judges.setdefault(name, judge)


def _load_cases(packed: Sequence[dict[str, Any]]) -> list[Case]:
    revisions = Revision.objects.select_related("query").in_bulk(
        {each["revision"] for each in packed}
    )
    prefetch_histories(revisions.values())
    answer_ids = {pk for each in packed for pk in [each["answer"], *(each["others"] or [])]}
    answers = Answer.objects.in_bulk(answer_ids)
    cases = []
    for each in packed:
        revision = revisions[each["revision"]]
        others = each["others"] and [answers[pk] for pk in each["others"]]
        case = Case(revision.query.as_of(revision), answers[each["answer"]], others)
        cases.append(case.without_reference() if each["withheld"] else case)
    return cases
