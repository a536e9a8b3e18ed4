from django.db.models import F, QuerySet

from curation.models import Query
from curation.queries.turns import in_turn


def hardest_first(queries: QuerySet[Query]) -> list[int]:
    """Ids, taking the categories in turn, so that any first N of them are balanced."""
    ordered = queries.order_by(F("difficulty").desc(nulls_last=True), "pk")
    return in_turn(ordered.values_list("pk", "revision__category"))
