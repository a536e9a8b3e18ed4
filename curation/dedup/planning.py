"""From the pool and its matches, to what happens to each query."""

from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from curation.dedup.pool import Pool, PoolQuery

if TYPE_CHECKING:
    from curation.dedup.comparing import Method


class Step(NamedTuple):
    """Merge `query` into `match`, or put the two to a person."""

    query: PoolQuery
    match: PoolQuery
    score: float
    merge: bool
    exact: bool = False


# Each new query, with the steps that are saved when it is marked as compared.
Plan = list[tuple[PoolQuery, list[Step]]]


def make_plan(pool: Pool, method: "Callable[[], Method]") -> Plan:
    """`method` loads the model, and is called only if there is something to compare."""
    steps: defaultdict[int, list[Step]] = defaultdict(list)
    for step in [*_copies(pool), *_paraphrases(pool, method)]:
        query = step.query
        match = step.match
        if query.form != match.form:
            continue
        # What a curator kept must not vanish into what she dropped.
        if not (match.dropped and not query.unseen and not query.dropped):
            steps[query.id if query.new else match.id].append(step)
    # Copies come before the head of their group, so that they follow it if it is merged.
    entries = (entry for group in pool.groups for entry in reversed(group))
    return [(entry, steps.get(entry.id, [])) for entry in entries if entry.new]


def _copies(pool: Pool) -> list[Step]:
    return [
        Step(copy, head, 1, merge=copy.loose, exact=True)
        for head, *copies in pool.groups
        for copy in copies
        if (copy.new or head.new) and frozenset((head.id, copy.id)) not in pool.apart
    ]


def _paraphrases(pool: Pool, method: "Callable[[], Method]") -> list[Step]:
    known = {
        at: kept
        for at, kept in pool.merged_before.items()
        if pool.groups[at][0].unseen and pool.groups[at][0].loose and at != kept
    }
    steps = [Step(pool.groups[at][0], pool.groups[kept][0], 1, True) for at, kept in known.items()]
    groups = [group for at, group in enumerate(pool.groups) if at not in known]
    heads = [group[0] for group in groups]
    new = [at for at, head in enumerate(heads) if head.new]
    if not new or len(heads) < 2:
        return steps

    from curation.dedup.matching import find_matches

    place = {head.id: at for at, head in enumerate(heads)}
    apart = [sorted((place[a], place[b])) for a, b in pool.apart if a in place and b in place]
    matches = find_matches(
        [head.text for head in heads],
        method(),
        new=new,
        fixed={at for at, head in enumerate(heads) if not head.loose},
        apart={(first, second) for first, second in apart},
    )
    for first, second, score, _close in matches.merges:
        # A merge would hide the only reference, so a person decides, and that query stays.
        hides = _has_reference(groups[second]) and not _has_reference(groups[first])
        steps.append(Step(heads[second], heads[first], score, not hides))
    return steps + [
        Step(heads[ask.second], heads[ask.first], ask.score, False) for ask in matches.asks
    ]


def _has_reference(group: list[PoolQuery]) -> bool:
    return not all(entry.lacks_reference for entry in group)
