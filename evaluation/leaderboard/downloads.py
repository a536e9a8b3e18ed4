"""A leaderboard as a file."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header

from benchwright.models import Project
from benchwright.spreadsheets import csv_lines
from evaluation.leaderboard.accuracy import accuracy_tables
from evaluation.leaderboard.display import interval_of, rank_of, two_places
from exports.releases.markdown import escaped, markdown_table

# A `Leaderboard`. Its keys are held in variables here, which a `TypedDict` does not allow.
Figures = Mapping[str, Any]
FORMATS = {
    "csv": ("csv", "text/csv"),
    "markdown": ("md", "text/markdown"),
    "html": ("html", "text/html"),
}
_STYLES = ("base", "layout", "components", "scores")
_FACTS = ("version", "split", "judge", "prompt", "sha256")
_DETAILS = ("overall_answered", "failed", "advice", "oldest_answer_at", "newest_answer_at")
_PARTS = {"groups": "group", "categories": "category", "dimensions": "dimension"}


def as_text(leaderboard: Figures, format: str, title: str) -> str:
    if format == "html":
        context = {
            "title": title,
            "leaderboard": leaderboard,
            "styles": inline_styles(),
            "accuracy_tables": accuracy_tables(leaderboard["models"]),
        }
        return render_to_string("evaluation/leaderboard_file.html", context)
    return "".join(csv_lines(_csv_rows(leaderboard))) if format == "csv" else _markdown(leaderboard)


def inline_styles() -> str:
    """For a page that is one file."""
    paths = (Path(str(finders.find(f"benchwright/{name}.css"))) for name in _STYLES)
    return "\n".join(path.read_text("utf-8") for path in paths)


def download(project: Project, leaderboard: Figures, format: str) -> HttpResponse:
    suffix, kind = FORMATS[format]
    disposition = content_disposition_header(
        True, f"{project.slug}-{leaderboard['version']}-leaderboard.{suffix}"
    )
    return HttpResponse(
        as_text(leaderboard, format, project.name),
        content_type=f"{kind}; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )


def _columns(leaderboard: Figures) -> list[tuple[str, str]]:
    """Each is one of `_PARTS`, and the name of a group, category or dimension."""
    rows = leaderboard["models"]
    names = ((part, name) for part in _PARTS for row in rows for name in row[part])
    return list(dict.fromkeys(names))


def _csv_rows(leaderboard: Figures) -> Iterator[list[object]]:
    columns = _columns(leaderboard)
    leading = ["model", "rank", "tied", "overall"]
    counts = ["scored", "unscored", "cut_off"]
    checked = [
        (accuracy, key)
        for accuracy in accuracy_tables(leaderboard["models"])
        for key in accuracy.headings
    ]
    yield [
        *(*leading, "low", "high", *counts),
        *(f"{_PARTS[part]}:{name}" for part, name in columns),
        *(f"{accuracy.kind}:{key}" for accuracy, key in checked),
        *_FACTS,
        *_DETAILS,
        *(f"{leaderboard['by']}:{each['value']}" for each in leaderboard["slices"]),
        *["weight"] * bool(leaderboard["weight"]),
    ]
    for row in leaderboard["models"]:
        yield [
            *(row[name] for name in leading),
            *(row["interval"] or [None, None]),
            *(row[name] for name in counts),
            *(row[part].get(name) for part, name in columns),
            *(accuracy.rows[row["model"]].get(key) for accuracy, key in checked),
            *(leaderboard[name] for name in _FACTS),
            *(row[name] for name in _DETAILS),
            *(each["scores"][row["model"]] for each in leaderboard["slices"]),
            *filter(None, [leaderboard["weight"]]),
        ]


def _markdown(leaderboard: Figures) -> str:
    columns = _columns(leaderboard)
    headings = ["Rank", "Model", "Overall", "95% interval", "Scored", "Failed", "Without failures"]
    headings += [escaped(name or "Uncategorised") for _part, name in columns]
    headings += [escaped(f"{leaderboard['by']}={each['value']}") for each in leaderboard["slices"]]
    rows = (
        [
            rank_of(row),
            row["model"],
            two_places(row["overall"]),
            interval_of(row),
            f"{row['scored']} of {leaderboard['items']}",
            str(row["failed"]),
            two_places(row["overall_answered"]),
            *(two_places(row[part].get(name)) for part, name in columns),
            *(two_places(each["scores"][row["model"]]) for each in leaderboard["slices"]),
        ]
        for row in leaderboard["models"]
    )
    facts = "; ".join(f"{name}: {leaderboard[name]}" for name in _FACTS if leaderboard[name])
    notes = [f"Scores are out of 10, and = marks a tie. {facts}.", *leaderboard["warnings"]]
    notes += leaderboard["notes"]
    accuracies = (
        markdown_table([accuracy.title, *accuracy.headings.values()], accuracy.lines)
        for accuracy in accuracy_tables(leaderboard["models"])
    )
    return "\n\n".join([markdown_table(headings, rows), *accuracies, *map(escaped, notes)]) + "\n"
