"""Lists of query ids: the hardest first, and loading them a chunk at a time."""

from collections.abc import Iterable, Iterator

from django.db.models import F, QuerySet

from benchwright.chunks import chunked
from curation.models import Query
from curation.models.histories import prefetch_histories
from curation.queries.turns import in_turn


def hardest_first(queries: QuerySet[Query]) -> list[int]:
    """Ids, taking the categories in turn, so that any first N of them are balanced."""
    ordered = queries.order_by(F("difficulty").desc(nulls_last=True), "pk")
    return in_turn(ordered.values_list("pk", "revision__category"))


def in_chunks(ids: Iterable[int]) -> Iterator[list[Query]]:
    """The queries with their current revisions. Each chunk is read when needed, in id order."""
    queries = Query.objects.select_related("revision")
    for chunk in chunked(ids):
        loaded = list(queries.filter(pk__in=chunk))
        prefetch_histories(query.current for query in loaded)
        yield loaded
