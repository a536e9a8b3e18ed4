"""The only code that sets or clears a query's drop. Callers hold the transaction."""

from collections.abc import Sequence

from django.db.models import OuterRef, Q, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from benchwright.access import Actor
from benchwright.chunks import chunked
from curation.models import Decision, Drop, Pair, Query


def apply_drops(drops: Sequence[Drop]) -> None:
    in_force = Drop.objects.filter(query=OuterRef("pk"), undone_at=None)
    parent = Query.objects.filter(pk=OuterRef("duplicate_of"))
    for chunk in chunked(drops):
        Drop.objects.bulk_create(chunk)
        Query.objects.filter(pk__in=[drop.query_id for drop in chunk]).update(
            dropped=Subquery(in_force.values("reason")),
            duplicate_of=Subquery(in_force.values("match")),
        )
        # Whatever had been merged into one of these follows it, so that there are no chains.
        merged = [drop.query_id for drop in chunk if drop.match_id]
        Query.objects.filter(duplicate_of__in=merged).update(
            duplicate_of=Subquery(parent.values("duplicate_of"))
        )


def undo_drops(query_ids: Sequence[int], *, overruled_by: Actor | None = None) -> None:
    for chunk in chunked(query_ids):
        Drop.objects.filter(query__in=chunk, undone_at=None).update(
            undone_at=timezone.now(),
            overruled=overruled_by is not None,
            undone_by=overruled_by.user if overruled_by else None,
        )
        Query.objects.filter(pk__in=chunk).update(dropped="", duplicate_of=None)
    _repoint_followers(query_ids)


def _repoint_followers(query_ids: Sequence[int]) -> None:
    """When a query's merge is undone, those merged into it point to it again."""
    match = Drop.objects.filter(query=OuterRef("pk"), undone_at=None)
    representative = match.annotate(leader=Coalesce("match__duplicate_of", "match")).values(
        "leader"
    )
    for chunk in chunked(query_ids):
        in_force = Drop.objects.filter(match__in=chunk, undone_at=None)
        followers = list(in_force.values_list("query", flat=True))
        for ids in chunked(followers):
            Query.objects.filter(pk__in=ids).update(duplicate_of=Subquery(representative))
        _repoint_followers(followers)


def unmerge_from(query_ids: Sequence[int]) -> None:
    """Undo all merges into these queries. Dedup will compare the freed queries again."""
    merged = list(Query.objects.filter(duplicate_of__in=query_ids).values_list("pk", flat=True))
    # Also those that were merged into one of these, and followed it into another.
    direct = Drop.objects.filter(match__in=query_ids, undone_at=None)
    merged += direct.values_list("query", flat=True)
    undo_drops(merged)
    for chunk in chunked(merged):
        Query.objects.filter(pk__in=chunk).update(compared=False)
        # A decision of "same" was about the old wording, so it no longer holds.
        Pair.objects.filter(
            Q(query__in=chunk) | Q(match__in=chunk), decision=Decision.SAME
        ).delete()
    Pair.objects.filter(Q(query__in=query_ids) | Q(match__in=query_ids), decision="").delete()
