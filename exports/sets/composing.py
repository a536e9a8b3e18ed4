"""Choosing a set's items from the candidates."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from curation.queries.turns import in_turn
from exports.sets.quotas import Room, fill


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
