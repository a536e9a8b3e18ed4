"""One file, from its bytes to parsed rows."""

import json
import re
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import IO, Any, Generic, TypeVar

from benchwright.errors import Refused
from benchwright.text import storable
from curation.readers import json_rows, tables
from curation.readers.columns import Schema
from curation.readers.decoding import detect_encoding, read_lines
from curation.readers.rows import BadRow, Invalid, Row, Unreadable

T = TypeVar("T")

_HEAD_LINES = 30
_SAMPLE_ROWS = 1000
_NAMED_COLUMNS = 20


@dataclass(frozen=True, slots=True)
class Parsed(Generic[T]):
    line: int
    value: T


class Reading(Generic[T]):
    """Construction detects the encoding, format and columns, or refuses the file.

    `parse` gets a row's known fields and its other cells, and may raise `Invalid`.
    """

    def __init__(
        self,
        file: IO[bytes],
        name: str,
        schema: Schema,
        parse: Callable[[dict[str, Any], dict[str, Any]], T],
        encoding: str = "",
    ) -> None:
        self._file, self._name, self._schema, self._parse = file, name, schema, parse
        with self._refusing():
            self.encoding = detect_encoding(file, encoding)
            with closing(read_lines(file, self.encoding.name)) as lines:
                head = list(islice(lines, _HEAD_LINES))
                # Reading to the end refuses an overlong line now, not halfway through an import.
                self.lines = len(head) + sum(1 for _line in lines)
            self.format = _detect_format(head)
            self._header = tables.find_header(head, self._recognised)
            self.columns = self._map_columns()

    @property
    def warnings(self) -> list[str]:
        if not self.encoding.guessed:
            return []
        return [
            f"{self._name} is not UTF-8 and was read as {self.encoding.name}; "
            "if its text looks wrong, name the right one with --encoding."
        ]

    def __iter__(self) -> Iterator[Parsed[T] | BadRow]:
        # Rows of JSON need not have the same keys, so each set of keys is matched on its own.
        match = lru_cache(maxsize=256)(self._schema.match)
        with self._refusing():
            for row in self._rows():
                yield (
                    row if isinstance(row, BadRow) else self._parsed(row, match(tuple(row.fields)))
                )

    def _parsed(self, row: Row, columns: dict[str, str]) -> Parsed[T] | BadRow:
        others = dict(row.fields)
        known = {field: others.pop(column) for field, column in columns.items()}
        try:
            return Parsed(row.line, self._parse(known, others))
        except Invalid as reason:
            return BadRow(row.line, str(reason), json.dumps(row.fields, ensure_ascii=False))
        except RecursionError:
            return BadRow(row.line, "nested too deeply", "")

    def _rows(self) -> Generator[Row | BadRow, None, None]:
        with closing(read_lines(self._file, self.encoding.name)) as lines:
            if self.format == "jsonl":
                yield from json_rows.read_json_lines(lines)
            elif self.format == "json":
                yield from json_rows.read_json_document(lines)
            else:
                yield from tables.read_table(lines, self._header)

    def _recognised(self, names: list[str]) -> int:
        columns = self._schema.match(names)
        return len(columns) + (len(self._schema.aliases) if self._schema.required in columns else 0)

    def _map_columns(self) -> dict[str, str]:
        with closing(self._rows()) as rows:
            sample = list(islice(rows, _SAMPLE_ROWS))
            if self.format == "json":
                # A document has no next line to recover at, so a flaw anywhere refuses all of it.
                deque(rows, maxlen=0)
        names = list({name: 0 for row in sample if isinstance(row, Row) for name in row.fields})
        if self.format == "csv":
            names = self._header.names
        columns = self._schema.match(names)
        if not names and sample and isinstance(first := sample[0], BadRow):
            raise Unreadable(f"has no readable row; line {first.line} is {first.reason}")
        if names and self._schema.required not in columns:
            listed = ", ".join(f"“{name[:40]}”" for name in names[:_NAMED_COLUMNS])
            raise Unreadable(f"has the columns {listed}; {self._schema.remedy}")
        if not sample:
            raise Unreadable("has no rows")
        return {field: storable(column) for field, column in columns.items()}

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except Unreadable as cause:
            raise Refused(storable(f"{self._name} {cause}.")) from cause


def _detect_format(head: list[str]) -> str:
    lines = [line.strip() for line in head if line.strip()]
    if not lines:
        raise Unreadable("is empty")
    if re.match(r'\[\s*([{"\]]|$)', lines[0]) and not _is_object(lines[min(1, len(lines) - 1)]):
        return "json"
    if lines[0] in ("[", "{"):
        return "json"
    # A broken first row must not turn the rest into a table.
    if lines[0].startswith("{") or sum(map(_is_object, lines)) * 2 >= len(lines):
        return "jsonl"
    return "csv"


def _is_object(line: str) -> bool:
    return line.startswith("{") and line.endswith("}")
