"""A leaderboard as a file."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from benchwright.spreadsheets import csv_lines
from evaluation.leaderboard.accuracy import accuracy_tables
from evaluation.leaderboard.wording import interval_of, rank_of, two_places
from exports.releases.card import escaped, markdown_table

Board = dict[str, Any]
FORMATS = {"csv": ("csv", "text/csv"), "markdown": ("md", "text/markdown")}
_FACTS = ("version", "split", "judge", "prompt", "sha256")
_DETAILS = ("overall_answered", "failed", "advice", "oldest_answer_at", "newest_answer_at")
_PARTS = {"groups": "group", "categories": "category", "dimensions": "dimension"}


def as_text(board: Board, format: str) -> str:
    return "".join(csv_lines(_csv_rows(board))) if format == "csv" else _markdown(board)


def download(slug: str, board: Board, format: str) -> HttpResponse:
    suffix, kind = FORMATS[format]
    disposition = content_disposition_header(
        True, f"{slug}-{board['version']}-leaderboard.{suffix}"
    )
    return HttpResponse(
        as_text(board, format),
        content_type=f"{kind}; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )


def _columns(board: Board) -> list[tuple[str, str]]:
    names = ((part, name) for part in _PARTS for each in board["models"] for name in each[part])
    return list(dict.fromkeys(names))


def _csv_rows(board: Board) -> Iterator[list[object]]:
    columns = _columns(board)
    plain = ["model", "rank", "tied", "overall"]
    counts = ["scored", "unscored", "cut_off"]
    checked = [(sheet, key) for sheet in accuracy_tables(board["models"]) for key in sheet.headings]
    yield [
        *(*plain, "low", "high", *counts),
        *(f"{_PARTS[part]}:{name}" for part, name in columns),
        *(f"{sheet.kind}:{key}" for sheet, key in checked),
        *_FACTS,
        *_DETAILS,
    ]
    for each in board["models"]:
        yield [
            *(each[name] for name in plain),
            *(each["interval"] or [None, None]),
            *(each[name] for name in counts),
            *(each[part].get(name) for part, name in columns),
            *(sheet.rows[each["model"]].get(key) for sheet, key in checked),
            *(board[name] for name in _FACTS),
            *(each[name] for name in _DETAILS),
        ]


def _markdown(board: Board) -> str:
    columns = _columns(board)
    headings = ["Rank", "Model", "Overall", "95% interval", "Scored", "Failed", "Without failures"]
    headings += [escaped(name or "Uncategorised") for _part, name in columns]
    rows = (
        [
            rank_of(each),
            each["model"],
            two_places(each["overall"]),
            interval_of(each),
            f"{each['scored']} of {board['items']}",
            str(each["failed"]),
            two_places(each["overall_answered"]),
            *(two_places(each[part].get(name)) for part, name in columns),
        ]
        for each in board["models"]
    )
    facts = "; ".join(f"{name}: {board[name]}" for name in _FACTS if board[name])
    notes = [f"Scores are out of 10, and = marks a tie. {facts}.", *board["warnings"]]
    notes += board["notes"]
    sheets = (
        markdown_table([sheet.title, *sheet.headings.values()], sheet.lines)
        for sheet in accuracy_tables(board["models"])
    )
    return "\n\n".join([markdown_table(headings, rows), *sheets, *map(escaped, notes)]) + "\n"
