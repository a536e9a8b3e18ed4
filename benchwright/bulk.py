"""Inserting many rows. `bulk_create` spends most of its time on Python objects."""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import Model

from benchwright.chunks import chunked


def insert(
    model: type[Model], names: Sequence[str], rows: Sequence[Sequence[Any]], **same: Any
) -> list[int]:
    """Returns the ids. `rows` hold values as the database takes them: JSON as text, keys as ids.

    Fields that are not in `names` are the same for all rows: as in `same`, or else their default.
    """
    meta, quote, sample = model._meta, connection.ops.quote_name, model(**same)
    fields = {field.name: field for field in meta.concrete_fields if not field.primary_key}
    varying = [fields.pop(name) for name in names]
    constants = [f.get_db_prep_save(f.pre_save(sample, True), connection) for f in fields.values()]
    columns = ", ".join(quote(str(field.column)) for field in [*fields.values(), *varying])
    marks = f"({', '.join(['%s'] * len(names))})"
    selected = "%s, " * len(constants) + "*"
    ids: list[int] = []
    with connection.cursor() as cursor:
        for chunk in chunked(rows):
            cursor.execute(
                f"INSERT INTO {quote(meta.db_table)} ({columns}) "
                f"SELECT {selected} FROM (VALUES {', '.join([marks] * len(chunk))}) AS given "
                "RETURNING id",
                [*constants, *(value for row in chunk for value in row)],
            )
            # Ids rise in the order of the rows, but RETURNING does not promise to list them so.
            ids += sorted(row[0] for row in cursor.fetchall())
    return ids
