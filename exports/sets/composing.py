"""Choosing a set's items from the candidates."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from curation.queries.turns import in_turn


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
    kinds = bool(by_category) + bool(by_language)
    # What meets a quota of each kind goes first, as it fills two places with one item.
    for serving in range(kinds, -1 if size or not kinds else 0, -1):
        for each in ordered:
            if size and len(chosen) >= size:
                break
            places = [
                quotas[name] - taken[name]
                for name, quotas, taken in (
                    (each.category, by_category, categories),
                    (each.language, by_language, languages),
                )
                if name in quotas
            ]
            if each.id not in chosen and len(places) == serving and min(places, default=1) > 0:
                chosen[each.id] = each
                categories[each.category] += 1
                languages[each.language] += 1
    return list(chosen)
