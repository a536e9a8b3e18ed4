"""Delimited text, as spreadsheets and scripts write it."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from benchwright.notices import Notice
from curation.readers.decoding import flaw_in
from curation.readers.headers import header_score, name_columns
from curation.readers.rows import MAX_ROW_CHARACTERS, TEXT, BadRow, Recogniser, Row, Rows

DELIMITERS = ",;\t|"

_SEP_LINE = re.compile(r'"?sep=(?P<delimiter>[^"\r\n])"?[,;\t]*\s*')
_MAX_RETRIED_LINES = 200
_NAME = re.compile(r"[^?？。!！]{0,40}")

csv.field_size_limit(MAX_ROW_CHARACTERS)


@dataclass(frozen=True)
class Header:
    # The line on which it ends: a name may have a line break in it.
    line: int
    delimiter: str
    cells: list[str]
    # Hand-typed files put a space after each comma, also before an opening quote.
    padded: bool
    # The number of non-empty lines above it.
    titles: int
    # The number of cells in each of the next rows.
    widths: list[int]

    @property
    def names(self) -> list[str]:
        return name_columns(self.cells)

    @property
    def heads_a_table(self) -> bool:
        """Whether it is plainly a header, although no name is known. Prose has commas too."""
        even = sum(width == len(self.cells) for width in self.widths) >= 0.8 * len(self.widths)
        wordy = self.padded and any(len(cell.split()) > 2 for cell in self.cells)
        # A form's export has questions as its names, but prose has a space after each comma.
        rigid = not self.padded and len(self.widths) > 1 and set(self.widths) == {len(self.cells)}
        named = rigid or self.delimiter == "\t" or all(_NAME.fullmatch(cell) for cell in self.cells)
        fewest_rows = 2 if self.titles else int(self.padded)
        enough = len(self.widths) >= fewest_rows
        return len(self.cells) > 1 and even and enough and named and not wordy


def find_header(head: Sequence[str], recognised: Recogniser) -> Header | None:
    """The line with the most known names, or else the first that plainly heads a table."""
    declared = _SEP_LINE.fullmatch(head[0])
    starts = [at for at, line in enumerate(head) if line.strip(f'{DELIMITERS}" \r\n')]
    delimiters = DELIMITERS
    if declared:
        delimiters = declared["delimiter"]
        starts = starts[1:]
    candidates = [
        _header(head, start, delimiter, titles)
        for titles, start in enumerate(starts)
        for delimiter in delimiters
    ]

    def score(header: Header) -> int:
        if header.titles and header.padded and not header.heads_a_table:
            # A sentence further down that happens to have ", text," in it.
            return 0
        return header_score(header.cells, header.titles, header.line, recognised)

    # A row of data may hold a word such as "query" too, so the first of equals wins.
    best = max(
        candidates,
        key=lambda header: (score(header), -header.titles, len(header.cells)),
        default=None,
    )
    unknown = next(
        (header for header in candidates if header.titles < 4 and header.heads_a_table), None
    )
    if not best or not score(best):
        return unknown
    # One known name, below a line that plainly heads a table, is likelier to be data.
    if unknown and unknown.titles < best.titles and score(best) < 2:
        return unknown
    return best


def without_header(head: Sequence[str]) -> Header:
    """Columns named by position, for the delimiter that splits the first rows most evenly."""

    def evenness(header: Header) -> int:
        return header.widths.count(len(header.cells)) + 1 if len(header.cells) > 1 else 0

    start = next((at for at, line in enumerate(head) if line.strip()), 0)
    first = max((_header(head, start, delimiter, 0) for delimiter in "\t,;|"), key=evenness)
    if not evenness(first):
        return replace(first, line=0, cells=[TEXT], delimiter=",")
    return replace(first, line=0, cells=[""] * len(first.cells))


def quoted_texts(head: Sequence[str]) -> Header | None:
    """A list of texts as a spreadsheet saves it, in quotes where they have a comma or a break."""
    quoted = re.search(r'^"(?:[^"]|"")*?(?:[,\n]|"")(?:[^"]|"")*+"\r?$', "".join(head)[:5000], re.M)
    if not quoted:
        return None
    return Header(line=0, delimiter=",", cells=[TEXT], padded=False, titles=0, widths=[])


def _header(head: Sequence[str], start: int, delimiter: str, titles: int) -> Header:
    padded = delimiter != "\t" and f"{delimiter} " in head[start]
    reader = csv.reader(head[start:], delimiter=delimiter, skipinitialspace=padded)
    cells = next(reader)
    line = start + reader.line_num
    return Header(line, delimiter, cells, padded, titles, [len(row) for row in reader if any(row)])


def read_table(lines: Iterable[str], header: Header) -> Rows:
    source = _Lines(islice(enumerate(lines, 1), header.line, None))
    reader = csv.reader(
        source, delimiter=header.delimiter, skipinitialspace=header.padded, strict=True
    )
    names = header.names
    width = len(header.cells)
    while True:
        source.start_record()
        try:
            cells = next(reader, None)
        except csv.Error:
            # A stray quote would swallow the rows below it, so those are read again.
            line = source.give_back_all_but_first()
            cells = [
                cell.lstrip(" ") if header.padded else cell
                for cell in line.rstrip("\r\n").split(header.delimiter)
            ]
            if line.count('"') % 2 or width not in (1, len(cells)):
                yield BadRow(
                    source.number, Notice("a quote is not closed, or the row is too long"), line
                )
                continue
        if cells is None:
            return
        text = "".join(source.taken)
        if flaw := flaw_in(text):
            yield BadRow(source.number, flaw, text)
        elif not "".join(cells).strip() or (header.line and cells == header.cells):
            # Files that were joined with `cat` repeat the header.
            continue
        elif not "".join(cells[width:]).strip():
            yield Row(source.number, dict(zip(names, cells, strict=False)), len(text))
        elif width == 1:
            # With one column, a comma can only be part of the text.
            yield Row(source.number, {names[0]: text.rstrip("\r\n")}, len(text))
        else:
            yield BadRow(
                source.number,
                Notice(
                    "%(count)s cells under a header of %(width)s", count=len(cells), width=width
                ),
                text,
            )


class _Lines:
    """Feeds the CSV reader, and remembers the lines of the record that it is reading."""

    def __init__(self, numbered: Iterator[tuple[int, str]]) -> None:
        self._numbered = numbered
        self._returned: deque[tuple[int, str]] = deque()
        self.start_record()

    def start_record(self) -> None:
        self.taken: list[str] = []
        self.number = 0
        self._size = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        # If each returned line could swallow all the rest again, the time would be quadratic.
        if self._size > MAX_ROW_CHARACTERS or (
            self._returned and len(self.taken) > _MAX_RETRIED_LINES
        ):
            raise csv.Error
        number, line = self._returned.popleft() if self._returned else next(self._numbered)
        self.number = self.number or number
        self._size += len(line)
        self.taken.append(line)
        return line

    def give_back_all_but_first(self) -> str:
        _first, *rest = enumerate(self.taken, self.number)
        self._returned.extendleft(reversed(rest))
        del self.taken[1:]
        return self.taken[0]
