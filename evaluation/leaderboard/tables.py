"""Which tables of scores a release has, and what is in one."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from benchwright.access import Actor, require, role_in
from benchwright.errors import NotFound
from benchwright.judging import builtin
from benchwright.judging.raters import HUMAN, is_people
from benchwright.judging.verdicts import LOWEST
from benchwright.llm.replies import Status
from benchwright.models import Project, Role
from curation.inference.judges.choosing import recorded_ratings
from curation.models import Query, Rating
from evaluation.leaderboard.statistics import Array, Layout
from evaluation.models import Board, Result, Run
from evaluation.runs.actions import require_split
from evaluation.runs.failures import Failure
from evaluation.runs.prior_results import GIVEN, ItemScore, PriorResults, ratings_by
from exports.formats.item import SPLITS, TEST
from exports.models import Release, ReleaseItem

# In place of a board's id: the table of ratings that were recorded, or given by people.
GIVEN_BOARD = 0
# With this share of the scores that it could have, a model counts as scored in full.
COVERAGE = 0.8


@dataclass(frozen=True)
class TableKey:
    """What all of a table's scores share."""

    release: Release
    split: str
    judge: str
    board: Board | None = None
    only_submissions: bool = False

    @property
    def facts(self) -> dict[str, Any]:
        return {
            "version": self.release.version,
            "sha256": self.release.sha256,
            "split": self.split,
            "judge": self.judge,
            "board": self.board.pk if self.board else GIVEN_BOARD,
            "prompt": self.board.versions if self.board else None,
        }


def splits_for(actor: Actor, project: Project) -> tuple[str, ...]:
    return SPLITS if role_in(actor, project) == Role.CURATOR else (TEST,)


def headings_of(release: Release, splits: tuple[str, ...]) -> list[TableKey]:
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
        own = release.items.filter(split=split).values("query")
        queries = Query.objects.filter(Q(pk__in=own) | Q(duplicate_of__in=own))
        ratings = Rating.objects.filter(GIVEN, query__in=queries).order_by()
        models_by_rater = defaultdict(set)
        for rater, model in ratings.values_list("rater", "model").distinct():
            models_by_rater[HUMAN if is_people(rater) else rater].add(model)
        for rater, models in sorted(models_by_rater.items()):
            found.append(TableKey(release, split, rater, only_submissions=models <= submitted))
    return found


def curators_runs(runs: QuerySet[Run]) -> QuerySet[Run]:
    return runs.exclude(job__stage="submission")


def default_heading(headings: Sequence[TableKey]) -> TableKey:
    """The table to show, of those that fit: `builtin`'s, or else the first of `headings_of`.

    Any member can submit, so a table of submissions alone is chosen only if there is no other.
    """
    return min(
        headings, key=lambda heading: (heading.only_submissions, heading.judge != builtin.NAME)
    )


def find_table(
    actor: Actor,
    release: Release,
    judge: str | None = None,
    split: str | None = None,
    board: int | None = None,
) -> "Table":
    """What is not named is left to `default_heading`."""
    split = split or TEST
    require(actor, release.project, Role.ANNOTATOR if split == TEST else Role.CURATOR)
    require_split(release, split)
    headings = headings_of(release, (split,))
    fitting = [
        heading
        for heading in headings
        if judge in (None, "", heading.judge) and board in (None, heading.facts["board"])
    ]
    if not fitting:
        names = {
            "version": release.version,
            "known": ", ".join(sorted({h.judge for h in headings})),
        }
        if headings:
            raise NotFound(_("Version %(version)s has no such table; it has: %(known)s.") % names)
        raise NotFound(_("Nothing is scored on version %(version)s yet; evaluate it.") % names)
    return Table(default_heading(fitting))


class Table:
    def __init__(self, heading: TableKey, runs: list[Run] | None = None) -> None:
        """`runs` stand in for the board's newest."""
        self.heading = heading
        self.release = heading.release
        self.items = list(self.release.items.filter(split=heading.split))
        if runs is None:
            runs = list(heading.board.runs.filter(hidden=False)) if heading.board else []
        self.runs = {run.model: run for run in reversed(runs)}
        # By model, then by item.
        self.cells = self._stored() if heading.board else self._given()
        self.models = sorted(self.cells)

    def cell(self, model: str, row: ReleaseItem) -> ItemScore:
        return self.cells[model].get(row.pk) or ItemScore(None, None, obstacle="it was not rated")

    def require_model(self, name: str) -> None:
        if name not in self.cells:
            raise NotFound(_("This table has no model “%(name)s”.") % {"name": name})

    @cached_property
    def checked(self) -> list[ReleaseItem]:
        """The items whose scores came from a machine's check, and not from the judge."""
        return [row for row in self.items if not row.item.needs_judge] if self.heading.board else []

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
        """A row for each model, and a column for each item."""
        none = ItemScore(None, None)
        ids = [row.pk for row in self.items]
        rows = [[self.cells[model].get(id, none)[0] for id in ids] for model in self.models]
        return np.array(rows, dtype=float).reshape(len(self.models), len(ids))

    @cached_property
    def answered_scores(self) -> Array:
        """As `scores`, without the models' own failures."""
        scores = self.scores.copy()
        columns = {row.pk: column for column, row in enumerate(self.items)}
        for row, model in enumerate(self.models):
            for item, cell in self.cells[model].items():
                if cell.failure or cell.samples:
                    scores[row, columns[item]] = cell.answered_score
        return scores

    def failures(self, model: str) -> dict[str, int]:
        """How many of the model's answers failed in each way."""
        cells = self.cells[model].values()
        counts = Counter(sample.failure for cell in cells for sample in cell.each_sample)
        return {failure.value: counts[failure] for failure in Failure}

    def _stored(self) -> dict[str, dict[int, ItemScore]]:
        return {model: _cells_of(run) for model, run in self.runs.items()}

    def _given(self) -> dict[str, dict[int, ItemScore]]:
        wordings = PriorResults(self.release.project, self.items)
        recorded = wordings.recorded()
        cells: defaultdict[str, dict[int, ItemScore]] = defaultdict(dict)
        for (model, item), cell in wordings.given(self.heading.judge, recorded).items():
            cells[model][item] = cell
        rated_items = {item for own in cells.values() for item in own}
        complete = Counter(
            model for (model, _item), each in recorded.items() if each.status == Status.OK
        )
        fully_rated = {model for model in cells if len(cells[model]) >= COVERAGE * complete[model]}
        lowest = self._lowest_given_score()
        for (model, item), (answer, status) in recorded.items():
            if model not in cells or item in cells[model]:
                continue
            # Raters skip empty answers. Where they rated a sample, only those in it count.
            if status == Status.EMPTY and (item in rated_items or model in fully_rated):
                why = "the answer is empty"
                cells[model][item] = ItemScore(
                    lowest, answer, obstacle=why, failure=Failure.EMPTY.value
                )
            else:
                cells[model][item] = ItemScore(None, answer, obstacle="it was not rated")
        return dict(cells)

    def _lowest_given_score(self) -> float:
        """A recorded rating is on a scale from 0. People in the workbench rate from 1."""
        recorded = recorded_ratings(self.release.project).filter(ratings_by(self.heading.judge))
        return 0.0 if recorded.exists() else float(LOWEST)


def _cells_of(run: Run) -> dict[int, ItemScore]:
    fields = "item", "sample", "score", "answer", "rating", "obstacle", "outcome", "failure"
    cells = {}
    more = defaultdict(list)
    for item, sample, score, answer, rating, why, outcome, failure in (
        Result.objects.filter(run=run).order_by().values_list(*fields)
    ):
        cell = ItemScore(score, answer, (rating,) if rating else (), why, outcome, failure)
        if sample:
            more[item].append((sample, cell))
        else:
            cells[item] = cell
    for item, others in more.items():
        cells[item] = ItemScore.of([cells[item], *(cell for _sample, cell in sorted(others))])
    return cells
