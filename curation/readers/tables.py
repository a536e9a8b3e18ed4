"""Delimited text, as spreadsheets and scripts write it."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from curation.readers.rows import MAX_ROW_CHARACTERS, BadRow, Row

DELIMITERS = ",;\t|"

csv.field_size_limit(MAX_ROW_CHARACTERS)


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    names: list[str]
    # Hand-typed files put a space after each comma, also before an opening quote.
    padded: bool = False


def find_header(head: Sequence[str], recognised: Callable[[list[str]], int]) -> Header:
    """The line with the most recognised names. Titles and a `sep=` line may stand above it."""
    declared = re.fullmatch(r'"?sep=(.)"?[,;\t]*', head[0].rstrip("\r\n"))
    candidates = [
        _header(number, line, delimiter)
        for number, line in enumerate(head, 1)
        if line.strip() and not (declared and number == 1)
        for delimiter in (declared[1] if declared else DELIMITERS)
    ]
    # A row of data may hold a word such as "query" too, so the first of equals wins.
    return max(
        candidates or [Header(1, ",", [])],
        key=lambda header: (recognised(header.names), -header.line, len(header.names)),
    )


def _header(number: int, line: str, delimiter: str) -> Header:
    padded = delimiter != "\t" and f"{delimiter} " in line
    cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=padded))
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(cells, 1):
        name = cell.strip() or f"column {position}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return Header(number, delimiter, names, padded)


def read_table(lines: Iterable[str], header: Header) -> Iterator[Row | BadRow]:
    source = _Lines(islice(enumerate(lines, 1), header.line, None))
    reader = csv.reader(
        source, delimiter=header.delimiter, skipinitialspace=header.padded, strict=True
    )
    width = len(header.names)
    while True:
        source.taken.clear()
        try:
            cells = next(reader, None)
        except csv.Error:
            # A stray quote would swallow the rows below it, so those are read again.
            number, line = source.give_back_all_but_first()
            cells = line.rstrip("\r\n").split(header.delimiter)
            if (
                line.count('"') % 2
                or width not in (1, len(cells))
                or len(line) > MAX_ROW_CHARACTERS
            ):
                yield BadRow(number, "a quote is not closed, or a cell is too long", line)
                continue
        if cells is None:
            return
        number = source.taken[0][0]
        if not any(cell.strip() for cell in cells):
            continue
        if not any(cell.strip() for cell in cells[width:]):
            yield Row(number, dict(zip(header.names, cells, strict=False)))
            continue
        text = "".join(line for _number, line in source.taken)
        if width == 1:
            # With one column, a comma can only be part of the text.
            yield Row(number, {header.names[0]: text.rstrip("\r\n")})
        else:
            yield BadRow(number, f"{len(cells)} cells under a header of {width}", text)


class _Lines:
    """Feeds the CSV reader, and remembers the lines of the record that it is reading."""

    def __init__(self, numbered: Iterator[tuple[int, str]]) -> None:
        self._numbered = numbered
        self._returned: deque[tuple[int, str]] = deque()
        self.taken: list[tuple[int, str]] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        self.taken.append(self._returned.popleft() if self._returned else next(self._numbered))
        return self.taken[-1][1]

    def give_back_all_but_first(self) -> tuple[int, str]:
        self._returned.extendleft(reversed(self.taken[1:]))
        return self.taken[0]
