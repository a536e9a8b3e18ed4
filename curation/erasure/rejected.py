"""The rejected rows that are an erased query's own: its row in a log, or an answer to it."""

import csv
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from operator import methodcaller
from typing import Any

from benchwright.chunks import chunked, chunked_values
from benchwright.database.bulk import among
from benchwright.models import Job, Project
from benchwright.text import strings_in
from curation.erasure.identity import CopyTest
from curation.erasure.phrases import words_of
from curation.models import Rejection, Source, SourceKind
from curation.privacy.erased import ERASED
from curation.readers.json_rows import decode
from curation.record.ids import RELEASES, ncb_part, queries_named
from curation.record.replies import without_decimal_zero


def rejected_rows_of(project: Project, ids: list[int], questions: Collection[str]) -> list[int]:
    rows = []
    for source in project.sources.filter(rejected__gt=0):
        if source.kind == SourceKind.RECORDS:
            rows += _answers(source, set(ids))
        else:
            rows += _questions(source, questions)
    return rows


def blank_rejected_rows(ids: list[int]) -> None:
    """A reason may quote one of the row's cells, and its job repeats the first few reasons."""
    rows = Rejection.objects.filter(pk__in=among(ids))
    for row in rows.filter(reason__contains="“").select_related("source"):
        old = row.reason
        row.rewrite(_without_quoted_cell, ["reason"])
        job = Job.objects.get(pk=row.source.job_id)
        job.rewrite(methodcaller("replace", old, row.reason), ["warnings", "error"])
    rows.update(excerpt="")


def _without_quoted_cell(reason: str) -> str:
    return re.sub("“.*”", f"“{ERASED}”", reason, flags=re.DOTALL)


def _questions(source: Source, questions: Collection[str]) -> list[int]:
    column = source.columns.get("question", "")
    is_copy = CopyTest(questions)
    is_table = source.format in ("csv", "tsv")
    rows = []
    for id, excerpt in chunked_values(source.rejections.exclude(excerpt=""), "excerpt"):
        texts = [excerpt]
        if is_table or excerpt.startswith(("{", "[")):
            texts += _cells(excerpt, column)
        if any(map(is_copy, texts)) or _is_spread_over(decode(excerpt), column, questions):
            rows.append(id)
    return rows


def _is_spread_over(row: Any, column: str, questions: Collection[str]) -> bool:
    """Whether a question is the row's own, with the passage or options of its other cells."""
    if not isinstance(row, dict):
        return False
    # `column` may be a list of several that were joined.
    names = [column, *map(str.strip, column.split(","))]
    asked = [text.strip() for text in strings_in([row.get(name) for name in names])]
    for question in questions:
        if any(asked) and all(text in question for text in asked):
            # The labels of options are not among the cells.
            unlabelled = re.sub(r"(?m)^\([A-J]\) ", "", question)
            if Counter(words_of(unlabelled)) <= Counter(words_of(" ".join(strings_in(row)))):
                return True
    return False


def _answers(source: Source, ids: set[int]) -> list[int]:
    """An id names the query that it would have named, had its row been accepted."""
    column = source.columns.get("question_id", "")
    job = source.job
    release = job.checkpoint.get(RELEASES, {}).get(str(source.pk), job.options["release"])
    _model, part = ncb_part(source.name)
    rows = []
    for chunk in chunked(chunked_values(source.rejections.exclude(excerpt=""), "excerpt")):
        spellings = {}
        for id, excerpt in chunk:
            # In a table's line that could not be read, the id is taken to come first.
            for name in map(str.strip, _cells(excerpt, column)[:1]):
                long_id = [f"{part}-{name}"] if part else []
                spellings[id] = [*long_id, name, without_decimal_zero(name)]
        names = {name for own in spellings.values() for name in own if name}
        named = queries_named(source.project, names, job.options["source"], release)
        for id, own in spellings.items():
            queries = next((named[name] for name in own if name in named), [])
            if any(query.pk in ids for query in queries):
                rows.append(id)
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
    value = r'"(?P<text>(?:[^"\\]|\\.)*)|(?P<number>[\d.]+)'
    found = re.search(rf'"{re.escape(column)}"\s*:\s*(?:{value})', excerpt)
    if not found:
        return []
    cell = found["text"] or found["number"]
    return list(strings_in(decode(f'"{cell}"')))
