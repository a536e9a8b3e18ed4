"""Rows by their keys, for the few look-ups and updates that an annotator's every request makes.

The ORM takes ten times as long to write such a statement as the database takes to run it.
"""

from collections.abc import Iterable, Mapping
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


def update_where(model: type[Model], changes: Mapping[str, Any], **columns: int | str) -> int:
    """Set columns to plain values in the rows whose `columns` equal these. Returns how many."""
    statement, fields = _prepared_update(model._meta.label, tuple(changes), *columns)
    values = [field.get_db_prep_save(changes[field.attname], connection) for field in fields]
    with connection.cursor() as cursor:
        cursor.execute(statement, [*values, *columns.values()])
        return int(cursor.rowcount)


@cache
def _prepared_update(label: str, names: tuple[str, ...], *columns: str) -> tuple[str, list[Any]]:
    meta = apps.get_model(label)._meta
    fields: list[Any] = [meta.get_field(name) for name in names]
    settings = ", ".join(_equal(field.column for field in fields))
    table = connection.ops.quote_name(meta.db_table)
    return f"UPDATE {table} SET {settings} WHERE {' AND '.join(_equal(columns))}", fields


def _equal(columns: Iterable[str]) -> list[str]:
    return [f"{connection.ops.quote_name(column)} = %s" for column in columns]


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
    conditions = " AND ".join(_equal(columns))
    statement = f"SELECT {names} FROM {quote(meta.db_table)} WHERE {conditions}"
    return statement, [field.attname for field in meta.concrete_fields], conversions
