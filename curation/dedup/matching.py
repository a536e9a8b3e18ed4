"""Deciding, for each text, whether to merge it, send it for review, or keep it."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from curation.dedup.comparing import Comparer, Method, SimilarPair
from curation.dedup.thresholds import LIKELY

# A text is sent for review with at most this many of those that rank above it.
_MAX_REVIEWS = 3


# The indexes of two texts, the lower first.
IndexPair = tuple[int, int]


@dataclass(frozen=True)
class Matches:
    """In each pair, `first` is kept and is the better representative."""

    merges: list[SimilarPair]
    reviews: list[SimilarPair]


def find_matches(
    texts: Sequence[str],
    method: Method,
    *,
    settings: Sequence[int] | None = None,
    new: Sequence[int] | None = None,
    fixed: Collection[int] = (),
    apart: Collection[IndexPair] = (),
) -> Matches:
    """Texts come best representative first, and none is an exact copy of another.

    Only pairs with a `new` text, and with one number in `settings`, are compared. A `fixed` text is
    never merged into another, and the pairs in `apart`, lower index first, are known to differ.
    """
    comparer = Comparer(texts, method, settings)
    all_rows = np.arange(len(texts))
    query_rows = all_rows if new is None else np.array(new, np.int64)
    pairs = _by_index(comparer.search(query_rows, all_rows))
    merges = _merges(comparer, pairs, fixed, apart)
    if missed := _missed_pairs(pairs, merges, new=set(query_rows.tolist())):
        pairs |= _by_index(comparer.compare(*np.array(missed).T))
        merges = _merges(comparer, pairs, fixed, apart)
    return Matches(list(merges.values()), _reviews(pairs, merges, apart))


def _by_index(pairs: list[SimilarPair]) -> dict[IndexPair, SimilarPair]:
    return {(pair.first, pair.second): pair for pair in pairs}


def _missed_pairs(
    pairs: Collection[IndexPair], merges: dict[int, SimilarPair], new: set[int]
) -> list[IndexPair]:
    """A text's neighbours may all have been merged into one that it was never compared with."""
    kept_as = {second: pair.first for second, pair in merges.items()}
    representatives = {(kept_as.get(a, a), kept_as.get(b, b)) for a, b in pairs}
    return [
        (a, b)
        for a, b in representatives
        if a != b and (min(a, b), max(a, b)) not in pairs and (a in new or b in new)
    ]


def _reviews(
    pairs: dict[IndexPair, SimilarPair],
    merges: dict[int, SimilarPair],
    apart: Collection[IndexPair],
) -> list[SimilarPair]:
    reviews = []
    counts = Counter[int]()
    for pair in sorted(pairs.values(), key=_likeliest_first):
        if pair.first in merges or pair.second in merges or (pair.first, pair.second) in apart:
            continue
        if counts[pair.second] < _MAX_REVIEWS:
            counts[pair.second] += 1
            reviews.append(pair)
    return reviews


def _merges(
    comparer: Comparer,
    pairs: dict[IndexPair, SimilarPair],
    fixed: Collection[int],
    apart: Collection[IndexPair],
) -> dict[int, SimilarPair]:
    """By merged text. Each goes to its likeliest kept match above it, so there are no chains."""
    merges: dict[int, SimilarPair] = {}
    close = [pair for pair in pairs.values() if pair.close]
    for pair in sorted(close, key=_likeliest_first):
        if pair.first in merges or pair.second in merges or pair.second in fixed:
            continue
        indexes = (pair.first, pair.second)
        if indexes not in apart and comparer.guards_allow(*indexes):
            merges[pair.second] = pair
    return merges


def _likeliest_first(pair: SimilarPair) -> tuple[int, float, int]:
    return pair.second, -pair.score, pair.first


def find_overlaps(own: Sequence[str], outside: Sequence[str], method: Method) -> list[SimilarPair]:
    """For each of the `own` texts, its best match among the others, if it has a likely one.

    `second` is an index into `outside`, and `close` says that dedup would merge the two.
    """
    comparer = Comparer([*own, *outside], method)
    rows = np.arange(len(own) + len(outside))
    best: dict[int, SimilarPair] = {}
    for first, second, score, close in comparer.search(rows[: len(own)], rows[len(own) :]):
        would_merge = close and comparer.guards_allow(first, second)
        pair = SimilarPair(first, second - len(own), score, would_merge)
        old = best.get(first)
        if score >= LIKELY and (old is None or (pair.close, score) > (old.close, old.score)):
            best[first] = pair
    return list(best.values())
