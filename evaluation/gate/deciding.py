"""The gate's verdict, for the page, the API and the command."""

import math
from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from benchwright.access import Actor, require
from benchwright.errors import Refused
from benchwright.models import LanguageModel, Role
from benchwright.notices import Notice, sentences
from benchwright.text import digest
from curation.inference.judges.choosing import available_judges, require_judge
from evaluation.gate.limits import FEWEST_SCORES, Limits, Outcome, holds_in_category, holds_overall
from evaluation.leaderboard.statistics import Array, figure
from evaluation.leaderboard.tables import COVERAGE, Table, TableKey, table_keys_of
from evaluation.models import Run
from evaluation.runs.actions import require_split
from evaluation.runs.evaluated import require_evaluable
from exports.formats.item import TEST, QuestionId
from exports.models import Release


class GateCheck(TypedDict):
    # scores, overall, failures, or category:NAME.
    name: str
    passed: bool
    message: str


class Regressed(TypedDict):
    question_id: QuestionId
    number: int
    category: str
    question: str
    baseline: float | None
    candidate: float | None


class Gate(TypedDict):
    version: str
    # None if the candidate is on no table.
    judge: str | None
    baseline: str
    candidate: str
    passed: bool
    # The items that both have a score for.
    shared: int
    # The candidate's less the baseline's, and its paired interval at 95%.
    difference: float | None
    interval: list[float | None] | None
    checks: list[GateCheck]
    # The largest drop first.
    regressed: list[Regressed]


def gate(
    actor: Actor,
    release: Release,
    baseline: str,
    candidate: str,
    judge: str = "",
    split: str = TEST,
    **limits: float,
) -> Gate:
    """It calls no model. Whatever keeps it from telling is a reason not to pass."""
    require(actor, release.project, Role.CURATOR)
    require_split(release, split)
    if not all(0 <= each < math.inf for each in limits.values()):
        raise Refused(Notice("A limit is a number of 0 or more."))
    keys = table_keys_of(release, (split,))
    if judge:
        require_judge(
            judge,
            list(dict.fromkeys([*available_judges(release.project), *(key.judge for key in keys)])),
        )
    table = _table_of(candidate, [key for key in keys if judge in ("", key.judge)])
    if baseline == candidate or not (table and baseline in table.models):
        require_evaluable(release.project, [baseline, candidate])
    result: Gate = {
        "version": release.version,
        "judge": table.key.judge if table else None,
        "baseline": baseline,
        "candidate": candidate,
        "passed": False,
        "shared": 0,
        "difference": None,
        "interval": None,
        "checks": [],
        "regressed": [],
    }
    if table is None or baseline not in table.models:
        message: str = Notice("Too few scores to tell: evaluate both models with one judge first.")
        if table:
            hint = Notice(
                "The candidate was scored by %(judge)s, and the baseline was not. `submission "
                "rules --judge` chooses who scores submissions.",
                judge=table.key.judge,
            )
            message = sentences(message, hint)
        result["checks"].append({"name": "scores", "passed": False, "message": message})
    else:
        _compare(result, table, Limits(**limits))
    return result


def _table_of(candidate: str, keys: list[TableKey]) -> Table | None:
    """That of its newest run. An older one might be of the model before its change."""
    boards = {key.board: key for key in keys if key.board}
    newest = Run.objects.filter(board__in=boards, model=candidate, hidden=False).first()
    if newest:
        return Table(boards[newest.board])
    tables = (Table(key) for key in keys if not key.board)
    return next((table for table in tables if candidate in table.models), None)


def _compare(result: Gate, table: Table, limits: Limits) -> None:
    names = result["baseline"], result["candidate"]
    before, after = (table.scores[table.models.index(name)] for name in names)
    gaps = (after - before).round(9)
    overall = holds_overall(gaps, table.layout, limits.max_drop)
    result["shared"] = int((~np.isnan(gaps)).sum())
    result["difference"] = figure(overall.difference)
    result["interval"] = list(map(figure, overall.interval)) if overall.interval else None
    result["checks"] = [
        _enough_scores(table, result["candidate"], before, after),
        _check("overall", overall, limits.max_drop),
        *_categories(table, before, gaps, limits.category_drop),
        _failures(table, names, gaps, limits.max_failure_rise),
    ]
    result["passed"] = all(each["passed"] for each in result["checks"])
    for column in sorted(np.flatnonzero(gaps < 0), key=gaps.__getitem__):
        row = table.items[column]
        result["regressed"].append(
            {
                "question_id": row.item.question_id,
                "number": row.number,
                "category": row.item.category,
                "question": row.item.question,
                "baseline": figure(before[column]),
                "candidate": figure(after[column]),
            }
        )


def _enough_scores(table: Table, candidate: str, before: Array, after: Array) -> GateCheck:
    shared = int((~np.isnan(before - after)).sum())
    most = int((~np.isnan([before, after])).sum(1).max())
    needed = max(FEWEST_SCORES, math.ceil(COVERAGE * most))
    run = table.runs.get(candidate)
    # An outage leaves a run with so few scores that it does not take the last one's place.
    if run and run.board.runs.filter(model=candidate, pk__gt=run.pk).exists():
        message = Notice("The candidate's newest run is not on the table; evaluate it again.")
        return {"name": "scores", "passed": False, "message": message}
    if run and _was_edited_since(run):
        message = Notice("The candidate's settings have changed since its run; evaluate it again.")
        return {"name": "scores", "passed": False, "message": message}
    if shared < needed:
        message = _too_few(shared, needed)
    else:
        message = Notice("Both have a score for %(shared)s items.", shared=shared)
    return {"name": "scores", "passed": shared >= needed, "message": message}


def _was_edited_since(run: Run) -> bool:
    model = LanguageModel.objects.filter(name=run.model).first()
    if model is None or "pin" not in run.settings:
        return False
    then = run.settings
    prompt = digest(model.system_prompt) if model.system_prompt else None
    temperature = then.get("own_temperature", model.temperature)
    before = (then["pin"], then.get("system_prompt"), then["max_tokens"], temperature)
    return before != (model.identity(0), prompt, model.max_tokens, model.temperature)


def _categories(table: Table, before: Array, gaps: Array, max_drop: float) -> Iterator[GateCheck]:
    if len(table.layout.categories) < 2:
        return
    for name, columns in table.layout.categories.items():
        shared, known = (int((~np.isnan(each[columns])).sum()) for each in (gaps, before))
        # A provider's filter can take most of one category, and little of the whole.
        needed = max(min(1, known), math.floor(COVERAGE * known))
        if shared < needed:
            yield {"name": f"category:{name}", "passed": False, "message": _too_few(shared, needed)}
        else:
            yield _check(f"category:{name}", holds_in_category(gaps[columns], max_drop), max_drop)


def _too_few(shared: int, needed: int) -> Notice:
    return Notice(
        "Too few scores to tell: both have one for %(shared)s items, and it takes %(needed)s.",
        shared=shared,
        needed=needed,
    )


def _check(name: str, outcome: Outcome, max_drop: float) -> GateCheck:
    if outcome.interval is None:
        return {
            "name": name,
            "passed": outcome.passed,
            "message": Notice("Too few scores to tell."),
        }
    low, high = outcome.interval
    message: str = Notice(
        "The difference is %(difference)s (%(low)s to %(high)s), and the limit is -%(limit)s.",
        difference=f"{outcome.difference:+.2f}",
        low=f"{low:+.2f}",
        high=f"{high:+.2f}",
        limit=f"{max_drop:g}",
    )
    if not outcome.passed and high >= -max_drop:
        message = sentences(message, Notice("Too few scores to tell."))
    return {"name": name, "passed": outcome.passed, "message": message}


def _failures(table: Table, names: tuple[str, str], gaps: Array, max_rise: float) -> GateCheck:
    rows = [table.items[column] for column in np.flatnonzero(~np.isnan(gaps))]
    before, after = (
        sum(any(each.failure for each in table.score_of(name, row).each_sample) for row in rows)
        for name in names
    )
    allowed = before + math.floor(round(max_rise * len(rows), 9))
    message = Notice(
        "Answers that are empty, cut off or name no answer: %(after)s, against the baseline's "
        "%(before)s. The limit is %(allowed)s.",
        after=after,
        before=before,
        allowed=allowed,
    )
    return {"name": "failures", "passed": after <= allowed, "message": message}
