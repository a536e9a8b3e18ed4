"""A table's leaderboard, for the page, the API and the command."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from benchwright.items.kinds.base import Outcome
from benchwright.judging.verdicts import HIGHEST
from evaluation.leaderboard import statistics
from evaluation.leaderboard.checked import checked_figures
from evaluation.leaderboard.statistics import Interval, figure
from evaluation.leaderboard.tables import COVERAGE, Table
from evaluation.leaderboard.wording import category_label
from evaluation.models import Run
from evaluation.runs.failures import Failure, cap_advice
from evaluation.runs.grading import is_current

Standing = dict[str, Any]
# Runs of 0.1.0 have unreadable replies in no mean, so a submitter could evade all that is hard.
_BLANKS = 0.02
_UNREADABLE = 0.05


def leaderboard(table: Table) -> dict[str, Any]:
    layout = table.layout
    models = _standings(table)
    most = max((each["scored"] for each in models), default=0)
    # A category in which nobody has a score is left out for all alike.
    lacking = [c for c in layout.categories if all(m["categories"][c] is None for m in models)]
    for each in models:
        scores = each["categories"]
        each["missing"] = [c for c in scores if scores[c] is None and c not in lacking]
    ranked = [
        each
        for each in models
        if each["interval"] and not each["missing"] and each["scored"] >= COVERAGE * most
    ]
    ranked = [each for each in ranked if not _holds_back(table, each["model"])]
    found = [each["interval"] for each in ranked]
    for each, rank, tied in zip(
        ranked, statistics.ranks(found), statistics.ties(found), strict=True
    ):
        each.update(rank=rank, tied=tied)
    separability = statistics.separability(found)
    models.sort(key=lambda m: (m["rank"] is None, m["overall"] is None, -(m["overall"] or 0)))
    return {
        **table.heading.facts,
        "items": len(table.items),
        "categories": {name: len(own) for name, own in layout.categories.items()},
        "groups": {name: own for name, own in layout.groups.items() if name},
        "models": models,
        "separability": None if separability is None else figure(separability),
        "warnings": list(_warnings(table, models, lacking)),
        "notes": list(_notes(table)),
    }


def _standings(table: Table) -> list[Standing]:
    scores = table.scores
    layout = table.layout
    means = statistics.means(scores, layout)
    scored = (~np.isnan(scores)).sum(1)
    intervals = statistics.intervals(scores, layout) if table.models else []
    if len(table.checked) == len(table.items):
        sized = zip(intervals, scored.tolist(), strict=True)
        intervals = [statistics.widened(found, size, HIGHEST) for found, size in sized]
    answered = statistics.means(table.answered_scores, layout)
    standings = []
    for at, model in enumerate(table.models):
        run = table.runs.get(model)
        failures = table.failures(model)
        advice = ""
        if run and failures[Failure.CUT_OFF]:
            advice = cap_advice(model, failures[Failure.CUT_OFF], run.settings["max_tokens"])
        standings.append(
            {
                "model": model,
                "rank": None,
                "tied": False,
                "overall": figure(means.overall[at]),
                "overall_answered": figure(answered.overall[at]),
                "interval": _on_the_scale(intervals[at]),
                "groups": {name: figure(own[at]) for name, own in means.groups.items() if name},
                "categories": {name: figure(own[at]) for name, own in means.categories.items()},
                "dimensions": {n: figure(v) for n, v in run.dimensions.items()} if run else {},
                "checked": checked_figures(table, model),
                "scored": int(scored[at]),
                "unscored": len(table.items) - int(scored[at]),
                "failed": sum(failures.values()),
                "failures": failures,
                "advice": advice,
                "cut_off": run.cut_off if run else 0,
                "oldest_answer_at": _moment(run.oldest_answer_at if run else None),
                "newest_answer_at": _moment(run.newest_answer_at if run else None),
                "submitted": bool(run and "submitted" in run.settings["answers"]),
                "run": run.pk if run else None,
            }
        )
    return standings


def _moment(time: datetime | None) -> str | None:
    return time.isoformat(timespec="seconds") if time else None


def _holds_back(table: Table, model: str) -> bool:
    run = table.runs.get(model)
    return bool(run and run.settings.get("blank", 0) > _BLANKS * len(table.items))


def _unreadable_share(table: Table, standing: Standing) -> float:
    """Of replies that an older run left unscored. In any other run they are failures."""
    unreadable = _unscored_unreadable(table, standing["model"])
    return float(unreadable / (standing["scored"] + unreadable or 1))


def _unscored_unreadable(table: Table, model: str) -> int:
    samples = (sample for cell in table.cells[model].values() for sample in cell.each_sample)
    return sum(each.outcome == Outcome.UNREADABLE and each.score is None for each in samples)


def _on_the_scale(interval: Interval | None) -> list[float] | None:
    return [round(min(max(end, 0), HIGHEST), 4) for end in interval] if interval else None


def _notes(table: Table) -> Iterator[str]:
    """What another run would add to the table. Unlike a warning, it is no part of the result."""
    board = table.heading.board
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
    if names := sorted(set(others.values_list("model", flat=True))):
        message = _(
            "These are only on another table of this judge. Evaluate them again to add them to "
            "this one: %(names)s."
        )
        yield message % {"names": ", ".join(names)}


def _warnings(table: Table, models: list[Standing], lacking: list[str]) -> Iterator[str]:
    if table.release.withdrawn_at:
        yield _("This version is withdrawn.")
    if not models:
        yield _("None of this rater's ratings is of the questions and references of this version.")
        return
    grouped = [name for name, group in table.group_of.items() if group]
    if absent := [*lacking, *(name for name in grouped if name not in table.layout.categories)]:
        message = _(
            "The overall score leaves out these categories, which have no score: %(names)s."
        )
        yield message % {"names": ", ".join(map(category_label, absent))}
    if unranked := [each["model"] for each in models if each["rank"] is None]:
        message = _("Not ranked, for lack of a category or of enough scores: %(names)s.")
        yield message % {"names": ", ".join(unranked)}
    if failed := [f"{each['model']} ({each['failed']})" for each in models if each["failed"]]:
        message = _(
            "Answers that are empty, cut off or name no answer got the lowest score: %(names)s."
        )
        yield message % {"names": ", ".join(failed)}
    yield from (each["advice"] for each in models if each["advice"])
    if recorded := [name for name, run in table.runs.items() if run.settings["recorded_ratings"]]:
        message = _("These have recorded ratings, whose prompt is not known: %(names)s.")
        yield message % {"names": ", ".join(recorded)}
    board = table.heading.board
    runs = table.runs.items()
    unshown = [name for name, run in runs if run.settings["answers"].keys() - {"called"}]
    if board and unshown and re.search(r"\b[1-9]\d*-shot", board.checks):
        message = _("These have recorded answers, and may have seen no examples: %(names)s.")
        yield message % {"names": ", ".join(unshown)}
    if evasive := [m["model"] for m in models if _unreadable_share(table, m) > _UNREADABLE]:
        message = _("Many replies of these could not be read, and are in no mean: %(names)s.")
        yield message % {"names": ", ".join(evasive)}
    bare = sum(row.item.needs_judge and not row.item.reference for row in table.items)
    if bare and table.heading.board:
        yield _("Items that were judged with no reference: %(count)d.") % {"count": bare}
    called = (run.settings for run in table.runs.values() if "temperature" in run.settings)
    if len({(settings["temperature"], settings["samples"] > 1) for settings in called}) > 1:
        yield _("The models did not all answer at the same temperatures.")
