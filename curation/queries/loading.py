from collections.abc import Iterable, Iterator

from benchwright.chunks import chunked
from curation.models import Query


def in_chunks(ids: Iterable[int]) -> Iterator[list[Query]]:
    """The queries with their current revisions, each chunk read when it is needed."""
    queries = Query.objects.select_related("revision")
    return (list(queries.filter(pk__in=chunk)) for chunk in chunked(ids))
