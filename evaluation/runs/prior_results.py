"""Recorded answers and external ratings that are still valid for a release's items.

An external rating is one that no judge here made: it was recorded from a file, or a person gave it.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from operator import itemgetter
from statistics import fmean
from typing import NamedTuple

from django.db.models import Q

from benchwright.database.bulk import among
from benchwright.items.content import ANSWER_FIELDS, QUESTION_FIELDS, WORDING_FIELDS, ItemContent
from benchwright.judging.raters import HUMAN, PERSON
from benchwright.judging.verdicts import HIGHEST
from benchwright.llm.replies import Status
from benchwright.models import Project
from curation.models import Basis, Query, Rating, Revision
from curation.models.answers import RECORDED
from exports.diff.formatting import is_formatting
from exports.models import ReleaseItem

EXTERNAL_RATINGS = Q(basis=Basis.RECORDED) | Q(rater__startswith=PERSON)


class ModelItem(NamedTuple):
    model: str
    # The primary key of a `ReleaseItem`.
    item: int


class ItemScore(NamedTuple):
    """One model's score on one item. The order of the fields is part of a run's fingerprint."""

    # Out of 10.
    score: float | None
    answer: int | None
    # Several where the score is the mean of people.
    ratings: tuple[int, ...] = ()
    # Why it is unscored, or failed.
    obstacle: str = ""
    outcome: str = ""
    # A `Failure`, if the score is the lowest because the model gave no answer to judge.
    failure: str = ""
    # Where there are several, the score is the mean of those that have one.
    samples: tuple["ItemScore", ...] = ()

    @classmethod
    def of(cls, samples: Sequence["ItemScore"]) -> "ItemScore":
        if len(samples) == 1:
            return samples[0]
        scores = [each.score for each in samples if each.score is not None]
        first = next((each for each in samples if each.score is not None), samples[0])
        return first._replace(score=fmean(scores) if scores else None, samples=tuple(samples))

    @property
    def each_sample(self) -> tuple["ItemScore", ...]:
        return self.samples or (self,)

    @property
    def answered_score(self) -> float | None:
        """The score without the model's own failures."""
        scores = [
            sample.score
            for sample in self.each_sample
            if sample.score is not None and not sample.failure
        ]
        return fmean(scores) if scores else None


class RecordedAnswer(NamedTuple):
    answer: int
    status: str


class _AnswerCandidate(NamedTuple):
    """A recorded answer that could count for an item. The greatest one does."""

    # False if it answers the text of a duplicate that was merged into the item's query.
    is_to_own_text: bool
    # Whether it was recorded for the very query that has this text.
    is_to_same_query: bool
    answer: int
    status: str


class _RatedItem(NamedTuple):
    item: int
    # False for a revision of a duplicate that was merged into the item's query.
    is_own_query: bool


class _RatingTarget(NamedTuple):
    """What an external rating is of. Only the ratings of the greatest one count."""

    is_own_query: bool
    # 0 if the rating was recorded with no answer.
    answer: int


class _RaterScore(NamedTuple):
    rating: int
    # Out of 10.
    score: float


def ratings_by(rater: str) -> Q:
    return Q(rater=rater) | Q(rater__startswith=PERSON) if rater == HUMAN else Q(rater=rater)


def means_the_same(one: str, other: str) -> bool:
    return one == other or is_formatting(one, other)


class PriorResults:
    """Finds them for some items, under every text that asks the same as the item does.

    For an open item, that is any revision of its query that differs in formatting alone. It is
    also any duplicate that was merged into its query, until the item is reworded.
    """

    def __init__(self, project: Project, items: Sequence[ReleaseItem]) -> None:
        self._project = project
        # By item: the texts of its own query that ask the same, the released one first.
        self.question_texts = {row.pk: [row.item.posed] for row in items}
        # By item: the keys under which answers to those texts are stored.
        self.question_keys = {row.pk: {row.item.question_key} for row in items}
        # By a question's key, then by item and query: whether that query is the item's own.
        self._asked: defaultdict[str, dict[tuple[int, int], bool]] = defaultdict(dict)
        # By revision: the item that a rating of it counts for.
        self._rated: dict[int, _RatedItem] = {}
        rows = {row.query_id: row for row in items}
        merged = Query.objects.filter(duplicate_of__in=among(list(rows)))
        released_query = dict(merged.values_list("pk", "duplicate_of")) | {id: id for id in rows}
        self._queries = list(released_query)
        revisions = Revision.objects.filter(query__in=among(self._queries)).order_by()
        oldest_first = sorted(revisions.contents(), key=itemgetter(0))
        first_content = {query: content for _revision, query, content in reversed(oldest_first)}
        for revision, query, content in oldest_first:
            row = rows[released_query[query]]
            is_own = released_query[query] == query
            # A duplicate was a duplicate of the query's first text.
            compared = content if is_own else first_content[row.query_id]
            if not _asks_the_same(compared, row.item):
                continue
            self._asked[content.question_key][row.pk, query] = is_own
            if is_own and content.posed not in self.question_texts[row.pk]:
                self.question_texts[row.pk].append(content.posed)
                self.question_keys[row.pk].add(content.question_key)
            if _expects_the_same(content, row.item) or not content.has_answer:
                self._rated[revision] = _RatedItem(row.pk, is_own)

    def recorded_answers(
        self, models: Collection[str] | None = None
    ) -> dict[ModelItem, RecordedAnswer]:
        """The newest answer to the item's own query, or else the newest to a duplicate of it."""
        answers = self._project.answers.filter(
            settings=RECORDED, prompt_hash__in=among(list(self._asked))
        )
        if models is not None:
            answers = answers.filter(model__in=models)
        best: dict[ModelItem, _AnswerCandidate] = {}
        rows = answers.order_by().values_list("pk", "model", "prompt_hash", "query", "status")
        for answer, model, question_key, answered_query, status in rows:
            for (item, query), is_own in self._asked[question_key].items():
                key = ModelItem(model, item)
                candidate = _AnswerCandidate(is_own, answered_query == query, answer, status)
                if key not in best or candidate > best[key]:
                    best[key] = candidate
        return {key: RecordedAnswer(each.answer, each.status) for key, each in best.items()}

    def external_scores(
        self,
        rater: str,
        recorded: dict[ModelItem, RecordedAnswer],
        models: Collection[str] | None = None,
    ) -> dict[ModelItem, ItemScore]:
        """The rater's score for each model's newest rated answer. For people, it is their mean."""
        ratings = Rating.objects.filter(
            EXTERNAL_RATINGS, ratings_by(rater), query__in=among(self._queries)
        )
        if models is not None:
            ratings = ratings.filter(model__in=models)
        fields = "pk", "revision", "model", "answer", "rater", "basis", "score", "max_score"
        targets: dict[ModelItem, _RatingTarget] = {}
        by_rater: dict[ModelItem, dict[str, _RaterScore]] = {}
        # Oldest first, so that a rater's newer rating replaces their older one.
        rows = sorted(ratings.order_by().values_list(*fields))
        for rating, revision, model, answer, name, basis, score, max_score in rows:
            if revision not in self._rated:
                continue
            item, is_own_query = self._rated[revision]
            key = ModelItem(model, item)
            if basis == Basis.RECORDED and key in recorded:
                current = recorded[key]
                # An empty reply is a failure, whatever a rater gave it.
                if answer not in (None, current.answer) or current.status != Status.OK:
                    continue
                answer = current.answer
            target = _RatingTarget(is_own_query, answer or 0)
            if key not in targets or target > targets[key]:
                targets[key] = target
                by_rater[key] = {}
            if target == targets[key]:
                by_rater[key][name] = _RaterScore(rating, HIGHEST * score / max_score)
        return {
            key: ItemScore(
                score=fmean(each.score for each in scores.values()),
                answer=targets[key].answer or None,
                ratings=tuple(each.rating for each in scores.values()),
            )
            for key, scores in by_rater.items()
        }


def _asks_the_same(content: ItemContent, item: ItemContent) -> bool:
    if content.newer_values(QUESTION_FIELDS) != item.newer_values(QUESTION_FIELDS):
        return False
    return _same_text(content.posed, item.posed, item)


def _expects_the_same(content: ItemContent, item: ItemContent) -> bool:
    others = [name for name in WORDING_FIELDS if name in ANSWER_FIELDS and name != "reference"]
    if content.values(others) != item.values(others):
        return False
    return _same_text(content.reference, item.reference, item)


def _same_text(one: str, other: str, item: ItemContent) -> bool:
    # In options and in code, a space or a sign can be the whole point.
    return means_the_same(one, other) if item.needs_judge else one == other
