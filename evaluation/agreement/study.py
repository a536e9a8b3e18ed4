"""Raters measured against one of them, for the page, the API and the command."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import cached_property
from typing import Any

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
from evaluation.agreement.correlation import Correlation, Point, correlate, model_means
from evaluation.agreement.ratings import (
    RatedAnswer,
    RatingIndex,
    RatingsByAnswer,
    raters_of,
    require_rater,
)

_WORST = 20
LEVELS = ["Rater", "Level", "Pearson", "Spearman", "Kendall", "Counted"]


def agreement(
    actor: Actor,
    project: Project,
    rater: str,
    against: str = HUMAN,
    without_reference: bool = False,
) -> dict[str, Any]:
    require(actor, project, Role.CURATOR)
    known = raters_of(project)
    for name in (against, rater):
        require_rater(name, known)
    return AgreementStudy(RatingIndex(project, [rater, against]), against).in_full(
        rater, without_reference
    )


def survey(actor: Actor, project: Project, against: str = HUMAN) -> dict[str, Any]:
    """Every judge, and the people among themselves."""
    require(actor, project, Role.CURATOR)
    require_rater(against, raters_of(project))
    return AgreementStudy(RatingIndex(project), against).survey()


class AgreementStudy:
    def __init__(self, ledger: RatingIndex, against: str) -> None:
        self._ledger = ledger
        self._project = ledger.project
        self._against = against
        self._standard = ledger.of(against)

    def survey(self) -> dict[str, Any]:
        judges = [n for n in raters_of(self._project) if n != self._against and not is_people(n)]
        rows = [self.in_brief(name, without) for name in judges for without in (False, True)]
        rows = [row for row in rows if row["answers"] or not row["without_reference"]]
        untried = [
            name for name in working_judges(self._project) if name not in (*judges, self._against)
        ]
        people = list(self._people())
        return {"against": self._against, "judges": rows, "untried": untried, "people": people}

    def in_brief(self, rater: str, without_reference: bool) -> dict[str, Any]:
        pairs = self._pairs(rater, without_reference)
        points = list(pairs.values())
        found = correlate(list(pairs.values()))
        sized = {s: self._lengths[s.answer] for s in pairs if s.answer in self._lengths}
        return {
            "rater": rater,
            "against": self._against,
            "without_reference": without_reference,
            **asdict(found),
            "length_bias": bias.toward_length([pairs[s] for s in sized], list(sized.values())),
            "self_bias": bias.toward_itself(points, self._names_of(rater)),
            "notes": list(self._notes(rater, found)),
        }

    def in_full(self, rater: str, without_reference: bool) -> dict[str, Any]:
        if rater == self._against:
            raise Refused(_("Choose two different raters."))
        pairs = self._pairs(rater, without_reference)
        means = model_means(pairs.values())
        return {
            **self.in_brief(rater, without_reference),
            "models": [
                {"model": model, "rater": round(one, 4), "against": round(other, 4)}
                for model, (one, other) in means.items()
            ],
            "worst": self._worst(rater, without_reference, pairs),
        }

    def points(self, rater: str, without_reference: bool) -> list[Point]:
        return list(self._pairs(rater, without_reference).values())

    def _pairs(self, rater: str, without_reference: bool) -> dict[RatedAnswer, Point]:
        standard = self._standard
        if self._against == HUMAN and rater in self._ledger.people:
            standard = self._ledger.mean_of({HUMAN, *self._ledger.people} - {rater})
        learnt = self._learnt.get(rater, set()) | self._learnt.get(self._against, set())
        pairs = _shared(self._ledger.of(rater, without_reference), standard)
        return {subject: point for subject, point in pairs if subject.query not in learnt}

    @cached_property
    def _learnt(self) -> dict[str, set[int]]:
        """The queries that each fitted judge has seen."""
        fitted = self._project.fitted_judges.values_list("name", "report")
        return {name: set(report["queries"]) for name, report in fitted}

    @cached_property
    def _lengths(self) -> dict[int | str, int]:
        ids = [subject.answer for subject in self._standard if isinstance(subject.answer, int)]
        answers = Answer.objects.filter(pk__in=among(ids)).exclude(text="").order_by()
        return dict(answers.values_list("pk", Length("text")))

    def _names_of(self, rater: str) -> set[str]:
        models = list(LanguageModel.objects.all())
        own = next((model for model in models if model.name == rater), None)
        twins = {model.name for model in models if own and model.is_same_as(own)}
        return {rater, *twins, *([own.local or own.remote_name] if own else [])}

    def _people(self) -> Iterator[dict[str, Any]]:
        """Each against the mean of the others."""
        everybody = {HUMAN, *self._ledger.people}
        for name in self._ledger.people:
            pairs = _shared(self._ledger.of(name), self._ledger.mean_of(everybody - {name}))
            found = correlate([point for _subject, point in pairs])
            unaided = any(mark.basis == Basis.WITHHELD for mark in self._ledger.of(name).values())
            notes = list(self._notes(name, found))
            yield {"rater": name, "without_reference": unaided, **asdict(found), "notes": notes}

    def _notes(self, rater: str, found: Correlation) -> Iterator[str]:
        if not found.answers:
            yield _("These two raters have scored no answer in common.")
            return
        if found.text.pearson is None:
            yield _("No text level: it needs a question whose answers both raters tell apart.")
        if found.system.pearson is None:
            yield _("No system level: it needs two models that both raters tell apart.")
        elif found.system.n == 2:
            yield _("With two models, a correlation can only be 1 or −1.")
        if {rater, self._against} & self._learnt.keys():
            yield _("The questions that the judge was fitted on are left out.")

    def _worst(
        self, rater: str, without: bool, pairs: dict[RatedAnswer, Point]
    ) -> list[dict[str, Any]]:
        marks = self._ledger.of(rater, without)
        worst = sorted(pairs, key=lambda s: -abs(pairs[s].one - pairs[s].other))[:_WORST]
        worst = [
            subject for subject in worst if round(pairs[subject].one - pairs[subject].other, 9)
        ]
        ratings = Rating.objects.select_related("revision").in_bulk(
            [marks[s].rating for s in worst]
        )
        answers = Answer.objects.in_bulk([s.answer for s in worst if isinstance(s.answer, int)])
        return [
            {
                "query": subject.query,
                "model": subject.model,
                "question": (rating := ratings[marks[subject].rating]).revision.question,
                "reference": rating.revision.reference,
                "answer": answers[subject.answer].text if subject.answer in answers else None,
                "rater": round(pairs[subject].one, 4),
                "against": round(pairs[subject].other, 4),
                "reasons": rating.reasons,
            }
            for subject in worst
        ]


def _shared(one: RatingsByAnswer, other: RatingsByAnswer) -> Iterator[tuple[RatedAnswer, Point]]:
    for subject, mark in one.items():
        if subject in other:
            yield (
                subject,
                Point(
                    (subject.query, subject.wording),
                    subject.model,
                    mark.score,
                    other[subject].score,
                ),
            )


def level_rows(rater: str, found: Mapping[str, Any]) -> Iterator[list[str]]:
    for name, unit in (("text", "questions"), ("system", "models")):
        level = found[name]
        figures = (level[key] for key in ("pearson", "spearman", "kendall"))
        shown = ("–" if figure is None else f"{figure:.4f}" for figure in figures)
        yield [rater, name, *shown, f"{level['n']} {unit}"]
