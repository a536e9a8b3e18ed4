"""A suite's figures as they stand. An edition stores this, so it holds no question or answer."""

from collections.abc import Sequence
from typing import Any

from django.utils import translation

from benchwright.access import Actor
from benchwright.errors import NotFound
from benchwright.judging.verdicts import HIGHEST
from evaluation.leaderboard.standings import leaderboard
from evaluation.leaderboard.tables import find_table
from evaluation.models import Edition, Part, Suite
from evaluation.suites import agentbench
from evaluation.suites.access import visible_editions
from evaluation.suites.combining import Row, best_ways, in_tiers, mean_of_parts

FORMAT = 1
Report = dict[str, Any]
# Of the scales "ten" and "percent". AgentBench's overall has no top, and its tasks are in percent.
TOPS = {"ten": HIGHEST, "percent": 100}
_KEPT = ("model", "overall", "interval", "categories", "checked", "scored", "unscored", "run")
# What must be the same for a change to be the model's own.
_BASIS = ("benchmark", "content", "judge", "prompt")


def parts_of(suite: Suite) -> list[Part]:
    parts = suite.parts.select_related("release__project")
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
    _compare(abilities, last)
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
    return {
        "source": source,
        "scale": "percent" if by_machine else "ten",
        "categories": list(board["categories"]),
        "models": [
            {name: each[name] for name in _KEPT} | {"complete": each["rank"] is not None}
            for each in board["models"]
        ],
        "warnings": board["warnings"],
    }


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
    row["interval"] = row["interval"] and [scaled(end) for end in row["interval"]]
    row["categories"] = {name: scaled(score) for name, score in row["categories"].items()}


def _compare(abilities: list[Report], last: Edition | None) -> None:
    """Only where the benchmarks are the same ones. Another version of one is said to be so."""
    before = {each["name"]: each for each in last.report["abilities"]} if last else {}
    for ability in abilities:
        old = before.get(ability["name"])
        if old and (old["scale"], _basis(old, 1)) != (ability["scale"], _basis(ability, 1)):
            old = None
        ability["basis_changed"] = bool(old and _basis(old) != _basis(ability))
        scores = {row["model"]: row["overall"] for row in old["models"]} if old else {}
        for row in ability["models"]:
            pair = row["overall"], scores.get(row["model"])
            row["change"] = None if None in pair else round(pair[0] - pair[1], 4)


def _basis(ability: Report, depth: int = len(_BASIS)) -> list[list[str]]:
    # An imported file differs whenever a score does, and is still of the same benchmark.
    own = ability["scale"] in TOPS
    sources = [p["source"] | {"content": p["source"]["sha256"] * own} for p in ability["parts"]]
    return sorted([source[name] for name in _BASIS[:depth]] for source in sources)


def _ordered(models: set[str], abilities: list[Report]) -> list[str]:
    """Those with the most abilities first, and then by their places in them."""
    places: dict[str, list[int]] = {model: [] for model in models}
    for ability in abilities:
        for place, row in enumerate(ability["models"]):
            places[row["model"]] += [place] * (row["overall"] is not None)
    return sorted(models, key=lambda model: (-len(places[model]), sum(places[model]), model))
