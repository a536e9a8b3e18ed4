"""How often a question was asked."""

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from curation.models import Query

_MERGED = Query.objects.filter(duplicate_of=OuterRef("pk")).order_by().values("duplicate_of")
# The query itself, and those that were merged into it.
COPIES = Coalesce(Subquery(_MERGED.annotate(count=Count("pk")).values("count")), 0) + 1


def with_copies(queries: QuerySet[Query]) -> QuerySet[Query]:
    return queries.annotate(copies=COPIES)
