"""Turning the pool and its matches into a plan of merges and reviews."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from curation.dedup.pool import Pool, PoolQuery
from curation.log_templates.finding import Templates

if TYPE_CHECKING:
    from curation.dedup.comparing import Method


class Step(NamedTuple):
    """Merge `query` into `match`, or else send the two for review."""

    query: PoolQuery
    match: PoolQuery
    score: float
    merge: bool
    exact: bool = False


class PlannedQuery(NamedTuple):
    """A new query, with the steps that are saved when it is marked as compared."""

    query: PoolQuery
    steps: list[Step]


def make_plan(
    pool: Pool, templates: Templates, method: "Callable[[], Method]"
) -> list[PlannedQuery]:
    """`method` loads the model, and is called only if there is something to compare."""
    steps: defaultdict[int, list[Step]] = defaultdict(list)
    for step in [*_copies(pool), *_paraphrases(pool, templates, method)]:
        query = step.query
        match = step.match
        if query.form != match.form:
            continue
        # A query that was compared and kept before must not be merged into a dropped one.
        if match.dropped and not query.uncompared and not query.dropped:
            continue
        owner = query if query.new else match
        steps[owner.id].append(step)
    # Copies come before the head of their group, so that they follow it if it is merged.
    queries = (query for group in pool.groups for query in reversed(group))
    return [PlannedQuery(query, steps.get(query.id, [])) for query in queries if query.new]


def _copies(pool: Pool) -> list[Step]:
    return [
        Step(copy, head, 1, merge=copy.mergeable, exact=True)
        for head, *copies in pool.groups
        for copy in copies
        if (copy.new or head.new) and frozenset((head.id, copy.id)) not in pool.apart
    ]


def _paraphrases(pool: Pool, templates: Templates, method: "Callable[[], Method]") -> list[Step]:
    # A new copy of a paraphrase that a person merged goes where that one went.
    known = set()
    steps = []
    for index, kept in pool.merged_before.items():
        head = pool.groups[index][0]
        if head.uncompared and head.mergeable and index != kept:
            known.add(index)
            steps.append(Step(head, pool.groups[kept][0], score=1, merge=True))
    groups = [group for index, group in enumerate(pool.groups) if index not in known]
    # Only queries of one form and one template are compared, so one that is alone needs no work.
    words = {}
    settings = {}
    numbers: dict[tuple[str, str, str], int] = {}
    for head, *_copies in groups:
        split = templates.split(head.text)
        words[head.id] = split.words
        setting = (head.form, split.opening, split.ending)
        settings[head.id] = numbers.setdefault(setting, len(numbers))
    sizes = Counter(settings.values())
    groups = [group for group in groups if sizes[settings[group[0].id]] > 1]
    heads = [group[0] for group in groups]
    new = [index for index, head in enumerate(heads) if head.new]
    if not new or len(heads) < 2:
        return steps

    from curation.dedup.matching import find_matches

    index_of = {head.id: index for index, head in enumerate(heads)}
    apart = [
        sorted((index_of[a], index_of[b])) for a, b in pool.apart if a in index_of and b in index_of
    ]
    matches = find_matches(
        [words[head.id] for head in heads],
        method(),
        settings=[settings[head.id] for head in heads],
        new=new,
        fixed={index for index, head in enumerate(heads) if not head.mergeable},
        apart={(first, second) for first, second in apart},
    )
    for pair in matches.merges:
        # If a merge would hide the only reference, a person decides instead.
        hides = _has_reference(groups[pair.second]) and not _has_reference(groups[pair.first])
        steps.append(Step(heads[pair.second], heads[pair.first], pair.score, merge=not hides))
    for pair in matches.reviews:
        steps.append(Step(heads[pair.second], heads[pair.first], pair.score, merge=False))
    return steps


def _has_reference(group: list[PoolQuery]) -> bool:
    return not all(query.lacks_reference for query in group)
