from collections import defaultdict
from itertools import zip_longest

from django.db.models import F, QuerySet

from curation.models import Query


def hardest_first(queries: QuerySet[Query]) -> list[int]:
    """Ids, taking the categories in turn, so that any first N of them are balanced."""
    ordered = queries.order_by(F("difficulty").desc(nulls_last=True), "pk")
    categories = defaultdict(list)
    for query_id, category in ordered.values_list("pk", "revision__category"):
        categories[category].append(query_id)
    return [query_id for turn in zip_longest(*categories.values()) for query_id in turn if query_id]
