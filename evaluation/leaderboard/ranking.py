"""A table's leaderboard, for the page, the API and the command."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import TypedDict

import numpy as np
from django.utils.translation import gettext as _

from benchwright.items.criteria import clipped
from benchwright.items.kinds.base import Outcome
from benchwright.judging.verdicts import HIGHEST
from benchwright.notices import Notice
from evaluation.leaderboard import statistics
from evaluation.leaderboard.checked import CheckedFigures, checked_figures
from evaluation.leaderboard.display import category_label
from evaluation.leaderboard.missed import MissedCriterion, missed_criteria
from evaluation.leaderboard.slicing import Slice, slices_by, weighed_by_traffic
from evaluation.leaderboard.statistics import Interval, Layout, figure
from evaluation.leaderboard.tables import COVERAGE, Table, TableFacts
from evaluation.models import Run
from evaluation.runs.failures import Failure, cap_advice
from evaluation.runs.grading import is_current

# Runs of 0.1.0 left blank and unreadable replies out of the mean. That rewards evading hard items.
_MAX_BLANK_SHARE = 0.02
_MAX_UNREADABLE_SHARE = 0.05


class ModelScores(TypedDict):
    model: str
    overall: float | None
    # Without the model's own failures.
    overall_answered: float | None
    interval: list[float] | None
    groups: dict[str, float | None]
    categories: dict[str, float | None]
    dimensions: dict[str, float | None]
    checked: dict[str, CheckedFigures]
    scored: int
    unscored: int
    failed: int
    failures: dict[str, int]
    advice: str
    cut_off: int
    oldest_answer_at: str | None
    newest_answer_at: str | None
    submitted: bool
    run: int | None
    # The categories in which another model has a score, and this one has none.
    missing: list[str]


class LeaderboardRow(ModelScores):
    rank: int | None
    tied: bool


class Leaderboard(TableFacts):
    items: int
    categories: dict[str, int]
    groups: dict[str, list[str]]
    models: list[LeaderboardRow]
    separability: float | None
    weight: str | None
    # A key of the released metadata, and the scores for each of its values.
    by: str | None
    slices: list[Slice]
    # By model. Empty but for curators.
    missed_criteria: dict[str, list[MissedCriterion]]
    warnings: list[str]
    notes: list[str]


def build_leaderboard(
    table: Table, *, for_curator: bool = False, by: str = "", weight: str = ""
) -> Leaderboard:
    """`by` is a key of the released metadata. `weight` is empty, or `TRAFFIC`."""
    layout = table.layout
    weighing = []
    if weight:
        layout, covered = weighed_by_traffic(table)
        weighing.append(
            Notice(
                "Scores are weighed by the traffic, of which %(share)s is in these categories.",
                share=f"{covered:.0%}",
            )
        )
    rows = _unranked_rows(table, layout)
    # A category in which nobody has a score is left out for all alike.
    lacking = [
        name for name in layout.categories if all(row["categories"][name] is None for row in rows)
    ]
    for row in rows:
        unscored = [name for name, score in row["categories"].items() if score is None]
        row["missing"] = [name for name in unscored if name not in lacking]
    most_scored = max((row["scored"] for row in rows), default=0)
    ranked = [row for row in rows if _can_be_ranked(table, row, most_scored)]
    intervals = [row["interval"] or [] for row in ranked]
    ranks = statistics.ranks(intervals)
    ties = statistics.ties(intervals)
    for row, rank, tied in zip(ranked, ranks, ties, strict=True):
        row["rank"] = rank
        row["tied"] = tied
    separability = statistics.separability(intervals)
    rows.sort(key=lambda row: (row["rank"] is None, row["overall"] is None, -(row["overall"] or 0)))
    return {
        **table.key.facts,
        "items": len(table.items),
        "categories": {name: len(columns) for name, columns in layout.categories.items()},
        "groups": {name: list(members) for name, members in layout.groups.items() if name},
        "models": rows,
        "separability": None if separability is None else figure(separability),
        "weight": weight or None,
        "by": by or None,
        "slices": slices_by(table, by) if by else [],
        "missed_criteria": missed_criteria(table) if for_curator else {},
        "warnings": [*weighing, *_warnings(table, rows, lacking)],
        "notes": list(_notes(table)),
    }


def _can_be_ranked(table: Table, row: LeaderboardRow, most_scored: int) -> bool:
    if not row["interval"] or row["missing"] or row["scored"] < COVERAGE * most_scored:
        return False
    return not _has_many_blanks(table, row["model"])


def _unranked_rows(table: Table, layout: Layout) -> list[LeaderboardRow]:
    scores = table.scores
    means = statistics.means(scores, layout)
    scored = (~np.isnan(scores)).sum(1)
    intervals = statistics.intervals(scores, layout) if table.models else []
    if len(table.checked_items) == len(table.items):
        sized = zip(intervals, scored.tolist(), strict=True)
        intervals = [statistics.widened(found, size, HIGHEST) for found, size in sized]
    answered = statistics.means(table.answered_scores, layout)
    rows: list[LeaderboardRow] = []
    for index, model in enumerate(table.models):
        run = table.runs.get(model)
        failures = table.failures(model)
        advice = ""
        if run and failures[Failure.CUT_OFF]:
            advice = cap_advice(model, failures[Failure.CUT_OFF], run.settings["max_tokens"])
        rows.append(
            {
                "model": model,
                "rank": None,
                "tied": False,
                "overall": _score(means.overall[index]),
                "overall_answered": _score(answered.overall[index]),
                "interval": _clamped(intervals[index]),
                "groups": {
                    name: _score(values[index]) for name, values in means.groups.items() if name
                },
                "categories": {
                    name: _score(values[index]) for name, values in means.categories.items()
                },
                "dimensions": {name: figure(score) for name, score in run.dimensions.items()}
                if run
                else {},
                "checked": checked_figures(table, model),
                "scored": int(scored[index]),
                "unscored": len(table.items) - int(scored[index]),
                "failed": sum(failures.values()),
                "failures": failures,
                "advice": advice,
                "cut_off": run.cut_off if run else 0,
                "oldest_answer_at": _timestamp(run.oldest_answer_at if run else None),
                "newest_answer_at": _timestamp(run.newest_answer_at if run else None),
                "submitted": bool(run and "submitted" in run.settings["answers"]),
                "run": run.pk if run else None,
                "missing": [],
            }
        )
    return rows


def _score(mean: float) -> float | None:
    return figure(clipped(mean))


def _timestamp(time: datetime | None) -> str | None:
    return time.isoformat(timespec="seconds") if time else None


def _has_many_blanks(table: Table, model: str) -> bool:
    run = table.runs.get(model)
    return bool(run and run.settings.get("blank", 0) > _MAX_BLANK_SHARE * len(table.items))


def _unreadable_share(table: Table, row: LeaderboardRow) -> float:
    """Of replies that an older run left unscored. In any other run they are failures."""
    unreadable = _unscored_unreadable(table, row["model"])
    return float(unreadable / (row["scored"] + unreadable or 1))


def _unscored_unreadable(table: Table, model: str) -> int:
    samples = (
        sample
        for item_score in table.item_scores[model].values()
        for sample in item_score.each_sample
    )
    return sum(each.outcome == Outcome.UNREADABLE and each.score is None for each in samples)


def _clamped(interval: Interval | None) -> list[float] | None:
    return [round(min(max(end, 0), HIGHEST), 4) for end in interval] if interval else None


def _notes(table: Table) -> Iterator[str]:
    """What another run would add to the table. Unlike a warning, it is no part of the result."""
    board = table.key.board
    if board is None or table.release.withdrawn_at:
        return
    if not is_current(board):
        yield _(
            "This table was marked under earlier rules or prompts. Evaluate its models again to "
            "bring it up to date; their stored answers are reused."
        )
        return
    runs = Run.objects.filter(
        board__release=table.release, board__split=board.split, board__judge=board.judge
    )
    others = runs.filter(hidden=False).exclude(model__in=board.runs.values("model"))
    names = sorted(set(others.values_list("model", flat=True)))
    if names:
        message = _(
            "These are only on another table of this judge. Evaluate them again to add them to "
            "this one: %(names)s."
        )
        yield message % {"names": ", ".join(names)}


def _warnings(table: Table, rows: list[LeaderboardRow], lacking: list[str]) -> Iterator[str]:
    if table.release.withdrawn_at:
        yield Notice("This version is withdrawn.")
    if not rows:
        yield Notice(
            "None of this rater's ratings is of the questions and references of this version."
        )
        return
    grouped = [name for name, group in table.group_of.items() if group]
    absent = [*lacking, *(name for name in grouped if name not in table.layout.categories)]
    if absent:
        yield Notice(
            "The overall score leaves out these categories, which have no score: %(names)s.",
            names=", ".join(map(category_label, absent)),
        )
    unranked = [row["model"] for row in rows if row["rank"] is None]
    if unranked:
        yield Notice(
            "Not ranked, for lack of a category or of enough scores: %(names)s.",
            names=", ".join(unranked),
        )
    failed = [f"{row['model']} ({row['failed']})" for row in rows if row["failed"]]
    if failed:
        yield Notice(
            "Answers that are empty, cut off or name no answer got the lowest score: %(names)s.",
            names=", ".join(failed),
        )
    yield from (row["advice"] for row in rows if row["advice"])
    recorded = [name for name, run in table.runs.items() if run.settings["recorded_ratings"]]
    if recorded:
        yield Notice(
            "These have recorded ratings, whose prompt is not known: %(names)s.",
            names=", ".join(recorded),
        )
    board = table.key.board
    runs = table.runs.items()
    not_called = [name for name, run in runs if run.settings["answers"].keys() - {"called"}]
    if board and not_called and re.search(r"\b[1-9]\d*-shot", board.checks):
        yield Notice(
            "These have recorded answers, and may have seen no examples: %(names)s.",
            names=", ".join(not_called),
        )
    unreadable = [
        row["model"] for row in rows if _unreadable_share(table, row) > _MAX_UNREADABLE_SHARE
    ]
    if unreadable:
        yield Notice(
            "Many replies of these could not be read, and are in no mean: %(names)s.",
            names=", ".join(unreadable),
        )
    without_reference = sum(row.item.needs_judge and not row.item.has_answer for row in table.items)
    if without_reference and table.key.board:
        yield Notice(
            "Items that were judged with no reference: %(count)d.", count=without_reference
        )
    called = (run.settings for run in table.runs.values() if "temperature" in run.settings)
    temperatures = {
        (settings["temperature"], settings.get("own_temperature"), settings["samples"] > 1)
        for settings in called
    }
    if len(temperatures) > 1:
        yield Notice("The models did not all answer at the same temperatures.")
