"""How far raters agree with one chosen rater, for the page, the API and the command."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from statistics import fmean
from typing import Any, TypedDict

from django.db.models.functions import Length
from django.utils.translation import gettext as _

from benchwright.access import Actor, require
from benchwright.database.bulk import among
from benchwright.errors import Refused
from benchwright.judging.raters import HUMAN, is_people
from benchwright.models import LanguageModel, Project, Role
from curation.inference.judges.choosing import working_judges
from curation.models import Answer, Basis, Rating
from evaluation.agreement import bias
from evaluation.agreement.bias import LengthBias, SelfBias
from evaluation.agreement.correlation import Correlation, Point, correlate, model_means
from evaluation.agreement.criteria import CriterionAgreement, VerdictAgreement, VerdictIndex
from evaluation.agreement.ratings import (
    RatedAnswer,
    RatingIndex,
    RatingsByAnswer,
    raters_of,
    require_rater,
)

_MAX_DISAGREEMENTS = 20


class PersonAgreement(Correlation):
    rater: str
    without_reference: bool
    # Its mean score less the other's, out of 10, on the answers that both scored.
    mean_difference: float | None
    # None if they have judged no criterion in common.
    criteria: VerdictAgreement | None
    notes: list[str]


class JudgeAgreement(PersonAgreement):
    against: str
    length_bias: LengthBias | None
    self_bias: SelfBias | None


class ModelMeans(TypedDict):
    model: str
    rater: float
    against: float


class Disagreement(TypedDict):
    query: int
    model: str
    question: str
    reference: str
    # None if only its rating was recorded.
    answer: str | None
    rater: float
    against: float
    reasons: str


class DetailedAgreement(JudgeAgreement):
    models: list[ModelMeans]
    worst: list[Disagreement]
    by_criterion: list[CriterionAgreement]


class Survey(TypedDict):
    against: str
    judges: list[JudgeAgreement]
    # The judges that have rated nothing yet.
    untried: list[str]
    people: list[PersonAgreement]


def agreement(
    actor: Actor,
    project: Project,
    rater: str,
    against: str = HUMAN,
    without_reference: bool = False,
) -> DetailedAgreement:
    require(actor, project, Role.CURATOR)
    known = raters_of(project)
    for name in (against, rater):
        require_rater(name, known)
    study = AgreementStudy(RatingIndex(project, [rater, against]), against)
    return study.in_detail(rater, without_reference)


def survey(actor: Actor, project: Project, against: str = HUMAN) -> Survey:
    """Every judge, and the people among themselves."""
    require(actor, project, Role.CURATOR)
    require_rater(against, raters_of(project))
    return AgreementStudy(RatingIndex(project), against).survey()


class AgreementStudy:
    def __init__(self, index: RatingIndex, against: str) -> None:
        self._index = index
        self._project = index.project
        self._against = against
        self._reference_ratings = index.of(against)

    def survey(self) -> Survey:
        raters = raters_of(self._project)
        judges = [name for name in raters if name != self._against and not is_people(name)]
        rows = []
        for name in judges:
            rows.append(self.summary(name, without_reference=False))
            unaided = self.summary(name, without_reference=True)
            if unaided["answers"]:
                rows.append(unaided)
        tried = {*judges, self._against}
        untried = [name for name in working_judges(self._project) if name not in tried]
        people = list(self._people())
        return {"against": self._against, "judges": rows, "untried": untried, "people": people}

    def summary(self, rater: str, without_reference: bool) -> JudgeAgreement:
        pairs = self._pairs(rater, without_reference)
        points = list(pairs.values())
        correlation = correlate(points)
        with_text = [rated for rated in pairs if rated.answer in self._lengths]
        lengths = [self._lengths[rated.answer] for rated in with_text]
        return {
            "rater": rater,
            "against": self._against,
            "without_reference": without_reference,
            **correlation,
            "mean_difference": _mean_difference(points),
            "criteria": None if without_reference else self._verdicts.overall(rater, self._against),
            "length_bias": bias.toward_length([pairs[rated] for rated in with_text], lengths),
            "self_bias": bias.toward_itself(points, self._names_of(rater)),
            "notes": list(self._notes(rater, correlation)),
        }

    def in_detail(self, rater: str, without_reference: bool) -> DetailedAgreement:
        if rater == self._against:
            raise Refused(_("Choose two different raters."))
        pairs = self._pairs(rater, without_reference)
        means = model_means(pairs.values())
        return {
            **self.summary(rater, without_reference),
            "models": [
                {"model": model, "rater": round(one, 4), "against": round(other, 4)}
                for model, (one, other) in means.items()
            ],
            "worst": self._worst(rater, without_reference, pairs),
            "by_criterion": self._verdicts.by_criterion(rater, self._against),
        }

    def points(self, rater: str, without_reference: bool) -> list[Point]:
        return list(self._pairs(rater, without_reference).values())

    def _pairs(self, rater: str, without_reference: bool) -> dict[RatedAnswer, Point]:
        """The answers that both have rated, except those to questions that either was fitted on."""
        reference_ratings = self._reference_ratings
        if self._against == HUMAN and rater in self._index.people:
            reference_ratings = self._mean_of_other_people(rater)
        fitted = self._fitted_queries
        left_out = fitted.get(rater, set()) | fitted.get(self._against, set())
        pairs = _shared(self._index.of(rater, without_reference), reference_ratings)
        return {rated: point for rated, point in pairs.items() if rated.query not in left_out}

    def _mean_of_other_people(self, person: str) -> RatingsByAnswer:
        return self._index.mean_of({HUMAN, *self._index.people} - {person})

    @cached_property
    def _verdicts(self) -> VerdictIndex:
        return VerdictIndex(self._project)

    @cached_property
    def _fitted_queries(self) -> dict[str, set[int]]:
        """The queries that each fitted judge has seen."""
        fitted = self._project.fitted_judges.values_list("name", "report")
        return {name: set(report["queries"]) for name, report in fitted}

    @cached_property
    def _lengths(self) -> dict[int | str, int]:
        ids = [rated.answer for rated in self._reference_ratings if isinstance(rated.answer, int)]
        answers = Answer.objects.filter(pk__in=among(ids)).exclude(text="").order_by()
        return dict(answers.values_list("pk", Length("text")))

    def _names_of(self, rater: str) -> set[str]:
        """The names under which the judge's own answers may be stored."""
        models = list(LanguageModel.objects.all())
        judge = next((model for model in models if model.name == rater), None)
        if judge is None:
            return {rater}
        aliases = [model.name for model in models if model.is_same_as(judge)]
        return {rater, judge.local or judge.remote_name, *aliases}

    def _people(self) -> Iterator[PersonAgreement]:
        """Each against the mean of the others."""
        for name in self._index.people:
            ratings = self._index.of(name)
            pairs = _shared(ratings, self._mean_of_other_people(name))
            correlation = correlate(list(pairs.values()))
            yield {
                "rater": name,
                "without_reference": any(each.basis == Basis.WITHHELD for each in ratings.values()),
                **correlation,
                "mean_difference": _mean_difference(pairs.values()),
                "criteria": self._verdicts.overall(name, HUMAN),
                "notes": list(self._notes(name, correlation)),
            }

    def _notes(self, rater: str, correlation: Correlation) -> Iterator[str]:
        if not correlation["answers"]:
            yield _("These two raters have scored no answer in common.")
            return
        if correlation["text"]["pearson"] is None:
            yield _("No text level: it needs a question whose answers both raters tell apart.")
        if correlation["system"]["pearson"] is None:
            yield _("No system level: it needs two models that both raters tell apart.")
        elif correlation["system"]["n"] == 2:
            yield _("With two models, a correlation can only be 1 or −1.")
        if {rater, self._against} & self._fitted_queries.keys():
            yield _("The questions that the judge was fitted on are left out.")

    def _worst(
        self, rater: str, without_reference: bool, pairs: dict[RatedAnswer, Point]
    ) -> list[Disagreement]:
        gaps = {rated: abs(point.one - point.other) for rated, point in pairs.items()}
        widest = sorted(gaps, key=lambda rated: -gaps[rated])[:_MAX_DISAGREEMENTS]
        worst = [rated for rated in widest if round(gaps[rated], 9)]
        latest = self._index.of(rater, without_reference)
        rating_ids = [latest[rated].rating for rated in worst]
        ratings = Rating.objects.select_related("revision").in_bulk(rating_ids)
        answer_ids = [rated.answer for rated in worst if isinstance(rated.answer, int)]
        answers = Answer.objects.in_bulk(answer_ids)
        rows = []
        for rated in worst:
            rating = ratings[latest[rated].rating]
            rows.append(
                Disagreement(
                    query=rated.query,
                    model=rated.model,
                    question=rating.revision.question,
                    reference=rating.revision.reference,
                    answer=answers[rated.answer].text if rated.answer in answers else None,
                    rater=round(pairs[rated].one, 4),
                    against=round(pairs[rated].other, 4),
                    reasons=rating.reasons,
                )
            )
        return rows


def _mean_difference(points: Collection[Point]) -> float | None:
    return round(fmean(point.one - point.other for point in points), 4) if points else None


def _shared(one: RatingsByAnswer, other: RatingsByAnswer) -> dict[RatedAnswer, Point]:
    return {
        rated: Point(
            question=(rated.query, rated.content_key),
            model=rated.model,
            one=rating.score,
            other=other[rated].score,
        )
        for rated, rating in one.items()
        if rated in other
    }


LEVEL_COLUMNS = ["Rater", "Level", "Pearson", "Spearman", "Kendall", "Counted"]


def level_rows(rater: str, found: Mapping[str, Any]) -> Iterator[list[str]]:
    """A correlation as rows for the terminal, under `LEVEL_COLUMNS`."""
    for name, unit in (("text", "questions"), ("system", "models")):
        level = found[name]
        figures = (level[key] for key in ("pearson", "spearman", "kendall"))
        shown = ("–" if figure is None else f"{figure:.4f}" for figure in figures)
        yield [rater, name, *shown, f"{level['n']} {unit}"]
