"""Rating the answers that a machine can check, and passing the others to the judge."""

from collections.abc import Sequence

from django.db.models import QuerySet

from benchwright.items.content import ANSWER_FIELDS
from benchwright.items.kinds import CODE_KINDS, ITEM_KINDS, is_checkable
from benchwright.items.kinds.base import Attempt, CheckResult, Outcome
from benchwright.judging.raters import CHECKER
from benchwright.judging.verdicts import HIGHEST
from benchwright.llm.replies import Status, reply_from_text
from benchwright.notices import Notice, labelled, paragraphs, quoted
from curation.inference.judges.cases import Case, RatingKey, RatingOrObstacle, stored_ratings
from curation.inference.judges.local import LocalJudge
from curation.inference.judges.model import ModelJudge
from curation.models import Basis, Revision

# How the obstacle of a reply that could not be read begins.
UNREADABLE = Notice("it cannot be read")
# Progress is shown, and work is saved, after this many queries that run code.
SLOW_CHUNK = 8


def needs_judge(case: Case) -> bool:
    return not is_checkable(case.query.current)


def rate_all(judge: LocalJudge | ModelJudge, cases: Sequence[Case]) -> list[RatingOrObstacle]:
    judged = iter(judge.rate(list(filter(needs_judge, cases))))
    checked = iter(_check([case for case in cases if not needs_judge(case)]))
    return [next(judged if needs_judge(case) else checked) for case in cases]


def runs_code(revisions: QuerySet[Revision]) -> bool:
    return revisions.filter(kind__in=CODE_KINDS).exists()


def require_runtimes(revisions: QuerySet[Revision]) -> None:
    """Refuse before any model is paid, if their answers could not be checked."""
    for content in revisions.filter(kind__in=CODE_KINDS):
        if is_checkable(content):
            ITEM_KINDS[content.kind].require(content.payload)


def _check(cases: Sequence[Case]) -> list[RatingOrObstacle]:
    if not cases:
        return []
    found: dict[RatingKey, RatingOrObstacle] = dict(stored_ratings(CHECKER, cases))
    keys = [RatingKey(case.query.pk, _key(case)) for case in cases]
    for name, kind in ITEM_KINDS.items():
        due = {
            key: case
            for key, case in zip(keys, cases, strict=True)
            if key not in found and case.query.current.kind == name
        }
        if not due:
            continue
        results = kind.check([_attempt(case) for case in due.values()])
        for (key, case), checked in zip(due.items(), results, strict=True):
            found[key] = _to_rating(case, key.key, checked)
    return [found[key] for key in keys]


def _attempt(case: Case) -> Attempt:
    # A recorded reply may still have its reasoning, with tentative answers in it.
    text = reply_from_text(case.answer.text, cut_at=None).text
    return Attempt(case.query.current, text, bool(text) and case.answer.status == Status.OK)


def _key(case: Case) -> str:
    content = case.query.current.content
    version = ITEM_KINDS[content.kind].version
    checked = (content.kind, version, content.reference, content.payload, case.answer.pk)
    return content.key(*checked, newer=ANSWER_FIELDS)


def _to_rating(case: Case, key: str, checked: CheckResult) -> RatingOrObstacle:
    if checked.outcome == Outcome.UNREADABLE:
        return labelled(UNREADABLE, checked.reason)
    if checked.outcome == Outcome.UNCHECKED:
        return checked.reason
    return case.rating(
        rater=CHECKER,
        key=key,
        basis=Basis.CHECKED,
        outcome=checked.outcome,
        score=HIGHEST if checked.outcome == Outcome.RIGHT else 0,
        max_score=HIGHEST,
        reasons=paragraphs([checked.reason, quoted(checked.output.rstrip())]),
    )
