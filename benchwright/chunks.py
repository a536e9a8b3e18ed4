"""Working through many rows a chunk at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from django.core.paginator import Paginator
from django.db.models import Model, QuerySet

T = TypeVar("T")
M = TypeVar("M", bound=Model)

# Short transactions, and well under SQLite's limit on variables.
CHUNK = 500
# The largest limit or size that a user can ask for.
MAX_COUNT = 2**31 - 1


def chunked(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def chunked_rows(rows: QuerySet[M], size: int = CHUNK) -> Iterator[list[M]]:
    """By ascending id. No cursor stays open, which on SQLite would pin an old snapshot."""
    last = 0
    while chunk := list(rows.filter(pk__gt=last).order_by("pk")[:size]):
        last = chunk[-1].pk
        yield chunk


def chunked_values(rows: QuerySet[Any], *fields: str) -> Iterator[tuple[Any, ...]]:
    """Each row's id and these fields, read as `chunked_rows` does but without making objects."""
    last = 0
    while chunk := list(rows.filter(pk__gt=last).order_by("pk").values_list("pk", *fields)[:2000]):
        last, *_values = chunk[-1]
        yield from chunk


def pages_of(rows: Any, size: int, count: int | None = None) -> "Paginator[Any]":
    """A paginator. Given the `count`, it does not count the rows itself."""
    pages: Paginator[Any] = Paginator(rows, size)
    if count is not None:
        vars(pages)["count"] = count
    return pages
