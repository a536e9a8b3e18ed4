from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any

from django.utils.translation import gettext_lazy as _

from benchwright.chunks import chunked, chunked_rows
from benchwright.jobs.lease import Lease
from benchwright.jobs.registry import JobKind
from benchwright.models import Project
from curation import vectors
from curation.dedup.guards import exact_key
from curation.dedup.matching import Match, find_matches
from curation.models import Drop, Origin, Pair, Query, Reason
from curation.queries.drops import apply_drops, undo_drops


@dataclass(frozen=True, slots=True, order=True)
class _Entry:
    # In order of preference as a representative: the lowest comes first.
    is_new: bool
    untouched: bool
    lacks_reference: bool
    lacks_category: bool
    id: int
    text: str


def work(lease: Lease) -> dict[str, Any]:
    """Compare the queries that are new since the last run. What was decided before stands."""
    counts = lease.job.checkpoint
    counts.update({"exact": 0, "paraphrases": 0, **counts})
    lease.begin("copies")
    groups = _group_copies(lease.project)
    settled = sum(not group[0].is_new for group in groups)
    matches: Iterable[Match | None] = [None] * (len(groups) - settled)
    if len(groups) > max(settled, 1):
        texts = [group[0].text for group in groups]
        embedded = vectors.embed(lease, texts)
        matches = find_matches(texts, embedded.vectors, embedded.read_whole, settled)
    lease.begin("matching", total=len(groups))
    for chunk in chunked(zip(groups, chain([None] * settled, matches), strict=True)):
        with lease.commit(advance=len(chunk)):
            drops = _settle(lease.project, chunk, groups)
            counts["exact"] += sum(drop.reason == Reason.DUPLICATE for drop in drops)
            counts["paraphrases"] += sum(drop.reason == Reason.PARAPHRASE for drop in drops)
    return {
        **counts,
        "merged": counts["exact"] + counts["paraphrases"],
        "to_review": Pair.objects.filter(project=lease.project).pending().count(),
    }


def _group_copies(project: Project) -> list[list[_Entry]]:
    """Groups of exact copies. The groups, and the members of each, come best first."""
    # A query that was dropped as easy or by hand still stands for its copies.
    rows = project.queries.distinct_questions().select_related("revision")
    entries = [
        _Entry(
            not (query.compared or query.dropped == Reason.MANUAL),
            not query.touched,
            not query.current.reference,
            not query.current.category,
            query.pk,
            query.current.question,
        )
        for chunk in chunked_rows(rows)
        for query in chunk
    ]
    groups: defaultdict[str, list[_Entry]] = defaultdict(list)
    for entry in sorted(entries):
        groups[exact_key(entry.text)].append(entry)
    return list(groups.values())


def _settle(
    project: Project, chunk: list[tuple[list[_Entry], Match | None]], groups: list[list[_Entry]]
) -> list[Drop]:
    new = [entry.id for group, _match in chunk for entry in group if entry.is_new]
    # Read inside the transaction: someone may have begun work on a query since it was matched.
    droppable: dict[int, str] = {}
    for ids in chunked(new):
        rows = Query.objects.filter(pk__in=ids)
        droppable.update(rows.contenders().filter(touched=False).values_list("pk", "dropped"))
        rows.update(compared=True)
    drops, pairs = [], []
    for group, match in chunk:
        first, other = group[0].id, groups[match.index][0].id if match else None
        if match and match.merge and first in droppable:
            drops += [
                Drop(query_id=entry.id, reason=Reason.PARAPHRASE, match_id=other, score=match.score)
                for entry in group
                if entry.id in droppable
            ]
            continue
        if match and other:
            why = match.difference or ""
            pairs.append(
                Pair(
                    project=project,
                    query_id=first,
                    match_id=other,
                    score=match.score,
                    difference=why,
                )
            )
        for copy in (entry.id for entry in group[1:] if entry.is_new):
            if copy in droppable:
                drops.append(Drop(query_id=copy, reason=Reason.DUPLICATE, match_id=first, score=1))
            else:
                pairs.append(Pair(project=project, query_id=copy, match_id=first, score=1))
    # A copy that was dropped as easy must leave the pool that `difficulty` takes its share of.
    undo_drops([drop.query_id for drop in drops if droppable[drop.query_id]])
    apply_drops(drops)
    _inherit([drop.query_id for drop in drops if drop.reason == Reason.DUPLICATE])
    # A query that is compared afresh may meet a pair that was decided before.
    Pair.objects.bulk_create(pairs, ignore_conflicts=True)
    return drops


def _inherit(copies: list[int]) -> None:
    """A copy from a later log may bring the reference that the kept query lacks."""
    for ids in chunked(copies):
        givers = Query.objects.filter(pk__in=ids, duplicate_of__touched=False).exclude(
            revision__reference=""
        )
        for copy in givers.filter(duplicate_of__revision__reference="").select_related("revision"):
            kept, given = Query.objects.get(duplicates=copy), copy.current
            if not kept.current.reference:
                fields = ["reference", "reference_origin", "evidences"]
                if given.category and kept.current.category_origin in ("", Origin.MODEL):
                    fields += ["category", "subcategory", "category_origin", "category_confidence"]
                kept.revise(Origin.FILE, None, **{name: getattr(given, name) for name in fields})


KIND = JobKind(
    "dedup",
    _("Dedup"),
    work,
    summary=_(
        "Merged: %(merged)d (exact copies %(exact)d, paraphrases %(paraphrases)d). "
        "Pairs to review: %(to_review)d."
    ),
    phases={"copies": _("Finding copies"), **vectors.PHASES, "matching": _("Comparing")},
)
