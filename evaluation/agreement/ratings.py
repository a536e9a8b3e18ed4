"""A project's ratings, lined up by the answer that they are of."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from benchwright.errors import NotFound
from benchwright.items.content import WORDING_FIELDS, ItemContent
from benchwright.judging.raters import HUMAN, PERSON, is_people
from benchwright.judging.verdicts import HIGHEST
from benchwright.models import Project
from curation.models import Basis, Rating, Revision
from curation.models.answers import RECORDED
from evaluation.runs.prior_results import ratings_by

WITHOUT_REFERENCE = (Basis.WITHHELD, Basis.UNAIDED)


class RatedAnswer(NamedTuple):
    """What was rated."""

    query: int
    model: str
    # The answer's id. Where only ratings were recorded, the hash of the question.
    answer: int | str
    # Ratings against another reference are of something else.
    wording: str


class LatestRating(NamedTuple):
    # Out of 10.
    score: float
    # For the mean of people, the newest of their ratings.
    rating: int
    revision: int
    basis: str


RatingsByAnswer = dict[RatedAnswer, LatestRating]


def comparable(project: Project) -> QuerySet[Rating]:
    """A score for disagreeing with a panel says nothing of one answer."""
    ratings = Rating.objects.filter(query__project=project).exclude(basis=Basis.DISAGREEMENT)
    return ratings.order_by()


def raters_of(project: Project) -> list[str]:
    names = set(comparable(project).values_list("rater", flat=True).distinct())
    return sorted(
        names | {HUMAN for name in names if is_people(name)}, key=lambda n: (n != HUMAN, n)
    )


def require_rater(name: str, known: Collection[str]) -> None:
    if name not in known:
        message = _("“%(name)s” has rated nothing here. These have: %(known)s.")
        raise NotFound(message % {"name": name, "known": ", ".join(known) or _("None")})


class RatingIndex:
    """Each rater's newest score for each answer."""

    def __init__(self, project: Project, raters: Collection[str] | None = None) -> None:
        self.project = project
        # By the rater, and by whether the reference was withheld.
        self._marks: defaultdict[tuple[str, bool], RatingsByAnswer] = defaultdict(dict)
        chosen = Q()
        for rater in raters or ():
            chosen |= ratings_by(rater)
        recorded = project.answers.filter(settings=RECORDED).order_by()
        answers = sorted(recorded.values_list("pk", "query", "model", "prompt_hash"))
        # For a rating that came before its answer did.
        first = {row[1:]: row[0] for row in reversed(answers)}
        wordings = _wordings(project)
        fields = "pk", "query", "model", "answer", "key", "rater", "revision", "basis"
        for row in sorted(
            comparable(project).filter(chosen).values_list(*fields, "score", "max_score")
        ):
            pk, query, model, answer, key, rater, revision, basis, score, most = row
            subject = RatedAnswer(
                query, model, answer or first.get((query, model, key), key), wordings[revision]
            )
            withheld = basis == Basis.WITHHELD and not is_people(rater)
            self._marks[rater, withheld][subject] = LatestRating(
                HIGHEST * score / most, pk, revision, basis
            )

    @property
    def people(self) -> list[str]:
        return sorted(rater for rater, _withheld in self._marks if rater.startswith(PERSON))

    def of(self, rater: str, without_reference: bool = False) -> RatingsByAnswer:
        if rater == HUMAN:
            return self.mean_of([HUMAN, *self.people])
        usual = self._marks.get((rater, False), {})
        if not without_reference:
            return usual
        unaided = {key: mark for key, mark in usual.items() if mark.basis in WITHOUT_REFERENCE}
        return unaided | self._marks.get((rater, True), {})

    def mean_of(self, raters: Collection[str]) -> RatingsByAnswer:
        gathered = defaultdict(list)
        for rater in raters:
            for subject, mark in self._marks.get((rater, False), {}).items():
                gathered[subject].append(mark)
        return {
            subject: max(own, key=lambda m: m.rating)._replace(score=fmean(m.score for m in own))
            for subject, own in gathered.items()
        }


def wording_of(content: ItemContent) -> str:
    return content.key(content.posed.split(), content.reference.split(), newer=WORDING_FIELDS)


def _wordings(project: Project) -> dict[int, str]:
    """By revision. What was rated before there was a reference goes with the first that came."""
    rated = Revision.objects.filter(query__in=comparable(project).values("query"))
    found = {}
    later = dict[tuple[int, str], str]()
    for pk, query, content in rated.reverse().contents():
        asked = (query, content.question_key)
        later[asked] = content.reference or later.get(asked, "")
        found[pk] = wording_of(replace(content, reference=later[asked]))
    return found
