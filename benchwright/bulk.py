"""Inserting and finding many rows. `bulk_create` spends most of its time on Python objects."""

import json
from collections.abc import Sequence
from itertools import chain
from typing import Any

from django.db import connection
from django.db.models import Model
from django.db.models.expressions import RawSQL

from benchwright.chunks import chunked


def among(values: Sequence[int] | Sequence[str]) -> RawSQL:
    """For an `in` lookup. The ORM takes longer to prepare thousands than SQLite to look them up."""
    return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(values)])


def next_ids(model: type[Model], count: int) -> range:
    """Ids for rows that this transaction will insert.

    Nobody else can take them, as SQLite has one writer at a time.
    """
    assert connection.in_atomic_block
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table]
        )
        last = cursor.fetchone()[0] or 0
    return range(last + 1, last + 1 + count)


def insert(
    model: type[Model], names: Sequence[str], rows: Sequence[Sequence[Any]], **same: Any
) -> None:
    """`rows` hold values as the database takes them: JSON as text, and keys as ids.

    Fields that are not in `names` are the same for all rows: as in `same`, or else their default.
    """
    if not rows:
        return
    meta, quote, sample = model._meta, connection.ops.quote_name, model(**same)
    fields = {field.name: field for field in meta.concrete_fields}
    varying = [fields.pop(name) for name in names]
    fields.pop("id", None)
    constants = [f.get_db_prep_save(f.pre_save(sample, True), connection) for f in fields.values()]
    columns = [quote(str(field.column)) for field in [*fields.values(), *varying]]
    start = f"INSERT INTO {quote(meta.db_table)} ({', '.join(columns)}) SELECT "
    start += "%s, " * len(constants) + "*"
    marks = f"({', '.join(['%s'] * len(names))})"
    with connection.cursor() as cursor:
        for chunk in chunked(rows):
            statement = f"{start} FROM (VALUES {', '.join([marks] * len(chunk))})"
            cursor.execute(statement, [*constants, *chain.from_iterable(chunk)])
