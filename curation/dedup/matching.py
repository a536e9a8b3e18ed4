"""Deciding, for each text, whether to merge it, ask a person, or keep it."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from curation.dedup.comparing import Comparer, Method, SimilarPair
from curation.dedup.thresholds import LIKELY

# A text is put to a person with at most this many of those that rank above it.
_MAX_ASKED = 3


@dataclass(frozen=True)
class Matches:
    """In each link, `first` is kept and is the better representative."""

    merges: list[SimilarPair]
    asks: list[SimilarPair]


def find_matches(
    texts: Sequence[str],
    method: Method,
    *,
    new: Sequence[int] | None = None,
    fixed: Collection[int] = (),
    apart: Collection[tuple[int, int]] = (),
) -> Matches:
    """Texts come best representative first, and none is an exact copy of another.

    Only pairs with a `new` text are compared. A `fixed` text is never merged into another, and
    the pairs in `apart`, lower index first, are known to differ.
    """
    comparer = Comparer(texts, method)
    everyone = np.arange(len(texts))
    seekers = everyone if new is None else np.array(new, np.int64)
    links = {(link.first, link.second): link for link in comparer.search(seekers, everyone)}
    merges = _merges(comparer, links, fixed, apart)
    # A text's neighbours may all have been merged into one that the search did not pair it with.
    kept_as = {second: link.first for second, link in merges.items()}
    is_new = set(seekers.tolist())
    across = {(kept_as.get(a, a), kept_as.get(b, b)) for a, b in links}
    missed = [
        (a, b)
        for a, b in across
        if a != b and (min(a, b), max(a, b)) not in links and (a in is_new or b in is_new)
    ]
    if missed:
        more = comparer.compare(*np.array(missed).T)
        links |= {(link.first, link.second): link for link in more}
        merges = _merges(comparer, links, fixed, apart)
    asks = []
    asked = Counter[int]()
    for link in sorted(links.values(), key=_likeliest_first):
        both_kept = link.first not in merges and link.second not in merges
        if both_kept and (link.first, link.second) not in apart and asked[link.second] < _MAX_ASKED:
            asked[link.second] += 1
            asks.append(link)
    return Matches(list(merges.values()), asks)


def _merges(
    comparer: Comparer,
    links: dict[tuple[int, int], SimilarPair],
    fixed: Collection[int],
    apart: Collection[tuple[int, int]],
) -> dict[int, SimilarPair]:
    """Each text goes to its likeliest match among those kept before it, so there are no chains."""
    merges: dict[int, SimilarPair] = {}
    for link in sorted((link for link in links.values() if link.close), key=_likeliest_first):
        first, second = pair = link.first, link.second
        free = first not in merges and second not in merges and second not in fixed
        if free and pair not in apart and comparer.guards_allow(*pair):
            merges[second] = link
    return merges


def _likeliest_first(link: SimilarPair) -> tuple[int, float, int]:
    return link.second, -link.score, link.first


def find_overlaps(own: Sequence[str], outside: Sequence[str], method: Method) -> list[SimilarPair]:
    """For each of the `own` texts, its best match among the others, if it has a likely one.

    `second` is an index into `outside`, and `close` says that dedup would merge the two.
    """
    comparer = Comparer([*own, *outside], method)
    rows = np.arange(len(own) + len(outside))
    best: dict[int, SimilarPair] = {}
    for first, second, score, close in comparer.search(rows[: len(own)], rows[len(own) :]):
        link = SimilarPair(
            first, second - len(own), score, close and comparer.guards_allow(first, second)
        )
        old = best.get(first)
        if score >= LIKELY and (old is None or (link.close, score) > (old.close, old.score)):
            best[first] = link
    return list(best.values())
