"""One file, from its bytes to parsed rows."""

import dataclasses
import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import IO, Any, Generic, TypeVar

from benchwright.errors import Refused
from benchwright.notices import Notice, clauses, rewritten
from benchwright.text import storable
from curation.readers.columns import Schema, Several
from curation.readers.formats import detect_layout
from curation.readers.members import with_members_as_rows
from curation.readers.rows import BadRow, Hints, Invalid, Row, Unreadable, Withheld
from curation.readers.unpacking import size_of

T = TypeVar("T")

_SAMPLE_ROWS = 1000
_NAMED_COLUMNS = 20
_MAX_NAMES = 500


@dataclass(slots=True)
class Cells:
    """A row, split into the schema's fields and the rest. `columns` says where each field was."""

    known: dict[str, Any]
    others: dict[str, Any]
    columns: dict[str, str]
    # The row as the file has it.
    whole: dict[str, Any] = dataclasses.field(default_factory=dict)


class Splitter:
    """Makes a row's `Cells`, by one schema."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._paths = [
            path.strip()
            for column in schema.chosen.values()
            for path in dict.fromkeys([column, *column.split(",")])
            if "." in path
        ]
        # Rows of JSON need not have the same keys, so each set of keys is matched on its own.
        self._match = lru_cache(maxsize=256)(schema.match)
        self._groups = lru_cache(maxsize=256)(schema.groups)

    def split(self, row: dict[str, Any]) -> Cells:
        others = self._with_paths(row) if self._paths else row.copy()
        names = tuple(others)
        columns = self._match(names)
        known = {field: others.pop(name, row.get(name)) for field, name in columns.items()}
        if self._schema.chosen:
            for field, group in self._groups(names).items():
                known[field] = Several(others.pop(name, row.get(name)) for name in group)
        return Cells(known, others, columns, row)

    def _with_paths(self, fields: dict[str, Any]) -> dict[str, Any]:
        nested = dict(_nested(fields))
        return {**{path: nested[path] for path in self._paths if path in nested}, **fields}


@dataclass(slots=True)
class Parsed(Generic[T]):
    line: int
    value: T
    size: int


class Reading(Generic[T]):
    """Construction detects the encoding, format and columns, or refuses the file.

    `parse` makes any number of values from a row, or raises `Invalid`.
    """

    def __init__(
        self,
        file: IO[bytes],
        name: str,
        schema: Schema,
        parse: Callable[[Cells], Sequence[T]],
        hints: Hints,
    ) -> None:
        self._file = file
        self.name = name
        self._schema = schema
        self._parse = parse
        self._size = size_of(file)
        with self._refusing():
            self._layout = detect_layout(file, self._recognised, hints)
            if schema.takes_members:
                self._layout = with_members_as_rows(self._layout, schema)
            self.format = self._layout.format
            self.encoding = self._layout.encoding
            self.names = self._find_names()
        self.columns = self._map_columns()
        self.warnings = [_about(name, warning) for warning in self._layout.warnings]

    def check(self) -> None:
        """Refuse now what would stop an import halfway."""
        if self._layout.fragile:
            with self._refusing():
                deque(self._layout.rows(), maxlen=0)

    def share_read(self) -> float:
        """Roughly, from 0 to 1."""
        return self._file.tell() / self._size

    def __iter__(self) -> Iterator[Parsed[T] | BadRow]:
        splitter = Splitter(self._schema)
        with self._refusing(), closing(self._layout.rows()) as rows:
            for row in rows:
                if isinstance(row, BadRow):
                    yield row
                    continue
                cells = splitter.split(row.fields)
                try:
                    values = self._parse(cells)
                except Invalid as reason:
                    text = "" if isinstance(reason, Withheld) else _as_text(row)
                    yield BadRow(row.line, _in_sheet(row.sheet, str(reason)), text)
                except RecursionError:
                    yield BadRow(row.line, Notice("nested too deeply"), "")
                else:
                    for value in values:
                        yield Parsed(row.line, value, row.size)

    def _recognised(self, names: list[str]) -> int:
        columns = self._schema.match(names)
        return len(columns) if self._schema.required in columns else 0

    def _find_names(self) -> list[str]:
        names = dict.fromkeys(self._layout.names or [])
        first: Row | BadRow | None = None
        with closing(self._layout.rows()) as rows:
            for row in islice(rows, 1 if names else _SAMPLE_ROWS):
                first = first or row
                if isinstance(row, Row) and len(names) < _MAX_NAMES:
                    names.update(dict.fromkeys(row.fields))
                    names.update((path, None) for path, _value in _nested(row.fields))
        if isinstance(first, BadRow) and not names:
            raise Unreadable(
                Notice(
                    "has no readable row; line %(line)s: %(reason)s",
                    line=first.line,
                    reason=first.reason,
                )
            )
        if not names or (first is None and self._recognised(list(names))):
            raise Unreadable(Notice("has no rows"))
        return [storable(name) for name in names]

    def _map_columns(self) -> dict[str, str]:
        schema = self._schema
        columns = schema.match(self.names)
        lacking = [name for field, name in schema.chosen.items() if name and field not in columns]
        for group in schema.groups(self.names).values():
            lacking += [name for name in group if name not in self.names]
        if schema.required in columns and not lacking:
            return columns
        listed = ", ".join(f"“{name[:40]}”" for name in self.names[:_NAMED_COLUMNS])
        if self.format == "text":
            has = Notice("is plain text, with no header")
        else:
            has = Notice("has the columns %(columns)s", columns=listed)
        remedy = (
            Notice("there is no column “%(column)s”", column=lacking[0])
            if lacking
            else schema.remedy
        )
        raise Refused(
            _about(self.name, clauses([has, remedy])), result={"available_columns": self.names}
        )

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except Unreadable as cause:
            raise Refused(_about(self.name, str(cause))) from cause


def _about(file_name: str, predicate: str) -> str:
    """A sentence whose subject is the file."""
    notice = Notice("%(file)s %(predicate)s.", file=file_name, predicate=predicate)
    return rewritten(storable, notice)


def _in_sheet(sheet: str, reason: str) -> str:
    if not sheet:
        return reason
    return Notice("sheet “%(sheet)s”: %(reason)s", sheet=sheet, reason=reason)


def _nested(fields: dict[str, Any], prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The values inside a row's objects, under names such as `request.text`."""
    for key, value in fields.items():
        if prefix:
            yield prefix + key, value
        if isinstance(value, dict) and depth < 3:
            yield from _nested(value, f"{prefix}{key}.", depth + 1)


def _as_text(row: Row) -> str:
    try:
        return json.dumps(row.fields, ensure_ascii=False)
    except RecursionError:
        return ""
