"""The rejected rows that are an erased query's own: its row in a log, or an answer to it."""

import csv
import re
from collections import defaultdict
from contextlib import suppress

from benchwright.chunks import chunked, chunked_values
from benchwright.models import Project
from benchwright.text import strings_in
from curation.models import Source, SourceKind
from curation.privacy.identity import CopyTest
from curation.readers.json_rows import decode
from curation.record.ids import queries_named


def rejected_rows_of(project: Project, ids: list[int], is_copy: CopyTest) -> list[int]:
    rows = []
    for source in project.sources.filter(rejected__gt=0):
        if source.kind == SourceKind.RECORDS:
            rows += _answers(source, set(ids))
        else:
            rows += _questions(source, is_copy)
    return rows


def _questions(source: Source, is_copy: CopyTest) -> list[int]:
    column = source.columns.get("question", "")
    return [
        id
        for id, excerpt in chunked_values(source.rejections.exclude(excerpt=""), "excerpt")
        if any(map(is_copy, [excerpt, *_cells(excerpt, column)]))
    ]


def _answers(source: Source, ids: set[int]) -> list[int]:
    column = source.columns.get("question_id", "")
    by_name = defaultdict(list)
    for id, excerpt in chunked_values(source.rejections.exclude(excerpt=""), "excerpt"):
        # In a table's line that could not be read, the id is taken to come first.
        for name in _cells(excerpt, column)[:1]:
            by_name[name.strip().removesuffix(".0")].append(id)
    options = source.job.options
    rows = []
    for names in chunked(by_name):
        named = queries_named(source.project, names, options["source"], options["release"])
        for name, queries in named.items():
            if any(query.pk in ids for query in queries):
                rows += by_name[name]
    return rows


def _cells(excerpt: str, column: str) -> list[str]:
    """The texts in the column, or all the cells of a table's line. The row may well be broken."""
    if not excerpt.startswith(("{", "[")):
        with suppress(csv.Error):
            delimiter = max(",\t;", key=excerpt.count)
            return next(csv.reader([excerpt], delimiter=delimiter))
        return []
    row = decode(excerpt)
    if isinstance(row, dict):
        return list(strings_in(row.get(column)))
    # JSON that was cut short, perhaps within this very value.
    value = re.search(rf'"{re.escape(column)}"\s*:\s*(?:"((?:[^"\\]|\\.)*)|([\d.]+))', excerpt)
    return list(strings_in(decode(f'"{value[1] or value[2]}"'))) if value else []
