"""A project's trend, for the page, the API and the command."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import TypedDict

import numpy as np

from benchwright.access import Actor, require
from benchwright.errors import NotFound
from benchwright.items.criteria import clipped
from benchwright.judging.verdicts import HIGHEST
from benchwright.models import Project, Role
from benchwright.notices import Notice
from evaluation.leaderboard import statistics
from evaluation.leaderboard.ranking import build_leaderboard
from evaluation.leaderboard.statistics import figure
from evaluation.leaderboard.tables import Table, TableFacts, TableKey, table_keys_of
from evaluation.trend.linking import FEWEST_ANCHORS, FEWEST_ITEMS, Placed, interval_of, place
from evaluation.trend.versions import Change, Pair, is_measured
from exports.formats.item import TEST


class Measured(TypedDict):
    version: str
    overall: float | None
    interval: list[float] | None
    # Since the version before on which it was scored.
    change: Change | None


class ModelTrend(TypedDict):
    model: str
    # On the newest version's scale. None if the versions have too little in common.
    linked: float | None
    interval: list[float] | None
    # Whether it was run on the newest version. If not, `linked` is an estimate.
    measured: bool
    note: str
    scores: list[Measured]


class Trend(TypedDict):
    # The oldest first.
    versions: list[TableFacts]
    models: list[ModelTrend]
    warnings: list[str]


def trend_of(actor: Actor, project: Project, judge: str = "") -> Trend:
    require(actor, project, Role.VIEWER)
    tables = [Table(key) for key in _table_keys(project, judge)]
    pair = cache(lambda old, new: Pair(tables[old], tables[new]))
    boards = [{row["model"]: row for row in build_leaderboard(each)["models"]} for each in tables]
    models = []
    for name in sorted({name for board in boards for name in board}):
        scored = [at for at, table in enumerate(tables) if name in table.models]
        scored = [at for at in scored if boards[at][name]["overall"] is not None]
        if not scored:
            continue
        scored = [at for at in scored if _was_run(name, tables, at, pair)]
        scores: list[Measured] = []
        for before, at in pairwise([None, *scored]):
            assert at is not None
            ranked = boards[at][name]
            change = None
            if before is not None:
                total = (ranked["overall"] or 0) - (scores[-1]["overall"] or 0)
                change = pair(before, at).change_of(name, total)
            version = tables[at].release.version
            scores.append(
                Measured(
                    version=version,
                    overall=ranked["overall"],
                    interval=ranked["interval"],
                    change=change,
                )
            )
        row = ModelTrend(
            model=name, linked=None, interval=None, measured=False, note="", scores=scores
        )
        if scored:
            _put_on_newest_scale(row, tables, scored[-1], pair)
        else:
            row["note"] = Notice("It has scores for under half of each version.")
        models.append(row)
    models.sort(key=lambda row: (row["linked"] is None, -(row["linked"] or 0)))
    return {
        "versions": [table.key.facts for table in tables],
        "models": models,
        "warnings": list(
            _warnings(project, [pair(at - 1, at) for at in range(1, len(tables))], tables[-1])
        ),
    }


def _table_keys(project: Project, judge: str) -> list[TableKey]:
    """One for each version that has any, by the newest version's judge where there is a choice."""
    chosen: list[TableKey] = []
    for release in project.releases.filter(withdrawn_at=None):
        keys = [key for key in table_keys_of(release, (TEST,)) if judge in ("", key.judge)]
        if keys:
            chosen.append(min(keys, key=lambda key: _distance(key, chosen)))
    if not chosen:
        if judge:
            raise NotFound(Notice("“%(judge)s” has scored no version here.", judge=judge))
        raise NotFound(Notice("No version is scored yet; evaluate one first."))
    return chosen[::-1]


def _distance(key: TableKey, later: Sequence[TableKey]) -> tuple[bool, ...]:
    if not later:
        return (key.only_submissions,)
    pins = [each.board and each.board.pin for each in (key, later[0])]
    return key.judge != later[0].judge, pins[0] != pins[1], key.only_submissions


def _was_run(name: str, tables: Sequence[Table], at: int, pair: Callable[[int, int], Pair]) -> bool:
    """Recorded scores follow an item into the next version, which is no run on that version."""
    if not is_measured(tables[at], name):
        return False
    if at == 0 or not is_measured(tables[at - 1], name):
        return True
    return pair(at - 1, at).has_answered_new_items(name)


def _put_on_newest_scale(
    row: ModelTrend, tables: Sequence[Table], last: int, pair: Callable[[int, int], Pair]
) -> None:
    newest = len(tables) - 1
    name = row["model"]
    scores = row["scores"]
    if last == newest:
        row["measured"] = True
        row["linked"] = scores[-1]["overall"]
        row["interval"] = scores[-1]["interval"]
        return
    own = tables[last].scores[tables[last].models.index(name)]
    placed = _carried(Placed(own), last, newest, pair)
    if placed is None:
        row["note"] = Notice(
            "Too little in common to place it: that takes %(models)s unchanged models that ran on "
            "both versions, and %(items)s scores of its own.",
            models=FEWEST_ANCHORS,
            items=FEWEST_ITEMS,
        )
        return
    overall = float(statistics.means(placed.scores[None], tables[newest].layout).overall[0])
    row["linked"] = figure(min(clipped(overall), HIGHEST))
    row["interval"] = np.clip(interval_of(overall, placed), 0, HIGHEST).round(4).tolist()
    row["note"] = Notice("An estimate, from version %(version)s.", version=scores[-1]["version"])


def _carried(
    placed: Placed, start: int, end: int, pair: Callable[[int, int], Pair]
) -> Placed | None:
    """In as few steps as the models that the versions share allow."""
    while start < end:
        steps = ((at, place(placed, pair(start, at).link)) for at in range(end, start, -1))
        step = next(((at, found) for at, found in steps if found), None)
        if step is None:
            return None
        start, placed = step
    return placed


def _warnings(project: Project, pairs: Sequence[Pair], newest: Table) -> Iterator[str]:
    later = project.releases.filter(withdrawn_at=None, pk__gt=newest.release.pk).first()
    if later:
        yield Notice(
            "Version %(later)s has no scores here, so the scale is that of %(version)s.",
            later=later.version,
            version=newest.release.version,
        )
    for pair in pairs:
        if not pair.has_one_judge:
            yield Notice(
                "Versions %(old)s and %(new)s had different judges or prompts. `rejudge` scores "
                "the stored answers of both with one.",
                old=pair.old.release.version,
                new=pair.new.release.version,
            )
