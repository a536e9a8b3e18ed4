"""A report as a page, and an edition as a file."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header

from benchwright.spreadsheets import csv_lines
from evaluation.leaderboard.accuracy import accuracy_tables
from evaluation.leaderboard.display import category_label
from evaluation.leaderboard.downloads import inline_styles
from evaluation.leaderboard.radar import MOST_SERIES, radar
from evaluation.models import Edition
from evaluation.suites.caveats import change_notes, has_doubtful_change
from evaluation.suites.combining import Ability, Report
from evaluation.suites.report import TOPS

FORMATS = {"html": "text/html", "csv": "text/csv"}
_COLUMNS = (
    *("edition", "ability", "scale", "part", "category", "model", "score", "low", "high", "tier"),
    *("change", "complete", "scored_as", "best_of", "run", "version", "sha256", "judge", "prompt"),
)
_DETAILS = ("coverage", "overall_answered", "failed", "caveats")


def page_context(report: Report, edition: Edition | None = None) -> dict[str, Any]:
    abilities = [_ability_context(ability) for ability in report["abilities"]]
    rows = [{row["model"]: row for row in ability["models"]} for ability in abilities]
    withdrawn = edition.releases.exclude(withdrawn_at=None) if edition else None
    return {
        "report": report,
        "edition": edition,
        "has_details": _has_details(report),
        "abilities": abilities,
        "overview": [
            (
                model,
                [
                    (by_model[model], ability)
                    for by_model, ability in zip(rows, abilities, strict=True)
                ],
            )
            for model in report["models"]
        ],
        "withdrawn": [f"{each.project.slug} {each.version}" for each in withdrawn or []],
    }


def as_text(edition: Edition, format: str) -> str:
    if format == "csv":
        columns = _COLUMNS + _DETAILS if _has_details(edition.report) else _COLUMNS
        rows = ([row.get(name) for name in columns] for row in _csv_rows(edition))
        return "".join(csv_lines([columns, *rows]))
    context = page_context(edition.report, edition)
    context["styles"] = inline_styles()
    return render_to_string("evaluation/suite_file.html", context)


def download(edition: Edition, format: str) -> HttpResponse:
    name = f"{edition.suite.slug}-{edition.version}.{format}"
    return HttpResponse(
        as_text(edition, format),
        content_type=f"{FORMATS[format]}; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def _has_details(report: Report) -> bool:
    """An edition of 0.1.0 has none, and its files keep the columns that they had."""
    return all("caveats" in ability for ability in report["abilities"])


def _ability_context(ability: Ability) -> dict[str, Any]:
    scored = [
        {**row, "doubtful_change": has_doubtful_change(row, ability)}
        for row in ability["models"]
        if row["overall"] is not None
    ]
    top = TOPS.get(ability["scale"]) or max(
        [1, *(row["overall"] or 0 for row in ability["models"])]
    )
    category_top = TOPS.get(ability["scale"], TOPS["percent"])
    parts = []
    for part in ability["parts"]:
        series = {
            row["model"]: list(row["categories"].values()) for row in part["models"][:MOST_SERIES]
        }
        chart = radar(list(map(category_label, part["categories"])), series, category_top)
        parts.append(
            {**part, "radar": series and chart, "accuracy_tables": accuracy_tables(part["models"])}
        )
    return {
        **ability,
        "parts": parts,
        "top": top,
        "category_top": category_top,
        "places": 1 if ability["scale"] == "percent" else 2,
        "category_places": 2 if ability["scale"] == "ten" else 1,
        "scored": scored,
        "change_notes": list(change_notes(ability)),
        "missing": [row["model"] for row in ability["models"] if row["overall"] is None],
    }


def _csv_rows(edition: Edition) -> Iterator[dict[str, Any]]:
    """One row for each score. An ability's has no part, and a part's has no category."""
    only_of_overall = dict.fromkeys(["low", "high", "coverage", "overall_answered", "failed"])
    for ability in edition.report["abilities"]:
        scale = ability["scale"]
        of_ability = {"edition": edition.version, "ability": ability["name"], "scale": scale}
        for row in ability["models"]:
            yield of_ability | _flattened(row)
        category_scale = scale if scale in TOPS else "percent"
        for part in ability["parts"]:
            of_part = of_ability | part["source"] | {"part": part["title"]}
            for row in part["models"]:
                overall = of_part | _flattened(row)
                yield overall
                for name, score in row["categories"].items():
                    category = {"category": category_label(name), "scale": category_scale}
                    yield overall | category | only_of_overall | {"score": score}


def _flattened(row: Mapping[str, Any]) -> dict[str, Any]:
    low, high = row["interval"] or [None, None]
    return {
        **row,
        "score": row["overall"],
        "low": low,
        "high": high,
        "best_of": ", ".join(row.get("best_of", [])),
        "caveats": ", ".join(row.get("caveats", [])),
    }
