"""An Excel workbook in which all text is text."""

import re
import tempfile
import zipfile
from datetime import datetime
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.writer.excel import ExcelWriter

from benchwright.errors import Refused
from benchwright.items.content import NEWER_FIELDS
from benchwright.notices import Notice
from exports.formats.archive import pack
from exports.formats.bundle import Bundle
from exports.formats.item import QuestionId
from exports.formats.table import CELL_UNITS, is_too_long, rows_of

CARRIES = NEWER_FIELDS

_MAX_ROWS = 1_048_576
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_CUT = " […cut]"


def write(bundle: Bundle, folder: Path) -> None:
    if sum(bundle.record["splits"][split] for split in bundle.splits) >= _MAX_ROWS:
        raise Refused(
            Notice(
                "A sheet has at most %(most)s rows; choose another format.", most=f"{_MAX_ROWS:,}"
            )
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("items")
    sheet.freeze_panes = "A2"
    for row in rows_of(bundle):
        sheet.append([_cell(sheet, _fitted(bundle, value, row[0])) for value in row])
    # `save` would stamp the time on the workbook and on each of its parts.
    book.properties.created = book.properties.modified = datetime.fromisoformat(
        bundle.record["date"]
    )
    with tempfile.TemporaryFile() as stamped:
        ExcelWriter(book, zipfile.ZipFile(stamped, "w")).save()
        with zipfile.ZipFile(stamped) as parts, (folder / f"{bundle.stem}.xlsx").open("wb") as out:
            pack(
                out,
                ((part.filename, part.file_size, parts.open(part)) for part in parts.infolist()),
            )


def _fitted(bundle: Bundle, value: QuestionId, question_id: QuestionId) -> QuestionId:
    if isinstance(value, int):
        return value
    value, replaced = _ILLEGAL.subn("\ufffd", value)
    if replaced:
        bundle.warn(
            Notice("A control character that Excel refuses is replaced, in the items"), question_id
        )
    if "\r" in value:
        bundle.warn(
            Notice("A carriage return is read back as a line feed, in the items"), question_id
        )
    # Excel reads _x0041_ as an escape, unless its first sign is escaped in turn.
    value = _ESCAPE.sub("_x005F_", value)
    if is_too_long(value):
        bundle.warn(Notice("A cell is too long for Excel and is cut, in the items"), question_id)
        kept = value.encode("utf-16-le")[: 2 * (CELL_UNITS - len(_CUT))]
        return kept.decode("utf-16-le", "ignore") + _CUT
    return value


def _cell(sheet: Any, value: QuestionId) -> Any:
    if not (isinstance(value, str) and value.startswith(("=", "#"))):
        # An empty cell is quicker left out.
        return None if value == "" else value
    # Or "=1+1" would be a formula, and "#N/A" an error.
    cell = WriteOnlyCell(sheet, value)
    cell.data_type = "s"
    return cell
