"""Choosing a set's items from the candidates: the hardest first, within the quotas.

Taking them in order is enough with one kind of quota. With quotas for both categories and
languages, it could leave a quota short, so a linear programme checks each choice.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from curation.queries.turns import in_turn


class Candidate(NamedTuple):
    id: int
    category: str
    language: str
    difficulty: float | None
    topic: int | None


class QuotaGroup(NamedTuple):
    """The quotas that an item counts toward. Its category or language is None if it has none."""

    category: str | None
    language: str | None

    @property
    def quota_count(self) -> int:
        return (self.category is not None) + (self.language is not None)


@dataclass(frozen=True)
class Capacity:
    """How many more items each quota takes, and the set as a whole if it has a size."""

    categories: Mapping[str, int]
    languages: Mapping[str, int]
    total: int | None

    def group_of(self, category: str, language: str) -> QuotaGroup:
        return QuotaGroup(
            category if category in self.categories else None,
            language if language in self.languages else None,
        )


def rank_candidates(candidates: Iterable[Candidate], *, spread: bool) -> list[Candidate]:
    """The hardest first, taking categories in turn, and with `spread` their topics in turn too."""
    ranked = sorted(candidates, key=lambda c: (c.difficulty is None, -(c.difficulty or 0), c.id))
    if spread:
        turns = Counter[tuple[str, int | None]]()
        numbered = []
        for candidate in ranked:
            topic = (candidate.category, candidate.topic)
            turns[topic] += 1
            numbered.append((turns[topic], candidate))
        ranked = [candidate for _turn, candidate in sorted(numbered, key=lambda pair: pair[0])]
    return in_turn((candidate, candidate.category) for candidate in ranked)


def compose(
    given: Sequence[Candidate],
    ordered: Sequence[Candidate],
    size: int | None,
    by_category: Mapping[str, int],
    by_language: Mapping[str, int],
) -> list[int]:
    """All that is `given`, then what the quotas want, then others up to `size`.

    A quota is a target and a cap. With quotas and no size, nothing else is taken.
    """
    chosen = {candidate.id: candidate for candidate in given}
    categories = Counter(candidate.category for candidate in chosen.values())
    languages = Counter(candidate.language for candidate in chosen.values())
    capacity = Capacity(
        categories={name: max(0, quota - categories[name]) for name, quota in by_category.items()},
        languages={name: max(0, quota - languages[name]) for name, quota in by_language.items()},
        total=max(0, size - len(chosen)) if size else None,
    )
    groups = {
        candidate.id: capacity.group_of(candidate.category, candidate.language)
        for candidate in ordered
        if candidate.id not in chosen
    }
    if not size and (by_category or by_language):
        groups = {id: group for id, group in groups.items() if group.quota_count}
    # What meets a quota of each kind goes first, as it fills two places with one item.
    preferred = sorted(groups, key=lambda id: -groups[id].quota_count)
    positions = _fill_quotas(capacity, [groups[id] for id in preferred])
    return [*chosen, *(preferred[position] for position in positions)]


def _fill_quotas(capacity: Capacity, items: Sequence[QuotaGroup]) -> list[int]:
    """The positions of the items to take. Those that serve more quotas must come first.

    They fill the most places of the quotas. Of all such choices they are the largest if the set has
    a size, and otherwise the smallest. Of those, they are the earliest.
    """
    limits = Counter(items)
    taken = _take_in_order(capacity, items, limits)
    if not (taken and capacity.categories and capacity.languages):
        return taken
    programme = _QuotaProgramme(capacity, limits)
    excluded = 0
    while not programme.can_include([items[position] for position in taken]):
        groups = [items[position] for position in taken]
        excluded = _first_excluded(programme, groups, excluded)
        # No later item of the same group can be in a best choice either.
        limits[groups[excluded]] = groups[:excluded].count(groups[excluded])
        taken = _take_in_order(capacity, items, limits)
    return taken


def _take_in_order(
    capacity: Capacity, items: Sequence[QuotaGroup], limits: Mapping[QuotaGroup, int]
) -> list[int]:
    left_in_group = dict(limits)
    categories = dict(capacity.categories)
    languages = dict(capacity.languages)
    taken: list[int] = []
    for position, group in enumerate(items):
        if len(taken) == capacity.total:
            break
        if not left_in_group[group]:
            continue
        if group.category is not None and not categories[group.category]:
            continue
        if group.language is not None and not languages[group.language]:
            continue
        taken.append(position)
        left_in_group[group] -= 1
        if group.category is not None:
            categories[group.category] -= 1
        if group.language is not None:
            languages[group.language] -= 1
    return taken


class _QuotaProgramme:
    """A linear programme for how many items to take from each group.

    It is a network flow problem, so its optimum is in whole numbers.
    """

    def __init__(self, capacity: Capacity, available: Mapping[QuotaGroup, int]) -> None:
        from scipy.optimize import LinearConstraint
        from scipy.sparse import csc_array

        self.groups = list(available)
        self.available = list(available.values())
        rows = [[group.category == name for group in self.groups] for name in capacity.categories]
        rows += [[group.language == name for group in self.groups] for name in capacity.languages]
        caps = [*capacity.categories.values(), *capacity.languages.values()]
        item_worth = -1
        if capacity.total is not None:
            rows.append([True] * len(self.groups))
            caps.append(capacity.total)
            item_worth = 1
        self.caps = LinearConstraint(csc_array(rows, dtype=float), ub=caps)
        # Filling quotas comes before the number of items. An exchange of items (a cycle in the
        # flow) changes their number by one at most, so a weight of two is enough for that.
        self.costs = [-(2 * group.quota_count + item_worth) for group in self.groups]
        self.best = self._least_cost(Counter())

    def can_include(self, groups: Sequence[QuotaGroup]) -> bool:
        """Whether some best choice has all these items, which must be within the caps."""
        return self._least_cost(Counter(groups)) == self.best

    def _least_cost(self, at_least: Counter[QuotaGroup]) -> int:
        from scipy.optimize import Bounds, milp

        bounds = Bounds([at_least[group] for group in self.groups], self.available)
        return round(float(milp(self.costs, constraints=self.caps, bounds=bounds).fun))


def _first_excluded(programme: _QuotaProgramme, groups: Sequence[QuotaGroup], start: int) -> int:
    """The first item that no best choice has along with those before it. `start` is a minimum."""
    return bisect_left(
        range(len(groups)),
        True,
        lo=start,
        key=lambda last: not programme.can_include(groups[: last + 1]),
    )
