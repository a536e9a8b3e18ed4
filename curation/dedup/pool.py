"""Reading a project's queries for dedup: in groups of exact copies, best representative first."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from django.db.models import Q
from django.db.models.functions import Coalesce

from benchwright.items.content import ItemContent
from benchwright.items.kinds import OPEN
from benchwright.models import Project
from curation.dedup.folding import exact_key
from curation.models import Drop, Origin, Pair, Reason, Stage
from curation.models.queries import MERGED, TURNED_DOWN

# A decision holds for whichever queries now stand for the two.
_SIDES = Coalesce("query__duplicate_of", "query"), Coalesce("match__duplicate_of", "match")
_LABEL_RANK: dict[str, int] = {Origin.PERSON: 0, Origin.FILE: 1}


class PoolQuery(NamedTuple):
    # In order of preference as a representative: the lowest comes first.
    untouched: bool
    # Whether the machine may merge it into another.
    loose: bool
    # A real user's question must not disappear behind a member's.
    written: bool
    unseen: bool
    lacks_reference: bool
    # 0 for a person's label, 1 for a file's, and 2 for a guess or none.
    label: int
    id: int
    # Whether this run compares it.
    new: bool
    dropped: bool
    revision: int
    text: str
    # Its kind and options. Queries that differ in it are never duplicates.
    form: str


@dataclass(frozen=True)
class Pool:
    groups: list[list[PoolQuery]]
    # Pairs of ids that a person has decided or parted.
    apart: set[frozenset[int]]
    # By group, the group that a person has merged an earlier copy of it into.
    merged_before: dict[int, int]


def read_pool(project: Project, *, fast: bool) -> Pool:
    keyed: defaultdict[str, list[PoolQuery]] = defaultdict(list)
    forms = _forms(project)
    for entry in sorted(_entries(project, fast, forms)):
        keyed[exact_key(entry.text) + entry.form].append(entry)
    merged = project.queries.filter(duplicate_of__isnull=False)
    copies = Counter(merged.values_list("duplicate_of", flat=True))

    def rank(key: str) -> tuple[int, ...]:
        head = (group := keyed[key])[0]
        bare = all(entry.lacks_reference for entry in group)
        demand = len(group) + copies.get(head.id, 0)
        return (
            head.untouched,
            head.loose,
            head.written,
            bare,
            head.unseen,
            head.label,
            -demand,
            head.id,
        )

    keys = sorted(keyed, key=rank)
    by_key = {key: at for at, key in enumerate(keys)}
    by_id = {keyed[key][0].id: at for key, at in by_key.items()}
    by_people = Drop.objects.filter(
        query__project=project, reason=Reason.PARAPHRASE, by_machine=False, undone_at=None
    )
    merged_before = {
        by_key[key]: by_id[kept]
        for text, pk, kept in by_people.values_list(
            "query__revision__question", "query", "query__duplicate_of"
        )
        if (key := exact_key(text) + forms.get(pk, "")) in by_key and kept in by_id
    }
    return Pool([keyed[key] for key in keys], decided_pairs(project), merged_before)


def _forms(project: Project) -> dict[int, str]:
    rows = project.queries.exclude(revision__kind=OPEN).order_by()
    return {
        pk: "\0" + ItemContent(question=kind, kind=kind, payload=payload).posed
        for pk, kind, payload in rows.values_list("pk", "revision__kind", "revision__payload")
    }


def _entries(project: Project, fast: bool, forms: dict[int, str]) -> list[PoolQuery]:
    pinned = _pinned(project)
    # A query that was dropped as easy or by hand still stands for its copies.
    rows = project.queries.distinct_questions().values_list(
        *("pk", "touched", "compared", "skimmed", "dropped", "stage", "written", "revision"),
        *("revision__question", "revision__category_origin", "revision__reference_origin"),
    )
    entries = []
    for pk, touched, compared, skimmed, dropped, stage, written, *content in rows:
        revision, text, origin, writer = content
        turned_down = dropped in TURNED_DOWN
        unseen = not (compared or turned_down)
        # Once a query has been scored or routed, a newcomer does not take its place.
        settled = touched or turned_down or pk in pinned or (compared and stage != Stage.INGESTED)
        new = unseen or (skimmed and not fast and not turned_down)
        bare = writer in ("", Origin.MODEL)
        rank = not touched, not settled, written, unseen, bare, _LABEL_RANK.get(origin, 2), pk
        entries.append(PoolQuery(*rank, new, bool(dropped), revision, text, forms.get(pk, "")))
    return entries


def _pinned(project: Project) -> set[int]:
    """What a person restored, chose or decided on, and what would take paraphrases along."""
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
    return {frozenset(pair) for pair in pairs if pair[0] != pair[1]}
