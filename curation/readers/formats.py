"""Telling a file's format from its content."""

import io
import re
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import islice
from typing import IO

from benchwright.notices import Notice
from curation.readers import json_rows, tables
from curation.readers.decoding import flaw_in, open_text, read_lines
from curation.readers.encodings import detect_encoding
from curation.readers.headers import HEAD_ROWS, titles_warning
from curation.readers.parquet import parquet_layout
from curation.readers.rows import TEXT, BadRow, Hints, Layout, Recogniser, Row, Rows, Unreadable
from curation.readers.unpacking import blocks, unpacked
from curation.readers.workbooks import workbook_layout

_HEAD_CHARACTERS = 256 * 1024
_NOT_TEXT = {
    b"\xd0\xcf\x11\xe0": Notice("an old or encrypted Office document; save it as xlsx or CSV"),
    b"%PDF-": Notice("a PDF, not a log"),
    b"SQLite format 3": Notice("a database; export the table as CSV"),
    b"\x28\xb5\x2f\xfd": Notice("packed with zstd; unpack it first"),
    b"\xfd7zXZ": Notice("packed with xz; unpack it first"),
    b"BZh91AY": Notice("packed with bzip2; unpack it first"),
    b"\x1f\x8b": Notice("gzipped twice; unpack it first"),
}
_TAR_MAGIC = slice(257, 263)
# A code fence or comments, above a JSON document that spans several lines.
_ABOVE_JSON = re.compile(r"\s*(?:(?:```|//|#).*\n\s*)+(?=\[\s*[{\"]|\{\s*\n)")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def detect_layout(file: IO[bytes], recognised: Recogniser, hints: Hints) -> Layout:
    with unpacked(file) as stream:
        magic = stream.read(512)
    if magic.startswith(b"PK\x03\x04"):
        return workbook_layout(file, recognised, hints)
    if magic.startswith(b"PAR1"):
        return parquet_layout(file)
    for start, kind in _NOT_TEXT.items():
        if magic.startswith(start):
            raise Unreadable(Notice("is %(kind)s", kind=kind))
    if magic[_TAR_MAGIC] in (b"ustar\0", b"ustar "):
        raise Unreadable(Notice("is a tar archive; unpack it first"))
    found = detect_encoding(blocks(file), hints.encoding)
    layout = _text_layout(file, found.name, recognised, hints)
    layout.encoding = found.name
    if found.guessed:
        hint = Notice("if its text looks wrong, name the right encoding with --encoding")
        layout.warnings.append(
            Notice(
                "is not plainly UTF-8 and was read as %(encoding)s; %(hint)s",
                encoding=found.name,
                hint=hint,
            )
        )
    return layout


def _text_layout(file: IO[bytes], encoding: str, recognised: Recogniser, hints: Hints) -> Layout:
    def by_lines(read: Callable[[Iterable[str]], Rows]) -> Callable[[], Rows]:
        def rows() -> Rows:
            with closing(read_lines(file, encoding)) as lines:
                yield from read(lines)

        return rows

    def document(start: int, wrapped: bool = False) -> Layout:
        def rows() -> Rows:
            with open_text(file, encoding) as text:
                yield from json_rows.read_json_document(text, start, wrapped)

        return Layout("json", rows, fragile=True)

    with open_text(file, encoding) as text:
        with_bom = text.read(_HEAD_CHARACTERS)
    head = with_bom.removeprefix("\ufeff")
    bom_length = len(with_bom) - len(head)
    preamble = _ABOVE_JSON.match(head)
    if preamble and not hints.plain:
        return document(preamble.end() + bom_length)
    lines = list(islice(io.StringIO(head, newline=""), 2 * HEAD_ROWS))
    stripped = (line.strip() for line in head.split("\n", 1000)[:1000])
    nonblank = [line for line in stripped if line][:HEAD_ROWS]
    if not nonblank:
        raise Unreadable(Notice("is empty"))
    if len(_CONTROL.findall(head)) > 20 + len(head) / 20:
        raise Unreadable(Notice("is not text"))
    text_list = Layout("text", by_lines(_read_texts), names=[TEXT])
    if hints.plain:
        return text_list
    if re.match(r"(?i)<(?:!doctype html|html|table|\?xml)[^>]*>\s*<", head.lstrip()):
        raise Unreadable(Notice("is HTML or XML; save it as xlsx or CSV"))

    first = nonblank[0]
    first_value = json_rows.decode(nonblank[0])
    one_a_line = first_value is not None and len(nonblank) > 1
    opens_array = re.match(r'\[\s*([{\["\]]|$)', first)
    if opens_array and not one_a_line and (first_value is not None or not _is_prose(first)):
        return document(0)
    if re.match(r"""\{\s*(["'}]|$)""", first) and not one_a_line:
        start, unread = json_rows.find_wrapped_list(head, recognised)
        if start:
            layout = document(start + bom_length, wrapped=True)
            layout.warnings += [
                Notice("has “%(key)s” beside its rows; it was not read", key=key) for key in unread
            ]
            return layout
        continues = len(nonblank) > 1 and first.endswith((",", "[", "{"))
        if first == "{" or (continues and nonblank[1].startswith('"')):
            return document(0)
    # A broken first row must not turn the rest into a table.
    objects = sum(bool(re.fullmatch(r'\[?\{\s*".*\}\]?', line)) for line in nonblank)
    if re.match(r"""\{\s*["'}]""", first) or objects * 2 >= len(nonblank):
        return Layout("jsonl", by_lines(json_rows.read_json_lines))
    if hints.no_header:
        header: tables.Header | None = tables.without_header(lines)
    else:
        header = tables.find_header(lines, recognised)
    if not header and all(
        line[0] == '"' and json_rows.decode(line) is not None for line in nonblank
    ):
        return Layout("jsonl", by_lines(lambda lines: json_rows.read_json_lines(lines, texts=True)))
    if table := header or tables.quoted_texts(lines):
        return Layout(
            "tsv" if table.delimiter == "\t" else "csv",
            by_lines(lambda lines: tables.read_table(lines, table)),
            names=table.names,
            warnings=titles_warning(table.titles, table.line),
        )
    return text_list


def _is_prose(line: str) -> bool:
    """As in `["a", "b"] is a list, right?`."""
    try:
        _value, end = json_rows.DECODER.raw_decode(line)
        return line[end:].lstrip()[:1].isalpha()
    except (ValueError, RecursionError):
        return False


def _read_texts(lines: Iterable[str]) -> Rows:
    for number, line in enumerate(lines, 1):
        if flaw := flaw_in(line):
            yield BadRow(number, flaw, line)
        elif line.strip():
            yield Row(number, {TEXT: line.rstrip()}, len(line))
