"""Compiling a suite's report. An edition stores it for good, so it holds no question or answer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.utils import translation

from benchwright.access import Actor
from benchwright.errors import NotFound
from benchwright.judging.verdicts import HIGHEST
from benchwright.notices import Notice
from evaluation.leaderboard.ranking import LeaderboardRow, build_leaderboard
from evaluation.leaderboard.tables import Table, find_table
from evaluation.models import Part, Suite
from evaluation.runs.grading import is_current
from evaluation.suites import agentbench
from evaluation.suites.access import visible_editions, visible_parts
from evaluation.suites.caveats import partial_warning
from evaluation.suites.changes import add_changes
from evaluation.suites.combining import (
    Ability,
    PartReport,
    PartRow,
    PartSource,
    Report,
    best_ways,
    in_tiers,
    is_partial,
    mean_of_parts,
)

FORMAT = 1
# Of the scales "ten" and "percent". AgentBench's overall has no top, and its tasks are in percent.
TOPS = {"ten": HIGHEST, "percent": 100}


class _ScaledPart(NamedTuple):
    # The scale that suits it. Its own scores are out of 10, unless they were imported.
    scale: str
    report: PartReport


def parts_of(actor: Actor, suite: Suite) -> list[Part]:
    parts = visible_parts(actor, suite).select_related("release__project")
    return list(parts.defer("release__record"))


def compile_report(actor: Actor, suite: Suite, parts: Sequence[Part]) -> Report:
    by_ability: dict[str, list[_ScaledPart]] = {}
    models: set[str] = set()
    # What is frozen must not depend on the language of who froze it.
    with translation.override("en"):
        for part in parts:
            scaled = _of_release(actor, part) if part.release else _of_import(part)
            scaled.report["models"] = best_ways(scaled.report["models"], suite.ways)
            by_ability.setdefault(part.ability, []).append(scaled)
            models.update(row["model"] for row in scaled.report["models"])
    abilities = [_ability(name, members, models) for name, members in by_ability.items()]
    last = visible_editions(actor, suite).first()
    add_changes(abilities, last)
    return {
        "format_version": FORMAT,
        "suite": suite.slug,
        "name": suite.name,
        "since": last.version if last else None,
        "models": _ordered(models, abilities),
        "abilities": abilities,
    }


def _of_release(actor: Actor, part: Part) -> _ScaledPart:
    release = part.release
    assert release
    source = PartSource(
        benchmark=release.project.slug,
        version=release.version,
        sha256=release.sha256,
        judge=part.judge,
        prompt="",
    )
    report = PartReport(title=part.title, source=source, categories=[], models=[], warnings=[])
    try:
        table = find_table(actor, release, part.judge, board=part.board_id)
    except NotFound as why:
        report["warnings"] = [str(why)]
        return _ScaledPart("ten", report)
    leaderboard = build_leaderboard(table)
    by_machine = len(table.checked_items) == len(table.items)
    source["judge"] = "" if by_machine else leaderboard["judge"]
    source["prompt"] = leaderboard["prompt"] or ""
    report["categories"] = list(leaderboard["categories"])
    report["models"] = [_part_row(row, len(table.items)) for row in leaderboard["models"]]
    report["warnings"] = [*leaderboard["warnings"], *_warnings(table, report["models"])]
    return _ScaledPart("percent" if by_machine else "ten", report)


def _part_row(row: LeaderboardRow, items: int) -> PartRow:
    part_row: PartRow = {
        "model": row["model"],
        "overall": row["overall"],
        "overall_answered": row["overall_answered"],
        "interval": row["interval"],
        "categories": row["categories"],
        "checked": row["checked"],
        "scored": row["scored"],
        "unscored": row["unscored"],
        "failed": row["failed"],
        "run": row["run"],
        "coverage": round(row["scored"] / items, 4),
        "complete": row["rank"] is not None,
        "scored_as": row["model"],
        "best_of": [],
    }
    if is_partial(part_row):
        part_row["complete"] = False
    return part_row


def _warnings(table: Table, rows: Sequence[PartRow]) -> Iterator[str]:
    partial = [row for row in rows if is_partial(row)]
    if partial:
        yield partial_warning(partial)
    if table.key.only_submissions:
        yield Notice(
            "This table has submitted answers only; no curator has evaluated a model on it."
        )
    if table.key.board and not is_current(table.key.board):
        yield Notice(
            "This table was marked under earlier rules or prompts. For today's, evaluate its "
            "models again, and then remove the release from the suite and add it again."
        )


def _of_import(part: Part) -> _ScaledPart:
    imported = part.imported
    assert imported
    source = PartSource(
        benchmark=part.title,
        version=imported["file"],
        sha256=imported["sha256"],
        judge="",
        prompt="",
    )
    report = PartReport(
        title=part.title,
        source=source,
        categories=list(agentbench.DIVISORS),
        models=[_imported_row(model, scores) for model, scores in imported["scores"].items()],
        warnings=[],
    )
    return _ScaledPart(imported["format"], report)


def _imported_row(model: str, scores: dict[str, float]) -> PartRow:
    overall = agentbench.overall(scores)
    return {
        "model": model,
        "overall": overall,
        "overall_answered": None,
        "interval": None,
        "categories": {task: scores.get(task) for task in agentbench.DIVISORS},
        "checked": {},
        "scored": None,
        "unscored": None,
        "failed": None,
        "run": None,
        "coverage": None,
        "complete": overall is not None,
        "scored_as": model,
        "best_of": [],
    }


def _ability(name: str, parts: list[_ScaledPart], models: set[str]) -> Ability:
    scales = {part.scale for part in parts if part.report["models"]}
    scale = scales.pop() if len(scales) == 1 else "ten"
    reports = [part.report for part in parts]
    if scale == "percent":
        for report in reports:
            for row in report["models"]:
                _to_percent(row)
    rows_by_part = [{row["model"]: row for row in report["models"]} for report in reports]
    means = [mean_of_parts(model, [rows.get(model) for rows in rows_by_part]) for model in models]
    return {
        "name": name,
        "scale": scale,
        "models": in_tiers(means),
        "parts": reports,
        "caveats": [],
        "basis_changed": False,
    }


def _to_percent(row: PartRow) -> None:
    def scaled(score: float | None) -> float | None:
        return None if score is None else round(score * 100 / HIGHEST, 4)

    row["overall"] = scaled(row["overall"])
    row["overall_answered"] = scaled(row["overall_answered"])
    if row["interval"]:
        row["interval"] = [round(end * 100 / HIGHEST, 4) for end in row["interval"]]
    row["categories"] = {name: scaled(score) for name, score in row["categories"].items()}


def _ordered(models: set[str], abilities: list[Ability]) -> list[str]:
    """Those with the most abilities first, and then by their places in them."""
    places: dict[str, list[int]] = {model: [] for model in models}
    for ability in abilities:
        for place, row in enumerate(ability["models"]):
            if row["overall"] is not None:
                places[row["model"]].append(place)
    return sorted(models, key=lambda model: (-len(places[model]), sum(places[model]), model))
