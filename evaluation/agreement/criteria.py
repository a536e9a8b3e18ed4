"""How far two raters agree on single criteria."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple, TypedDict

from benchwright.items.criteria import criterion_key
from benchwright.judging.raters import HUMAN, is_people
from benchwright.models import Project
from curation.models import Rating, RecordedVerdict, Revision
from curation.models.answers import RECORDED

_LISTED = 20


class VerdictAgreement(TypedDict):
    # The verdicts that both gave, and the share of those that are equal.
    n: int
    equal: float
    # The mean of the F1 for "met" and that for "not met".
    f1: float
    # Cohen's. None if both always said the same one thing.
    kappa: float | None


class CriterionAgreement(VerdictAgreement):
    text: str


class _Judged(NamedTuple):
    query: int
    model: str
    answer: int | None
    criterion: str


class VerdictIndex:
    """Each rater's newest verdict on each criterion of each answer."""

    def __init__(self, project: Project) -> None:
        self._verdicts: defaultdict[str, dict[_Judged, bool]] = defaultdict(dict)
        self._texts: dict[str, str] = {}
        revisions = Revision.objects.filter(query__project=project).exclude(criteria_origin="")
        keys = {}
        for revision, criteria in revisions.values_list("pk", "criteria"):
            keys[revision] = [criterion_key(each["text"]) for each in criteria]
            self._texts.update(
                zip(keys[revision], (each["text"] for each in criteria), strict=True)
            )
        if not keys:
            return
        # A verdict that was recorded before its answer goes with the first answer that came.
        answers = project.answers.filter(settings=RECORDED).reverse()
        first = {
            (query, model): pk for pk, query, model in answers.values_list("pk", "query", "model")
        }
        fields = "rater", "query", "model", "answer"
        ratings = Rating.objects.filter(revision__in=revisions).exclude(verdicts=[])
        rows: list[tuple[Any, ...]] = [
            (*rated, criterion, verdict["met"])
            for *rated, revision, verdicts in ratings.values_list(*fields, "revision", "verdicts")
            for criterion, verdict in zip(keys[revision], verdicts, strict=False)
        ]
        recorded = RecordedVerdict.objects.filter(query__project=project)
        rows += recorded.values_list(*fields, "criterion", "met")
        for rater, query, model, answer, criterion, met in rows:
            judged = _Judged(query, model, answer or first.get((query, model)), criterion)
            self._verdicts[rater][judged] = met

    def overall(self, rater: str, against: str) -> VerdictAgreement | None:
        pairs = list(self._pairs(rater, against).values())
        return verdict_agreement(pairs) if pairs else None

    def by_criterion(self, rater: str, against: str) -> list[CriterionAgreement]:
        """Those with the most unequal verdicts."""
        pairs = defaultdict(list)
        for judged, pair in self._pairs(rater, against).items():
            pairs[self._texts.get(judged.criterion, "")].append(pair)
        rows: list[CriterionAgreement] = [
            {"text": text, **verdict_agreement(own)} for text, own in pairs.items() if text
        ]
        return sorted(rows, key=lambda row: row["n"] * (row["equal"] - 1))[:_LISTED]

    def _pairs(self, rater: str, against: str) -> dict[_Judged, tuple[bool, bool]]:
        other = self._of(against, without=rater)
        one = self._of(rater, without=against)
        return {judged: (met, other[judged]) for judged, met in one.items() if judged in other}

    def _of(self, rater: str, without: str) -> dict[_Judged, bool]:
        """For people together, the majority's. A tie is left out."""
        if rater != HUMAN:
            return self._verdicts.get(rater, {})
        votes = defaultdict(list)
        for name, verdicts in self._verdicts.items():
            if is_people(name) and name != without:
                for judged, met in verdicts.items():
                    votes[judged].append(met)
        return {judged: fmean(own) > 0.5 for judged, own in votes.items() if fmean(own) != 0.5}


def verdict_agreement(pairs: Sequence[tuple[bool, bool]]) -> VerdictAgreement:
    unequal = sum(one != other for one, other in pairs)
    equal = 1 - unequal / len(pairs)
    both = (pairs.count((said, said)) for said in (True, False))
    f1 = fmean(2 * count / (2 * count + unequal) for count in both if count or unequal)
    one, other = map(fmean, zip(*pairs, strict=True))
    by_chance = one * other + (1 - one) * (1 - other)
    kappa = round((equal - by_chance) / (1 - by_chance), 4) if by_chance < 1 else None
    return {"n": len(pairs), "equal": round(equal, 4), "f1": round(f1, 4), "kappa": kappa}
