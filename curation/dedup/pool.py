"""Reading a project's queries for dedup: in groups of exact copies, best representative first."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain
from typing import NamedTuple

from django.db.models import Q
from django.db.models.functions import Coalesce

from benchwright.chunks import chunked
from benchwright.items.content import ItemContent
from benchwright.items.kinds import OPEN
from benchwright.models import Project
from curation.dedup.folding import exact_key, history_key
from curation.models import Drop, Origin, Pair, Reason, Stage
from curation.models.findings import ATTACHMENT_MISSING
from curation.models.histories import load_histories
from curation.models.queries import MERGED, TURNED_DOWN

# A decision on a pair applies to the queries that its two sides have since been merged into.
_SIDES = Coalesce("query__duplicate_of", "query"), Coalesce("match__duplicate_of", "match")


class LabelRank(IntEnum):
    """Where a query's category came from, the most trusted first."""

    PERSON = 0
    FILE = 1
    GUESS_OR_NONE = 2


_LABEL_RANK: dict[str, LabelRank] = {Origin.PERSON: LabelRank.PERSON, Origin.FILE: LabelRank.FILE}


class PoolQuery(NamedTuple):
    # The fields up to `id` are the sort key: the query that sorts first is the best representative.
    untouched: bool
    # Whether the machine may merge it into another.
    mergeable: bool
    # A real user's question must not disappear behind a member's.
    written: bool
    uncompared: bool
    lacks_reference: bool
    label_rank: LabelRank
    id: int
    # Whether this run compares it.
    new: bool
    dropped: bool
    revision: int
    text: str
    # Its kind, options and history. Queries that differ in it are never duplicates.
    form: str


@dataclass(frozen=True)
class Pool:
    groups: list[list[PoolQuery]]
    # Pairs of query ids that a person has decided on, or whose merge a person undid.
    apart: set[frozenset[int]]
    # By index in `groups`: the group that a person merged an earlier copy of this one into.
    merged_before: dict[int, int]


def read_pool(project: Project, *, fast: bool) -> Pool:
    keyed: defaultdict[str, list[PoolQuery]] = defaultdict(list)
    forms = _forms(project)
    for query in sorted(_pool_queries(project, fast, forms)):
        keyed[exact_key(query.text) + query.form].append(query)
    merged = project.queries.filter(duplicate_of__isnull=False)
    copies = Counter(merged.values_list("duplicate_of", flat=True))

    def rank(key: str) -> tuple[int, ...]:
        group = keyed[key]
        head = group[0]
        lacks_reference = all(query.lacks_reference for query in group)
        times_asked = len(group) + copies.get(head.id, 0)
        return (
            head.untouched,
            head.mergeable,
            head.written,
            lacks_reference,
            head.uncompared,
            head.label_rank,
            -times_asked,
            head.id,
        )

    keys = sorted(keyed, key=rank)
    index_by_key = {key: index for index, key in enumerate(keys)}
    index_by_head = {keyed[key][0].id: index for key, index in index_by_key.items()}
    manual_merges = Drop.objects.filter(
        query__project=project, reason=Reason.PARAPHRASE, by_machine=False, undone_at=None
    ).values_list("query__revision__question", "query", "query__duplicate_of")
    merged_before = {}
    for text, pk, kept in manual_merges:
        key = exact_key(text) + forms.get(pk, "")
        if key in index_by_key and kept in index_by_head:
            merged_before[index_by_key[key]] = index_by_head[kept]
    return Pool([keyed[key] for key in keys], decided_pairs(project), merged_before)


def _forms(project: Project) -> dict[int, str]:
    rows = project.queries.exclude(revision__kind=OPEN).order_by()
    forms: defaultdict[int, str] = defaultdict(str)
    for pk, kind, payload in rows.values_list("pk", "revision__kind", "revision__payload"):
        forms[pk] = "\0" + ItemContent(question=kind, kind=kind, payload=payload).posed
    by_history: defaultdict[int | None, list[int]] = defaultdict(list)
    rows = project.queries.filter(revision__stored_history__isnull=False).order_by()
    for pk, stored in rows.values_list("pk", "revision__stored_history"):
        by_history[stored].append(pk)
    for ids in chunked(by_history):
        for history, messages in load_histories(ids).items():
            key = history_key(messages)
            for pk in by_history[history]:
                forms[pk] += key
    # Or a question that is whole could disappear behind one that is held back.
    held = project.findings.filter(name=ATTACHMENT_MISSING, dismissed_at=None)
    for pk in set(held.values_list("query", flat=True)):
        forms[pk] += "\0attachment"
    return forms


def _pool_queries(project: Project, fast: bool, forms: dict[int, str]) -> list[PoolQuery]:
    pinned = _pinned(project)
    # A query that was dropped as easy or by hand still stands for its copies.
    rows = project.queries.distinct_questions().values_list(
        *("pk", "touched", "compared", "skimmed", "dropped", "stage", "written", "revision"),
        *("revision__question", "revision__category_origin", "revision__reference_origin"),
    )
    queries = []
    for pk, touched, compared, skimmed, dropped, stage, written, *content in rows:
        revision, text, category_origin, reference_origin = content
        turned_down = dropped in TURNED_DOWN
        uncompared = not (compared or turned_down)
        # Once a query has been scored or routed, a newcomer does not take its place.
        settled = touched or turned_down or pk in pinned or (compared and stage != Stage.INGESTED)
        queries.append(
            PoolQuery(
                untouched=not touched,
                mergeable=not settled,
                written=written,
                uncompared=uncompared,
                lacks_reference=reference_origin in ("", Origin.MODEL),
                label_rank=_LABEL_RANK.get(category_origin, LabelRank.GUESS_OR_NONE),
                id=pk,
                new=uncompared or (skimmed and not fast and not turned_down),
                dropped=bool(dropped),
                revision=revision,
                text=text,
                form=forms.get(pk, ""),
            )
        )
    return queries


def _pinned(project: Project) -> set[int]:
    """Queries not to merge away: a person restored or chose them, or they have paraphrases."""
    drops = Drop.objects.filter(query__project=project, reason__in=MERGED)
    leading = drops.filter(Q(reason=Reason.PARAPHRASE) | Q(by_machine=False), undone_at=None)
    decided = Pair.objects.filter(project=project).exclude(decision="")
    return {
        *chain.from_iterable(decided.values_list(*_SIDES)),
        *drops.filter(overruled=True, query__compared=True).values_list("query", flat=True),
        *leading.values_list("query__duplicate_of", flat=True),
    }


def decided_pairs(project: Project) -> set[frozenset[int]]:
    decided = Pair.objects.filter(project=project).exclude(decision="")
    undone = Drop.objects.filter(
        query__project=project, overruled=True, match__isnull=False, query__compared=True
    )
    pairs = [*decided.values_list(*_SIDES), *undone.values_list(*_SIDES)]
    pairs += decided.values_list("query", "match")
    return {frozenset((one, other)) for one, other in pairs if one != other}
