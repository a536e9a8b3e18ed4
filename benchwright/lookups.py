"""Rows by their keys, for the few look-ups that an annotator's every request makes.

The ORM takes ten times as long to write such a statement as the database takes to run it.
"""

from functools import cache
from typing import Any, TypeVar

from django.apps import apps
from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import BigIntegerField, Model

M = TypeVar("M", bound=Model)


def rows_where(model: type[M], **columns: int | str | None) -> list[M]:
    """The rows whose columns equal these values, in no order."""
    values = list(columns.values())
    if any(isinstance(value, int) and value > BigIntegerField.MAX_BIGINT for value in values):
        return []
    statement, names, conversions = _prepared(model._meta.label, *columns)
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        rows = [list(row) for row in cursor.fetchall()]
    for row in rows:
        for at, column, convert in conversions:
            row[at] = convert(row[at], column, connection)
    return [model.from_db(DEFAULT_DB_ALIAS, names, row) for row in rows]


def row_where(model: type[M], **columns: int | str | None) -> M | None:
    return next(iter(rows_where(model, **columns)), None)


@cache
def _prepared(label: str, *columns: str) -> tuple[str, list[str], list[tuple[int, Any, Any]]]:
    meta, quote = apps.get_model(label)._meta, connection.ops.quote_name
    selected = [field.get_col(meta.db_table) for field in meta.concrete_fields]
    conversions = [
        (at, column, convert)
        for at, column in enumerate(selected)
        for convert in connection.ops.get_db_converters(column)
        + column.get_db_converters(connection)
    ]
    names = ", ".join(quote(field.column or "") for field in meta.concrete_fields)
    conditions = " AND ".join(f"{quote(column)} = %s" for column in columns)
    statement = f"SELECT {names} FROM {quote(meta.db_table)} WHERE {conditions}"
    return statement, [field.attname for field in meta.concrete_fields], conversions
