"""Choosing a set's items from the candidates."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from curation.queries.turns import in_turn


class Cell(NamedTuple):
    """The quotas that an item counts toward. Its category or language is None if it has none."""

    category: str | None
    language: str | None

    @property
    def quotas(self) -> int:
        return (self.category is not None) + (self.language is not None)


@dataclass(frozen=True)
class Room:
    """How many more items each quota takes, and the set as a whole if it has a size."""

    categories: Mapping[str, int]
    languages: Mapping[str, int]
    total: int | None

    def cell_of(self, category: str, language: str) -> Cell:
        return Cell(
            category if category in self.categories else None,
            language if language in self.languages else None,
        )


def fill(room: Room, items: Sequence[Cell]) -> list[int]:
    """The positions of the items to take. Those that serve more quotas must come first.

    They fill the most places of the quotas. Of all such choices they are the largest if the set has
    a size, and otherwise the smallest. Of those, they are the earliest.
    """
    limits = Counter(items)
    taken = _take_in_order(room, items, limits)
    if not (taken and room.categories and room.languages):
        return taken
    flow = _Flow(room, limits)
    settled = 0
    while not flow.can_include([items[position] for position in taken]):
        cells = [items[position] for position in taken]
        settled = _first_misfit(flow, cells, settled)
        # No later item of the misfit's cell can fit either.
        limits[cells[settled]] = cells[:settled].count(cells[settled])
        taken = _take_in_order(room, items, limits)
    return taken


def _take_in_order(room: Room, items: Sequence[Cell], limits: Mapping[Cell, int]) -> list[int]:
    left_in_cell = dict(limits)
    categories = dict(room.categories)
    languages = dict(room.languages)
    taken: list[int] = []
    for position, cell in enumerate(items):
        if len(taken) == room.total:
            break
        if not left_in_cell[cell]:
            continue
        if cell.category is not None and not categories[cell.category]:
            continue
        if cell.language is not None and not languages[cell.language]:
            continue
        taken.append(position)
        left_in_cell[cell] -= 1
        if cell.category is not None:
            categories[cell.category] -= 1
        if cell.language is not None:
            languages[cell.language] -= 1
    return taken


class _Flow:
    """A linear programme for how many items each cell gives. A flow's corners are whole numbers."""

    def __init__(self, room: Room, available: Mapping[Cell, int]) -> None:
        from scipy.optimize import LinearConstraint
        from scipy.sparse import csc_array

        self.cells = list(available)
        self.available = list(available.values())
        rows = [[cell.category == name for cell in self.cells] for name in room.categories]
        rows += [[cell.language == name for cell in self.cells] for name in room.languages]
        caps = [*room.categories.values(), *room.languages.values()]
        item_worth = -1
        if room.total is not None:
            rows.append([True] * len(self.cells))
            caps.append(room.total)
            item_worth = 1
        self.caps = LinearConstraint(csc_array(rows, dtype=float), ub=caps)
        # A cycle in a flow changes the number of items by one at most, so a place in a quota that
        # is worth two always outweighs it.
        self.costs = [-(2 * cell.quotas + item_worth) for cell in self.cells]
        self.best = self._least_cost(Counter())

    def can_include(self, cells: Sequence[Cell]) -> bool:
        """Whether some best flow has all these items, which must be within the caps."""
        return self._least_cost(Counter(cells)) == self.best

    def _least_cost(self, at_least: Counter[Cell]) -> int:
        from scipy.optimize import Bounds, milp

        bounds = Bounds([at_least[cell] for cell in self.cells], self.available)
        return round(float(milp(self.costs, constraints=self.caps, bounds=bounds).fun))


def _first_misfit(flow: _Flow, cells: Sequence[Cell], start: int) -> int:
    """The first item that no best flow has with those before it. All before `start` fit."""
    return bisect_left(
        range(len(cells)), True, lo=start, key=lambda last: not flow.can_include(cells[: last + 1])
    )


class Candidate(NamedTuple):
    id: int
    category: str
    language: str
    difficulty: float | None
    topic: int | None


def in_order(candidates: Iterable[Candidate], *, spread: bool) -> list[Candidate]:
    """The hardest first, taking categories in turn, and with `spread` their topics in turn too."""
    ranked = sorted(candidates, key=lambda c: (c.difficulty is None, -(c.difficulty or 0), c.id))
    if spread:
        turns = Counter[tuple[str, int | None]]()
        numbered = []
        for candidate in ranked:
            turns[place := (candidate.category, candidate.topic)] += 1
            numbered.append((turns[place], candidate))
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
    room = Room(
        categories={name: max(0, quota - categories[name]) for name, quota in by_category.items()},
        languages={name: max(0, quota - languages[name]) for name, quota in by_language.items()},
        total=max(0, size - len(chosen)) if size else None,
    )
    cells = {
        candidate.id: room.cell_of(candidate.category, candidate.language)
        for candidate in ordered
        if candidate.id not in chosen
    }
    if not size and (by_category or by_language):
        cells = {id: cell for id, cell in cells.items() if cell.quotas}
    # What meets a quota of each kind goes first, as it fills two places with one item.
    preferred = sorted(cells, key=lambda id: -cells[id].quotas)
    positions = fill(room, [cells[id] for id in preferred])
    return [*chosen, *(preferred[position] for position in positions)]
