"""CSV that Excel opens as UTF-8, and as text."""

from collections.abc import Iterator
from pathlib import Path

from benchwright.items.content import NEWER_FIELDS
from benchwright.notices import Notice
from benchwright.spreadsheets import csv_lines, looks_like_formula
from exports.formats.bundle import Bundle
from exports.formats.item import QuestionId
from exports.formats.table import is_too_long, rows_of

CARRIES = NEWER_FIELDS


def write(bundle: Bundle, folder: Path) -> None:
    with (folder / f"{bundle.stem}.csv").open("w", encoding="utf-8", newline="") as file:
        file.writelines(csv_lines(_checked(bundle)))


def _checked(bundle: Bundle) -> Iterator[list[QuestionId]]:
    for row in rows_of(bundle):
        question_id = row[0]
        if any(map(looks_like_formula, row)):
            bundle.warn(
                Notice("An apostrophe keeps a cell from becoming a formula, in the items"),
                question_id,
            )
        if any(map(is_too_long, row)):
            bundle.warn(
                Notice("A cell is whole here, but too long for Excel, in the items"), question_id
            )
        yield row
