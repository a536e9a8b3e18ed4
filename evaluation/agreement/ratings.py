"""A project's ratings, indexed by the answer that they rate."""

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
from curation.models import Basis, Rating, RecordedVerdict, Revision
from curation.models.answers import RECORDED
from evaluation.runs.prior_results import ratings_by

WITHOUT_REFERENCE = (Basis.WITHHELD, Basis.UNAIDED)


class RatedAnswer(NamedTuple):
    """What was rated."""

    query: int
    model: str
    # The answer's id. Where only ratings were recorded, the hash of the question.
    answer: int | str
    # Of the question and reference. Ratings made against different references do not compare.
    content_key: str


class LatestRating(NamedTuple):
    # Out of 10.
    score: float
    # For the mean of people, the newest of their ratings.
    rating: int
    revision: int
    basis: str


RatingsByAnswer = dict[RatedAnswer, LatestRating]


def comparable(project: Project) -> QuerySet[Rating]:
    """Without the ratings of disagreement with a panel, which say nothing of one answer."""
    ratings = Rating.objects.filter(query__project=project).exclude(basis=Basis.DISAGREEMENT)
    return ratings.order_by()


def raters_of(project: Project) -> list[str]:
    """`HUMAN`, which stands for the mean of all people, comes first."""
    names = set(comparable(project).values_list("rater", flat=True).distinct())
    verdicts = RecordedVerdict.objects.filter(query__project=project).order_by()
    names.update(verdicts.values_list("rater", flat=True).distinct())
    people = [HUMAN] if any(map(is_people, names)) else []
    return [*people, *sorted(names - {HUMAN})]


def require_rater(name: str, known: Collection[str]) -> None:
    if name not in known:
        message = _("“%(name)s” has rated nothing here. These have: %(known)s.")
        raise NotFound(message % {"name": name, "known": ", ".join(known) or _("None")})


class RatingIndex:
    """Each rater's newest score for each answer."""

    def __init__(self, project: Project, raters: Collection[str] | None = None) -> None:
        self.project = project
        # By the rater, and by whether the reference was withheld.
        self._ratings: defaultdict[tuple[str, bool], RatingsByAnswer] = defaultdict(dict)
        chosen = Q()
        for rater in raters or ():
            chosen |= ratings_by(rater)
        recorded = project.answers.filter(settings=RECORDED).order_by()
        answers = sorted(recorded.values_list("pk", "query", "model", "prompt_hash"))
        # A rating that was recorded before its answer goes with the first answer that came.
        first_answer = {(query, model, key): pk for pk, query, model, key in reversed(answers)}
        content_keys = _content_keys(project)
        fields = "pk", "query", "model", "answer", "key", "rater", "revision", "basis"
        rows = comparable(project).filter(chosen).values_list(*fields, "score", "max_score")
        for pk, query, model, answer, key, rater, revision, basis, score, max_score in sorted(rows):
            answer_or_key = answer or first_answer.get((query, model, key), key)
            rated = RatedAnswer(query, model, answer_or_key, content_keys[revision])
            withheld = basis == Basis.WITHHELD and not is_people(rater)
            latest = LatestRating(HIGHEST * score / max_score, pk, revision, basis)
            self._ratings[rater, withheld][rated] = latest

    @property
    def people(self) -> list[str]:
        return sorted(rater for rater, _withheld in self._ratings if rater.startswith(PERSON))

    def of(self, rater: str, without_reference: bool = False) -> RatingsByAnswer:
        if rater == HUMAN:
            return self.mean_of([HUMAN, *self.people])
        usual = self._ratings.get((rater, False), {})
        if not without_reference:
            return usual
        unaided = {
            key: rating for key, rating in usual.items() if rating.basis in WITHOUT_REFERENCE
        }
        return unaided | self._ratings.get((rater, True), {})

    def mean_of(self, raters: Collection[str]) -> RatingsByAnswer:
        gathered = defaultdict(list)
        for rater in raters:
            for rated, rating in self._ratings.get((rater, False), {}).items():
                gathered[rated].append(rating)
        means = {}
        for rated, ratings in gathered.items():
            newest = max(ratings, key=lambda each: each.rating)
            means[rated] = newest._replace(score=fmean(each.score for each in ratings))
        return means


def content_key_of(content: ItemContent) -> str:
    """A hash of the question and the reference, whatever their spacing."""
    return content.key(content.posed.split(), content.reference.split(), newer=WORDING_FIELDS)


def _content_keys(project: Project) -> dict[int, str]:
    """By revision. One that had no reference yet takes the next that was written."""
    rated = Revision.objects.filter(query__in=comparable(project).values("query"))
    found = {}
    next_reference = dict[tuple[int, str], str]()
    for pk, query, content in rated.reverse().contents():
        asked = (query, content.question_key)
        next_reference[asked] = content.reference or next_reference.get(asked, "")
        found[pk] = content_key_of(replace(content, reference=next_reference[asked]))
    return found
