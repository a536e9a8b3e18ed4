"""What was answered and rated before, as far as it holds for a release's items."""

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

# A model's name and an item's primary key.
Place = tuple[str, int]
# Ratings that no judge here has made.
GIVEN = Q(basis=Basis.RECORDED) | Q(rater__startswith=PERSON)


class ItemScore(NamedTuple):
    """One model on one item."""

    # Out of 10.
    score: float | None
    answer: int | None
    # Several where the score is the mean of people.
    ratings: tuple[int, ...] = ()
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
        scores = [c.score for c in self.each_sample if c.score is not None and not c.failure]
        return fmean(scores) if scores else None


class Recorded(NamedTuple):
    answer: int
    status: str


def ratings_by(rater: str) -> Q:
    return Q(rater=rater) | Q(rater__startswith=PERSON) if rater == HUMAN else Q(rater=rater)


def means_the_same(one: str, other: str) -> bool:
    return one == other or is_formatting(one, other)


class PriorResults:
    """An open item's question is also any text of its query that differs in formatting alone.

    For what was recorded, so is a query that was merged into it, until the item is reworded.
    """

    def __init__(self, project: Project, items: Sequence[ReleaseItem]) -> None:
        self._project = project
        # By item, the released text first.
        self.own = {row.pk: [row.item.posed] for row in items}
        # For the hash of a text, the items that it stands for, and the query that had it.
        self._asked: defaultdict[str, dict[tuple[int, int], bool]] = defaultdict(dict)
        # For a revision, the item that a rating of it counts for, and whether it is the item's own.
        self._rated: dict[int, tuple[int, bool]] = {}
        rows = {row.query_id: row for row in items}
        merged = Query.objects.filter(duplicate_of__in=among(list(rows)))
        owners = dict(merged.values_list("pk", "duplicate_of")) | {id: id for id in rows}
        self._queries = list(owners)
        revisions = Revision.objects.filter(query__in=among(self._queries)).order_by()
        found = sorted(revisions.contents(), key=itemgetter(0))
        first = {query: content for _pk, query, content in reversed(found)}
        for pk, query, content in found:
            row = rows[owners[query]]
            own = owners[query] == query
            if _asks_the_same(content if own else first[row.query_id], row.item):
                self._asked[content.question_key][row.pk, query] = own
                if own and content.posed not in self.own[row.pk]:
                    self.own[row.pk].append(content.posed)
                if _expects_the_same(content, row.item) or not content.reference:
                    self._rated[pk] = row.pk, own

    def recorded(self, models: Collection[str] | None = None) -> dict[Place, Recorded]:
        """The newest answer to the item's own query, or else the nearest thing to it."""
        answers = self._project.answers.filter(
            settings=RECORDED, prompt_hash__in=among(list(self._asked))
        )
        answers = answers if models is None else answers.filter(model__in=models)
        best: dict[Place, tuple[bool, bool, int, str]] = {}
        rows = answers.order_by().values_list("pk", "model", "prompt_hash", "query", "status")
        for pk, model, prompt, asker, status in rows:
            for (item, query), own in self._asked[prompt].items():
                claim = own, asker == query, pk, status
                best[model, item] = max(best.get((model, item), claim), claim)
        return {place: Recorded(*claim[2:]) for place, claim in best.items()}

    def given(
        self, rater: str, recorded: dict[Place, Recorded], models: Collection[str] | None = None
    ) -> dict[Place, ItemScore]:
        """What the rater was recorded as giving, or gave in the workbench, to the newest answer."""
        ratings = Rating.objects.filter(GIVEN, ratings_by(rater), query__in=among(self._queries))
        ratings = ratings if models is None else ratings.filter(model__in=models)
        fields = "pk", "revision", "model", "answer", "rater", "basis", "score", "max_score"
        best: dict[Place, tuple[tuple[bool, int], dict[str, tuple[int, float]]]] = {}
        rows = sorted(ratings.order_by().values_list(*fields))
        for pk, revision, model, answer, name, basis, score, most in rows:
            if revision not in self._rated:
                continue
            item, own = self._rated[revision]
            if basis == Basis.RECORDED and (standing := recorded.get((model, item))):
                # An empty reply is a failure, whatever a rater gave it.
                if answer not in (None, standing.answer) or standing.status != Status.OK:
                    continue
                answer = standing.answer
            claim = (own, answer or 0)
            held = best.get((model, item))
            if held is None or claim > held[0]:
                held = best[model, item] = claim, {}
            if claim == held[0]:
                held[1][name] = pk, HIGHEST * score / most
        cells = {}
        for place, ((_own, answer), scores) in best.items():
            ids, values = zip(*scores.values(), strict=True)
            cells[place] = ItemScore(fmean(values), answer or None, ids)
        return cells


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
