"""Which tables of scores a release has, and what is in one."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypedDict

import numpy as np
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils.translation import gettext as _

from benchwright.access import Actor, require, role_in
from benchwright.errors import NotFound
from benchwright.judging import builtin
from benchwright.judging.raters import HUMAN, is_people
from benchwright.judging.verdicts import LOWEST
from benchwright.llm.replies import Status
from benchwright.models import Project, Role
from benchwright.models.notices import restored
from benchwright.notices import Notice, worded
from benchwright.ui.templatetags.ui import translated_name
from curation.inference.judges.choosing import recorded_ratings
from curation.models import Query, Rating
from evaluation.leaderboard.statistics import Array, Layout
from evaluation.models import Board, Result, Run
from evaluation.runs.actions import require_split
from evaluation.runs.failures import Failure
from evaluation.runs.prior_results import EXTERNAL_RATINGS, ItemScore, PriorResults, ratings_by
from exports.formats.item import SPLITS, TEST
from exports.models import Release, ReleaseItem

# In place of a board's id: the table of ratings that were recorded, or given by people.
EXTERNAL_BOARD = 0
# With this share of the scores that it could have, a model counts as scored in full.
COVERAGE = 0.8
_NOT_RATED = ItemScore(None, None, obstacle=Notice("it was not rated"))


class TableFacts(TypedDict):
    version: str
    sha256: str
    split: str
    judge: str
    board: int
    prompt: str | None


@dataclass(frozen=True)
class TableKey:
    """Identifies a table. With no board, it is the table of one rater's external ratings."""

    release: Release
    split: str
    judge: str
    board: Board | None = None
    only_submissions: bool = False

    @property
    def facts(self) -> TableFacts:
        return {
            "version": self.release.version,
            "sha256": self.release.sha256,
            "split": self.split,
            "judge": self.judge,
            "board": self.board.pk if self.board else EXTERNAL_BOARD,
            "prompt": self.board.versions if self.board else None,
        }


def splits_for(actor: Actor, project: Project) -> tuple[str, ...]:
    return SPLITS if role_in(actor, project) == Role.CURATOR else (TEST,)


def table_keys_of(release: Release, splits: tuple[str, ...]) -> list[TableKey]:
    """Boards first, by the newest run that a curator started, and then by the newest run."""
    runs = Run.objects.filter(board__release=release, board__split__in=splits, hidden=False)
    evaluated = list(curators_runs(runs).values_list("board", flat=True))
    ids = dict.fromkeys([*evaluated, *runs.values_list("board", flat=True)])
    boards = release.boards.in_bulk(ids)
    found = [
        TableKey(release, boards[id].split, boards[id].judge, boards[id], id not in evaluated)
        for id in ids
    ]
    submitted = set(release.project.submissions.values_list("model", flat=True))
    for split in splits:
        released = release.items.filter(split=split).values("query")
        queries = Query.objects.filter(Q(pk__in=released) | Q(duplicate_of__in=released))
        ratings = Rating.objects.filter(EXTERNAL_RATINGS, query__in=queries).order_by()
        models_by_rater = defaultdict(set)
        for rater, model in ratings.values_list("rater", "model").distinct():
            models_by_rater[HUMAN if is_people(rater) else rater].add(model)
        for rater, models in sorted(models_by_rater.items()):
            found.append(TableKey(release, split, rater, only_submissions=models <= submitted))
    return found


def labelled(keys: Sequence[TableKey]) -> list[tuple[TableKey, str]]:
    """Each table of a release with a label that no other has."""
    plain = [_plain_label(key) for key in keys]
    pairs = []
    for key, label in zip(keys, plain, strict=True):
        # They differ in the judge's settings, of which only a hash is stored.
        if key.board and plain.count(label) > 1:
            begun = {"number": key.board.pk, "date": key.board.created_at.date().isoformat()}
            label += " · " + _("table %(number)d, since %(date)s") % begun
        pairs.append((key, label))
    return pairs


def _plain_label(key: TableKey) -> str:
    versions = key.board.versions if key.board else _("Rated by people, or elsewhere")
    split = "" if key.split == TEST else worded(translated_name(key.split))
    return " · ".join(filter(None, [key.judge, versions, split]))


def curators_runs(runs: QuerySet[Run]) -> QuerySet[Run]:
    return runs.exclude(job__stage="submission")


def default_table_key(keys: Sequence[TableKey]) -> TableKey:
    """The table to show: `builtin`'s, or else the first in the order of `table_keys_of`.

    Any member can submit, so a table of submissions alone is chosen only if there is no other.
    """
    return min(keys, key=lambda key: (key.only_submissions, key.judge != builtin.NAME))


def find_table(
    actor: Actor,
    release: Release,
    judge: str | None = None,
    split: str | None = None,
    board: int | None = None,
) -> "Table":
    """What is not named is left to `default_table_key`."""
    split = split or TEST
    require(actor, release.project, Role.VIEWER if split == TEST else Role.CURATOR)
    require_split(release, split)
    keys = table_keys_of(release, (split,))
    matching = [
        key
        for key in keys
        if judge in (None, "", key.judge) and board in (None, key.facts["board"])
    ]
    if not matching:
        names = {
            "version": release.version,
            "known": ", ".join(sorted({key.judge for key in keys})),
        }
        if keys:
            raise NotFound(
                Notice("Version %(version)s has no such table; it has: %(known)s.", **names)
            )
        raise NotFound(
            Notice(
                "Nothing is scored on version %(version)s yet; evaluate it.",
                version=release.version,
            )
        )
    return Table(default_table_key(matching))


class Table:
    def __init__(self, key: TableKey, runs: list[Run] | None = None) -> None:
        """Give `runs` to show those, and not each model's newest on the board."""
        self.key = key
        self.release = key.release
        self.items = list(self.release.items.filter(split=key.split))
        if runs is None:
            runs = list(key.board.runs.filter(hidden=False)) if key.board else []
        self.runs = {run.model: run for run in reversed(runs)}
        # By model, then by item.
        self.item_scores = self._run_scores() if key.board else self._external_scores()
        self.models = sorted(self.item_scores)

    def score_of(self, model: str, row: ReleaseItem) -> ItemScore:
        return self.item_scores[model].get(row.pk, _NOT_RATED)

    def require_model(self, name: str) -> None:
        if name not in self.item_scores:
            raise NotFound(_("This table has no model “%(name)s”.") % {"name": name})

    @cached_property
    def checked_items(self) -> list[ReleaseItem]:
        """The items whose scores came from a machine's check, and not from the judge."""
        return [row for row in self.items if not row.item.needs_judge] if self.key.board else []

    @cached_property
    def header(self) -> dict[str, Any]:
        return dict(json.loads(self.release.header))

    @cached_property
    def group_of(self) -> dict[str, str]:
        categories = self.header["taxonomy"]["categories"]
        return {category["name"]: category.get("group", "") for category in categories}

    @cached_property
    def layout(self) -> Layout:
        return Layout.of([row.item.category for row in self.items], self.group_of)

    @cached_property
    def scores(self) -> Array:
        """A row for each model, and a column for each item. NaN where there is no score."""
        ids = [row.pk for row in self.items]
        by_model = (self.item_scores[model] for model in self.models)
        rows = [[by_item.get(id, _NOT_RATED).score for id in ids] for by_item in by_model]
        return np.array(rows, dtype=float).reshape(len(self.models), len(self.items))

    @cached_property
    def answered_scores(self) -> Array:
        """As `scores`, without the models' own failures."""
        scores = self.scores.copy()
        columns = {row.pk: column for column, row in enumerate(self.items)}
        for row, model in enumerate(self.models):
            for item, item_score in self.item_scores[model].items():
                if item_score.failure or item_score.samples:
                    scores[row, columns[item]] = item_score.answered_score
        return scores

    def failures(self, model: str) -> dict[str, int]:
        """How many of the model's answers failed in each way."""
        item_scores = self.item_scores[model].values()
        counts = Counter(sample.failure for each in item_scores for sample in each.each_sample)
        return {failure.value: counts[failure] for failure in Failure}

    def _run_scores(self) -> dict[str, dict[int, ItemScore]]:
        return {model: _scores_of(run) for model, run in self.runs.items()}

    def _external_scores(self) -> dict[str, dict[int, ItemScore]]:
        prior = PriorResults(self.release.project, self.items)
        recorded = prior.recorded_answers()
        item_scores: defaultdict[str, dict[int, ItemScore]] = defaultdict(dict)
        for (model, item), item_score in prior.external_scores(self.key.judge, recorded).items():
            item_scores[model][item] = item_score
        rated_items = {item for by_item in item_scores.values() for item in by_item}
        complete = Counter(
            model for (model, _item), each in recorded.items() if each.status == Status.OK
        )
        fully_rated = {
            model for model in item_scores if len(item_scores[model]) >= COVERAGE * complete[model]
        }
        lowest_grade = self._lowest_external_score()
        by_criteria = {row.pk for row in self.items if row.item.criteria}
        for (model, item), (answer, status) in recorded.items():
            if model not in item_scores or item in item_scores[model]:
                continue
            # Raters skip empty answers. Where they rated a sample, only those in it count.
            if status == Status.EMPTY and (item in rated_items or model in fully_rated):
                why = Notice("the answer is empty")
                lowest = 0.0 if item in by_criteria else lowest_grade
                item_scores[model][item] = ItemScore(
                    lowest, answer, obstacle=why, failure=Failure.EMPTY.value
                )
            else:
                item_scores[model][item] = _NOT_RATED._replace(answer=answer)
        return dict(item_scores)

    def _lowest_external_score(self) -> float:
        """A recorded rating is on a scale from 0. People in the workbench rate from 1."""
        recorded = recorded_ratings(self.release.project).filter(ratings_by(self.key.judge))
        return 0.0 if recorded.exists() else float(LOWEST)


def _scores_of(run: Run) -> dict[int, ItemScore]:
    """By item. Most items have one sample, so only the others are gathered and sorted."""
    fields = "item", "sample", "score", "answer", "rating", "obstacle", "outcome", "failure"
    # As text, because Django would try to decode the JSON of every row, and most have none.
    notices = Cast("notices", TextField())
    rows = Result.objects.filter(run=run).order_by().values_list(*fields, notices)
    restore = cache(lambda text, stored: restored(text, json.loads(stored)))
    item_scores = {}
    later_samples = defaultdict(list)
    for item, sample, score, answer, rating, obstacle, outcome, failure, stored in rows:
        if stored:
            obstacle = restore(obstacle, stored)
        ratings = (rating,) if rating else ()
        item_score = ItemScore(score, answer, ratings, obstacle, outcome, failure)
        if sample == 0:
            item_scores[item] = item_score
        else:
            later_samples[item].append((sample, item_score))
    for item, numbered in later_samples.items():
        others = [item_score for _sample, item_score in sorted(numbered)]
        item_scores[item] = ItemScore.of([item_scores[item], *others])
    return item_scores
