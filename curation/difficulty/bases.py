"""Counting queries by what their difficulty rests on."""

from collections import Counter

from django.db.models import BooleanField, Count, Exists, ExpressionWrapper, OuterRef, Q, QuerySet

from benchwright.judging import builtin
from benchwright.judging.bases import BUILTIN_NOTES, DRAFT, LABELS, BasisCount
from curation.models import FittedJudge, Query
from curation.queries.filters import SCORED_AGAINST_DRAFT


def bases_of(queries: QuerySet[Query]) -> list[BasisCount]:
    """The soundest first."""
    fitted = FittedJudge.objects.filter(
        project=OuterRef("project"), name=OuterRef("difficulty_run__judge")
    )
    by_builtin = Q(difficulty_run__judge=builtin.NAME) | Exists(fitted)
    scored = queries.exclude(difficulty_basis="").order_by()
    rows = scored.annotate(
        drafted=ExpressionWrapper(SCORED_AGAINST_DRAFT, BooleanField()),
        by_builtin=ExpressionWrapper(by_builtin, BooleanField()),
    ).values_list("difficulty_basis", "drafted", "by_builtin")
    counts = Counter[tuple[str, bool]]()
    for stored, drafted, is_builtin, count in rows.annotate(Count("pk")):
        basis = DRAFT if drafted else stored
        counts[basis, bool(is_builtin) and basis in BUILTIN_NOTES] += count
    return [
        BasisCount(basis, is_builtin, counts[basis, is_builtin])
        for basis in LABELS
        for is_builtin in (False, True)
        if counts[basis, is_builtin]
    ]
