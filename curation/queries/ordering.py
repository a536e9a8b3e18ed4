"""Ordering queries, and loading them in that order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import TypeVar

from django.db.models import F, QuerySet

from benchwright.chunks import chunked
from curation.models import Query

T = TypeVar("T")


def in_turn(pairs: Iterable[tuple[T, str]]) -> list[T]:
    """Each category's first, then each one's second, and so on."""
    categories = defaultdict(list)
    for each, category in pairs:
        categories[category].append(each)
    return [each for turn in zip_longest(*categories.values()) for each in turn if each is not None]


def hardest_first(queries: QuerySet[Query]) -> list[int]:
    """Ids, taking the categories in turn, so that any first N of them are balanced."""
    ordered = queries.order_by(F("difficulty").desc(nulls_last=True), "pk")
    return in_turn(ordered.values_list("pk", "revision__category"))


def in_chunks(ids: Iterable[int]) -> Iterator[list[Query]]:
    """The queries with their current revisions, each chunk read when it is needed."""
    queries = Query.objects.select_related("revision")
    return (list(queries.filter(pk__in=chunk)) for chunk in chunked(ids))
