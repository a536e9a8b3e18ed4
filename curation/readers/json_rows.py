"""JSON Lines, and JSON documents that hold a list of rows."""

import json
import re
from collections.abc import Iterable
from typing import IO, Any

from benchwright.notices import Notice
from curation.readers.decoding import flaw_in
from curation.readers.rows import (
    MAX_ROW_CHARACTERS,
    TEXT,
    BadRow,
    Recogniser,
    Row,
    Rows,
    Unreadable,
)

# Numbers stay as typed: 3.50 is not 3.5, and a 20-digit id does not pass through a float.
DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda name: None, strict=False
)
_BETWEEN = re.compile(r"(?:[\s,\ufeff]++|```\w*)*+")
_MEMBER = re.compile(r'\s*[{,]\s*"(?P<key>[^"\\]*)"\s*:\s*')
_LIST_KEYS = {"data", "rows", "items", "records", "results", "logs", "examples", "list"}
_LIST_KEYS |= {"queries", "questions", "prompts", "answers", "ratings"}
_LIST_KEYS |= {"example", "problems", "tasks", "judgments"}
# A shorter text beside the rows is a title or a date.
_PROSE_BYTES = 60
_OBJECTS = re.compile(r"\[\s*\{")


def decode(text: str) -> Any:
    """The text's JSON value, or None if it has none."""
    try:
        return DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


def read_json_lines(lines: Iterable[str], texts: bool = False) -> Rows:
    for number, line in enumerate(lines, 1):
        if line.isspace() or not line:
            continue
        if flaw := flaw_in(line):
            yield BadRow(number, flaw, line)
            continue
        try:
            yield _row(number, DECODER.decode(line), line, texts)
        except json.JSONDecodeError as error:
            yield BadRow(
                number, Notice("not valid JSON at column %(column)s", column=error.pos + 1), line
            )
        except RecursionError:
            yield BadRow(number, Notice("nested too deeply"), line)


def find_wrapped_list(head: str, recognised: Recogniser) -> tuple[int, list[str]]:
    """Where the rows begin in a document such as `{"total": 2, "data": [...]}`, or else 0.

    Also the names of the members beside them that hold prose, or rows of their own.
    """
    position = 0
    start = 0
    keys = []
    unread = []
    while member := _MEMBER.match(head, position):
        key = member["key"]
        position = member.end()
        if not start and key.lower() in _LIST_KEYS and head.startswith("[", position):
            start = position
        else:
            keys.append(key)
            if _OBJECTS.match(head, position):
                unread.append(key)
        try:
            value, position = DECODER.raw_decode(head, position)
        except (ValueError, RecursionError):
            break
        if isinstance(value, str) and len(value.encode(errors="replace")) > _PROSE_BYTES:
            unread.append(key)
    # An object with the wanted columns is a row itself.
    if recognised(keys):
        start = 0
    return start, unread


def read_json_document(text: IO[str], start: int = 0, wrapped: bool = False) -> Rows:
    """Arrays of rows, or objects that each span several lines. One row is in memory at a time."""
    scanner = _Scanner(text, start)
    while opening := scanner.peek():
        if opening != "[":
            yield scanner.row()
            continue
        scanner.skip()
        while (following := scanner.peek()) != "]":
            if not following:
                raise Unreadable(Notice("is a JSON array that ends early"))
            yield scanner.row()
        scanner.skip()
        if wrapped:
            scanner.leave_object()
            if scanner.peek():
                raise Unreadable(
                    Notice("holds several JSON documents; save each as a file of its own")
                )


class _Scanner:
    def __init__(self, text: IO[str], start: int) -> None:
        self._text = text
        self._buffer = ""
        self._position = 0
        self._line = 1 + text.read(start).count("\n")

    def peek(self) -> str:
        while True:
            between = _BETWEEN.match(self._buffer, self._position)
            self._move(between.end() if between else self._position)
            if self._position < len(self._buffer) or not self._read_more():
                return self._buffer[self._position : self._position + 1]

    def skip(self) -> None:
        self._position += 1

    def leave_object(self) -> None:
        """Pass over the members that follow the rows."""
        while (following := self.peek()) not in ("}", ""):
            if following == ":":
                self.skip()
            else:
                self.row()
        self._position += len(following)

    def row(self) -> Row | BadRow:
        while True:
            try:
                value, end = DECODER.raw_decode(self._buffer, self._position)
                # A number at the buffer's end may go on.
                if end < len(self._buffer) or not self._read_more():
                    break
            except json.JSONDecodeError as error:
                line = self._line + self._buffer.count("\n", self._position, error.pos)
                if len(self._buffer) - self._position > MAX_ROW_CHARACTERS:
                    limit = Notice(
                        "a row of over %(most)s characters", most=f"{MAX_ROW_CHARACTERS:,}"
                    )
                    raise Unreadable(
                        Notice(
                            "is not valid JSON, or has %(long_row)s, at line %(line)s",
                            long_row=limit,
                            line=line,
                        )
                    ) from None
                if not self._read_more():
                    raise Unreadable(
                        Notice("is not valid JSON at line %(line)s", line=line)
                    ) from None
            except RecursionError:
                raise Unreadable(
                    Notice("is nested too deeply at line %(line)s", line=self._line)
                ) from None
        line = self._line
        text = self._buffer[self._position : end]
        self._move(end)
        if flaw := flaw_in(text):
            return BadRow(line, flaw, text)
        return _row(line, value, text, texts=True)

    def _move(self, to: int) -> None:
        self._line += self._buffer.count("\n", self._position, to)
        self._position = to

    def _read_more(self) -> bool:
        # Doubling keeps the retries on a long row linear.
        more = self._text.read(max(256 * 1024, len(self._buffer) - self._position))
        if more:
            self._buffer = self._buffer[self._position :] + more
            self._position = 0
        return bool(more)


def _row(number: int, value: object, text: str, texts: bool) -> Row | BadRow:
    if isinstance(value, dict):
        return Row(number, value, len(text))
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return Row(number, {"messages": value}, len(text))
    if texts and text.lstrip().startswith('"'):
        return Row(number, {TEXT: value}, len(text))
    return BadRow(number, Notice("not a JSON object"), text)
