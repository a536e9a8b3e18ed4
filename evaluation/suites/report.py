"""A suite's figures as they stand. An edition stores this, so it holds no question or answer."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from benchwright.access import Actor
from benchwright.errors import NotFound
from benchwright.judging.verdicts import HIGHEST
from evaluation.leaderboard.standings import leaderboard
from evaluation.leaderboard.tables import Table, find_table
from evaluation.models import Part, Suite
from evaluation.runs.grading import is_current
from evaluation.suites import agentbench
from evaluation.suites.access import visible_editions, visible_parts
from evaluation.suites.caveats import partial_warning
from evaluation.suites.changes import add_changes
from evaluation.suites.combining import (
    Row,
    best_ways,
    in_tiers,
    is_partial,
    item_count,
    mean_of_parts,
)

FORMAT = 1
Report = dict[str, Any]
# Of the scales "ten" and "percent". AgentBench's overall has no top, and its tasks are in percent.
TOPS = {"ten": HIGHEST, "percent": 100}
_KEPT = (
    *("model", "overall", "overall_answered", "interval", "categories", "checked"),
    *("scored", "unscored", "failed", "run"),
)


def parts_of(actor: Actor, suite: Suite) -> list[Part]:
    parts = visible_parts(actor, suite).select_related("release__project")
    return list(parts.defer("release__record"))


def compile_report(actor: Actor, suite: Suite, parts: Sequence[Part]) -> Report:
    by_ability: dict[str, list[Report]] = {}
    # What is frozen must not depend on who froze it.
    with translation.override("en"):
        for part in parts:
            figures = _of_release(actor, part) if part.release else _of_import(part)
            figures["models"] = best_ways(figures["models"], suite.ways)
            by_ability.setdefault(part.ability, []).append({"title": part.title, **figures})
    models = {row["model"] for own in by_ability.values() for p in own for row in p["models"]}
    abilities = [_ability(name, own, models) for name, own in by_ability.items()]
    last = visible_editions(actor, suite).first()
    add_changes(abilities, last)
    return {
        "format_version": FORMAT,
        "suite": suite.slug,
        "name": suite.name,
        "since": last and last.version,
        "models": _ordered(models, abilities),
        "abilities": abilities,
    }


def _of_release(actor: Actor, part: Part) -> Report:
    release = part.release
    assert release
    source = {"benchmark": release.project.slug, "version": release.version}
    source |= {"sha256": release.sha256, "judge": part.judge, "prompt": ""}
    try:
        table = find_table(actor, release, part.judge, board=part.board_id)
    except NotFound as why:
        return {
            "source": source,
            "scale": "ten",
            "categories": [],
            "models": [],
            "warnings": [str(why)],
        }
    board = leaderboard(table)
    by_machine = len(table.checked) == len(table.items)
    source |= {"judge": "" if by_machine else board["judge"], "prompt": board["prompt"] or ""}
    rows = [_row(standing) for standing in board["models"]]
    return {
        "source": source,
        "scale": "percent" if by_machine else "ten",
        "categories": list(board["categories"]),
        "models": rows,
        "warnings": [*board["warnings"], *_warnings(table, rows)],
    }


def _row(standing: Row) -> Row:
    row = {name: standing[name] for name in _KEPT}
    row["coverage"] = round(row["scored"] / item_count(row), 4)
    row["complete"] = standing["rank"] is not None and not is_partial(row)
    return row


def _warnings(table: Table, rows: Sequence[Row]) -> Iterator[str]:
    partial = [row for row in rows if is_partial(row)]
    if partial:
        yield partial_warning(partial)
    if table.heading.only_submissions:
        yield _("This table has submitted answers only; no curator has evaluated a model on it.")
    if table.heading.board and not is_current(table.heading.board):
        yield _(
            "This table was marked under earlier rules or prompts. For today's, evaluate its "
            "models again, and then remove the release from the suite and add it again."
        )


def _of_import(part: Part) -> Report:
    imported = part.imported
    assert imported
    rows = [
        {
            **dict.fromkeys(_KEPT),
            "model": model,
            "overall": agentbench.overall(scores),
            "categories": {task: scores.get(task) for task in agentbench.DIVISORS},
            "checked": {},
            "coverage": None,
            "complete": agentbench.overall(scores) is not None,
        }
        for model, scores in imported["scores"].items()
    ]
    source = {"benchmark": part.title, "version": imported["file"], "sha256": imported["sha256"]}
    return {
        "source": source | {"judge": "", "prompt": ""},
        "scale": imported["format"],
        "categories": list(agentbench.DIVISORS),
        "models": rows,
        "warnings": [],
    }


def _ability(name: str, parts: list[Report], models: set[str]) -> Report:
    scales = {part["scale"] for part in parts if part["models"]}
    scale = scales.pop() if len(scales) == 1 else "ten"
    for part in parts:
        del part["scale"]
        for row in part["models"] if scale == "percent" else []:
            _to_percent(row)
    found = [{row["model"]: row for row in part["models"]} for part in parts]
    rows = (mean_of_parts(model, [own.get(model) for own in found]) for model in models)
    return {"name": name, "scale": scale, "models": in_tiers(rows), "parts": parts}


def _to_percent(row: Row) -> None:
    def scaled(score: float | None) -> float | None:
        return None if score is None else round(score * 100 / HIGHEST, 4)

    row["overall"] = scaled(row["overall"])
    row["overall_answered"] = scaled(row["overall_answered"])
    row["interval"] = row["interval"] and [scaled(end) for end in row["interval"]]
    row["categories"] = {name: scaled(score) for name, score in row["categories"].items()}


def _ordered(models: set[str], abilities: list[Report]) -> list[str]:
    """Those with the most abilities first, and then by their places in them."""
    places: dict[str, list[int]] = {model: [] for model in models}
    for ability in abilities:
        for place, row in enumerate(ability["models"]):
            places[row["model"]] += [place] * (row["overall"] is not None)
    return sorted(models, key=lambda model: (-len(places[model]), sum(places[model]), model))
