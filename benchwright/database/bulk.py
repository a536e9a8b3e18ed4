"""Inserting and finding many rows. `bulk_create` spends most of its time on Python objects."""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import Model

from benchwright.database import backend


def among(values: Sequence[int] | Sequence[str]) -> Any:
    """The right side of an `in` lookup that stays fast with thousands of values."""
    return backend.among(values)


def next_ids(model: type[Model], count: int) -> Sequence[int]:
    """Ids for rows that this transaction will insert."""
    return backend.next_ids(model._meta.db_table, count)


def insert(
    model: type[Model], names: Sequence[str], rows: Sequence[Sequence[Any]], **same: Any
) -> None:
    """`rows` hold values as the database takes them: JSON as text, and keys as ids.

    Fields that are not in `names` are the same for all rows: as in `same`, or else their default.
    """
    if not rows:
        return
    meta = model._meta
    sample = model(**same)
    fields = {field.name: field for field in meta.concrete_fields}
    varying = [fields.pop(name) for name in names]
    fields.pop("id", None)
    constants = [
        field.get_db_prep_save(field.pre_save(sample, True), connection)
        for field in fields.values()
    ]
    constant_columns = [str(field.column) for field in fields.values()]
    values: dict[str, Sequence[Any]] = {}
    # In most imports, most columns are empty in every row. Such a value is sent only once.
    for field, column in zip(varying, zip(*rows, strict=True), strict=True):
        if values and column.count(column[0]) == len(column):
            constant_columns.append(str(field.column))
            constants.append(column[0])
        else:
            values[str(field.column)] = column
    columns = [*constant_columns, *values]
    backend.insert_rows(meta.db_table, columns, constants, zip(*values.values(), strict=True))


def update(model: type[Model], names: Sequence[str], rows: Sequence[Model]) -> None:
    """Save these plain fields of a chunk of rows. `bulk_update` is slow with several fields."""
    if not rows:
        return
    meta = model._meta
    quote = connection.ops.quote_name
    fields = [meta.pk, *(field for field in meta.concrete_fields if field.name in names)]
    one_row = ", ".join(f"CAST(%s AS {field.cast_db_type(connection)})" for field in fields)
    # Both databases name the columns of a VALUES list column1, column2 and so on.
    changes = (f"{quote(str(f.column))} = new.column{at}" for at, f in enumerate(fields[1:], 2))
    table = quote(meta.db_table)
    statement = (
        f"UPDATE {table} SET {', '.join(changes)} "
        f"FROM (VALUES {', '.join([f'({one_row})'] * len(rows))}) AS new "
        f"WHERE {table}.id = new.column1"
    )
    with connection.cursor() as cursor:
        cursor.execute(statement, [getattr(row, f.attname) for row in rows for f in fields])
