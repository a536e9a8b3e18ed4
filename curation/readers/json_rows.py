"""JSON Lines, and JSON arrays of objects."""

import json
import re
from collections.abc import Iterable, Iterator

from curation.readers.rows import MAX_ROW_CHARACTERS, BadRow, Row, Unreadable

MAX_DOCUMENT_CHARACTERS = 100_000_000

# Numbers stay as typed: 3.50 is not 3.5, and a 20-digit id does not pass through a float.
DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda name: None, strict=False
)
_BETWEEN = re.compile(r"[\s,\[\]]*")


def read_json_lines(lines: Iterable[str]) -> Iterator[Row | BadRow]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if len(line) > MAX_ROW_CHARACTERS:
            yield BadRow(number, f"longer than {MAX_ROW_CHARACTERS:,} characters", line)
            continue
        try:
            yield _row(number, DECODER.decode(line), line)
        except json.JSONDecodeError as error:
            yield BadRow(number, f"not valid JSON at column {error.pos + 1}", line)
        except RecursionError:
            yield BadRow(number, "nested too deeply", line)


def read_json_document(lines: Iterable[str]) -> Iterator[Row | BadRow]:
    """An array of objects, or objects that each span several lines. Held in memory."""
    parts, size = [], 0
    for line in lines:
        parts.append(line)
        size += len(line)
        if size > MAX_DOCUMENT_CHARACTERS:
            raise Unreadable("is too large for one JSON document; save it as JSONL")
    text = "".join(parts)
    if text.lstrip().startswith("[") and not text.rstrip().endswith("]"):
        raise Unreadable("is a JSON array that ends early")
    number, counted, at = 1, 0, 0
    while (between := _BETWEEN.match(text, at)) and (start := between.end()) < len(text):
        number, counted = number + text.count("\n", counted, start), start
        try:
            value, at = DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise Unreadable(f"is not valid JSON at line {error.lineno}") from None
        except RecursionError:
            raise Unreadable(f"is nested too deeply at line {number}") from None
        yield _row(number, value, text[start:at])


def _row(number: int, value: object, text: str) -> Row | BadRow:
    if isinstance(value, dict):
        return Row(number, value)
    return BadRow(number, "not a JSON object", text)
