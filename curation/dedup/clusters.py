"""A cluster is a query and those that were merged into it."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from benchwright.access import Actor, audit, require
from benchwright.database.locks import lock_project
from benchwright.errors import Conflict, Refused
from benchwright.models import Project, Role
from curation.dedup.folding import exact_key
from curation.models import Decision, Drop, Origin, Pair, Query, Reason, Stage
from curation.queries.actions import find_queries
from curation.queries.drops import apply_drops, undo_drops
from curation.queries.inheritance import inherit_labels, undo_inheritance


def clusters_of(project: Project) -> QuerySet[Query]:
    """The representatives, the largest cluster first."""
    merged = project.queries.filter(duplicate_of__isnull=False).values("duplicate_of")
    heads = Query.objects.filter(pk__in=merged).annotate(merged=Count("duplicates"))
    return heads.select_related("revision").order_by("-merged", "pk")


def members_of(head: Query) -> QuerySet[Query]:
    return head.duplicates.select_related("revision")


def keep_priority(query: Query) -> tuple[bool, ...]:
    """Of merged queries, the highest is kept: people's work outranks the order of arrival."""
    origin = query.current.reference_origin
    verified = query.stage == Stage.VERIFIED
    return verified, origin == Origin.PERSON, origin == Origin.FILE, query.touched


def merge_by_hand(actor: Actor, queries: Sequence[Query], kept: Query, score: float | None) -> None:
    key = exact_key(kept.current.question)
    drops = []
    for query in queries:
        exact = exact_key(query.current.question) == key
        drop = Drop(query=query, match=kept, score=score, by_machine=False, user=actor.user)
        drop.reason = Reason.DUPLICATE if exact else Reason.PARAPHRASE
        drops.append(drop)
    apply_drops(drops)
    inherit_labels([query.pk for query in queries])


@transaction.atomic
def make_representative(actor: Actor, query: Query) -> Query:
    """Keep this query in the place of the one that it was merged into."""
    lock_project(query.project)
    require(actor, query.project, Role.CURATOR)
    query.refresh_from_db()
    head = query.duplicate_of
    if head is None:
        raise Conflict(_("Query %(id)d is not merged into another.") % {"id": query.pk})
    if head.dropped:
        message = _("Query %(id)d, which stands for this cluster, is dropped; restore it first.")
        raise Conflict(message % {"id": head.pk})
    others = [head, *members_of(head).exclude(pk=query.pk)]
    undo_drops([query.pk, *(other.pk for other in others)])
    _merge_into(actor, query, others)
    audit(actor, query.project, "cluster.lead", query=query.pk, instead_of=head.pk)
    return query


@transaction.atomic
def split_cluster(actor: Actor, project: Project, ids: Collection[int]) -> Query:
    """Move merged queries, with their exact copies, to a cluster of their own. Returns its head."""
    lock_project(project)
    require(actor, project, Role.CURATOR)
    chosen = list(find_queries(project, ids).select_related("revision"))
    head = chosen[0].duplicate_of
    if head is None or any(query.duplicate_of_id != head.pk for query in chosen):
        raise Refused(_("Choose queries that are all merged into the same one."))
    keys = {exact_key(query.current.question) for query in chosen}
    keys.discard(exact_key(head.current.question))
    members = list(members_of(head))
    leaving = {
        query.pk: query
        for query in members
        if query in chosen or exact_key(query.current.question) in keys
    }
    # A query that stays may have been merged by way of one that leaves. Merge it directly.
    indirect = Drop.objects.filter(query__duplicate_of=head, undone_at=None).exclude(match=head)
    orphaned = {pk for pk, match in indirect.values_list("query", "match") if match in leaving}
    stranded = [query for query in members if query.pk in orphaned and query.pk not in leaving]
    undo_drops([query.pk for query in stranded])
    merge_by_hand(actor, stranded, head, None)
    undo_inheritance(list(leaving))
    undo_drops(list(leaving), overruled_by=actor)
    new_head = max(leaving.values(), key=keep_priority)
    _merge_into(actor, new_head, [query for query in leaving.values() if query != new_head])
    both = [head, new_head]
    Pair.objects.filter(query__in=both, match__in=both).delete()
    Pair.objects.create(
        project=project,
        query=new_head,
        match=head,
        score=0,
        decision=Decision.DIFFERENT,
        decided_by=actor.user,
        decided_at=timezone.now(),
    )
    audit(actor, project, "cluster.split", query=new_head.pk, left=head.pk, count=len(leaving))
    return new_head


def _merge_into(actor: Actor, head: Query, others: Sequence[Query]) -> None:
    copies = defaultdict(list)
    for query in (head, *others):
        copies[exact_key(query.current.question)].append(query)
    # Copies are merged into the first of them, so that they leave with it if its merge is undone.
    for first, *rest in copies.values():
        merge_by_hand(actor, rest, first, None)
    firsts = [first for first, *_rest in copies.values() if first is not head]
    merge_by_hand(actor, firsts, head, None)
    # It has not been compared with the project's other queries.
    Query.objects.filter(pk=head.pk).update(skimmed=True)
    head.refresh_from_db()
