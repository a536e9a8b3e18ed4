"""Excel workbooks. Every visible sheet that has the wanted header is read."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime, time
from itertools import islice
from typing import IO, Any, NamedTuple

from benchwright.notices import Notice
from curation.readers.headers import HEAD_ROWS, header_score, name_columns, titles_warning
from curation.readers.rows import TEXT, Hints, Layout, Recogniser, Row, Rows, Unreadable
from curation.readers.unpacking import require_size, seekable, size_of

# A workbook's strings are all held in memory.
MAX_WORKBOOK_BYTES = 1024**3

_NUMBER_FORMAT = re.compile(r"(?P<number>0+(?:\.(?P<decimals>0+))?)(?P<percent>%?)")
_ESCAPE = re.compile("_x(00[01][0-9A-F])_")


class _SheetRow(NamedTuple):
    line: int
    cells: list[str]


def workbook_layout(file: IO[bytes], recognised: Recogniser, hints: Hints) -> Layout:
    headers: dict[str, _SheetRow] = {}
    unknown: dict[str, list[str]] = {}
    notes = []
    with _open(file) as workbook:
        for sheet in workbook.worksheets:
            head = list(islice(_filled_rows(sheet), HEAD_ROWS))
            if not head:
                continue
            scores = [
                header_score(cells, at, line, recognised) for at, (line, cells) in enumerate(head)
            ]
            width = max(len(cells) for _line, cells in head)
            visible = sheet.sheet_state == "visible"
            if visible and (hints.plain or hints.no_header):
                names = [TEXT] if hints.plain or width == 1 else [""] * width
                headers[sheet.title] = _SheetRow(0, names)
            elif visible and max(scores):
                titles = scores.index(max(scores))
                headers[sheet.title] = head[titles]
                notes += titles_warning(titles, head[titles].line)
            else:
                unknown[sheet.title] = max((cells for _line, cells in head[:5]), key=len)
    if not headers and not unknown:
        raise Unreadable(Notice("is empty"))
    notes += [
        Notice(
            "has a sheet “%(title)s” that is hidden or lacks the column; it was not read",
            title=title,
        )
        for title in unknown
    ]

    def rows() -> Rows:
        with _open(file) as workbook:
            for title, (header_line, header) in headers.items():
                sheet_name = title if len(headers) > 1 else ""
                for line, cells in _filled_rows(workbook[title]):
                    if line > header_line:
                        names = name_columns(header + [""] * (len(cells) - len(header)))
                        fields = dict(zip(names, cells + [""] * len(header), strict=False))
                        yield Row(line, fields, sum(map(len, cells)), sheet_name)

    tables = [header for _line, header in headers.values()] or list(unknown.values())
    names = list(dict.fromkeys(name for header in tables for name in name_columns(header)))
    return Layout("xlsx", rows, names=names, warnings=notes)


@contextmanager
def _open(file: IO[bytes]) -> Iterator[Any]:
    import openpyxl

    with seekable(file) as plain:
        try:
            with zipfile.ZipFile(plain) as archive:
                if not any(name.startswith("xl/") for name in archive.namelist()):
                    raise Unreadable(
                        Notice("is a zip archive, and not an xlsx workbook; unpack it first")
                    )
                size = sum(entry.file_size for entry in archive.infolist())
                require_size(size, size_of(file), MAX_WORKBOOK_BYTES)
                if archive.testzip():
                    raise zipfile.BadZipFile
            # Its warnings are about styles and extensions, which are not read here.
            warnings.filterwarnings("ignore", module="openpyxl")
            with closing(openpyxl.load_workbook(plain, read_only=True, data_only=True)) as workbook:
                yield workbook
        except Unreadable:
            raise
        # The zip, XML and workbook layers each have errors of their own.
        except Exception as error:
            raise Unreadable(Notice("is a damaged or incomplete Excel workbook")) from error


def _filled_rows(sheet: Any) -> Iterator[_SheetRow]:
    # Some programs write a wrong size, and the rows beyond it would be lost.
    sheet.reset_dimensions()
    for line, row in enumerate(sheet.iter_rows(), 1):
        cells = [_as_shown(cell) for cell in row]
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield _SheetRow(line, cells)


def _as_shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime | date | time):
        return value.isoformat().removesuffix("T00:00:00")
    if not isinstance(value, int | float):
        return str(value)
    # What was typed as 007, 3.50 or 50% is stored as a number with a format.
    if shape := _NUMBER_FORMAT.fullmatch(cell.number_format or ""):
        percent = shape["percent"]
        number = value * 100 if percent else value
        places = len(shape["decimals"] or "")
        if abs(round(number, places) - number) < 1e-9:
            width = len(shape["number"])
            return f"{number:0{width}.{places}f}{percent}"
    return str(value) if isinstance(value, int) else f"{value:.15g}"
