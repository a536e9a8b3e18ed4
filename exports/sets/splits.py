"""Dividing items into test, dev and private."""

import hashlib
import heapq
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exports.formats.item import DEV, PRIVATE, TEST


class Lot(NamedTuple):
    id: int
    category: str
    # The same in any home that has the same item.
    key: str


def assign_splits(
    lots: Sequence[Lot], shares: Mapping[str, float], seed: int, earlier: Mapping[int, str]
) -> dict[int, str]:
    """Each category gets its share of each split. What has an `earlier` split keeps it.

    A split that no item has had is drawn from all of test, and one with a share of 0 is ended.
    """
    splits = {lot.id: earlier.get(lot.id, TEST) for lot in lots}
    splits = {pk: split if shares.get(split) else TEST for pk, split in splits.items()}
    sizes = Counter(lot.category for lot in lots)
    for name in (split for split in (DEV, PRIVATE) if shares.get(split)):
        settled = earlier if name in earlier.values() else {}
        free = defaultdict(list)
        for lot in sorted(lots, key=lambda lot: _draw(seed, name, lot.key)):
            if splits[lot.id] == TEST and lot.id not in settled:
                free[lot.category].append(lot.id)
        taken = Counter(lot.category for lot in lots if splits[lot.id] == name)
        # The category that is furthest below its share is next, so small ones round fairly.
        behind = [(taken[c] - shares[name] * sizes[c], _draw(seed, name, c), c) for c in free]
        heapq.heapify(behind)
        wanted = max(1, round(shares[name] * len(lots))) - taken.total()
        while wanted > 0 and behind:
            excess, lucky, category = heapq.heappop(behind)
            splits[free[category].pop()] = name
            wanted = wanted - 1
            if free[category]:
                heapq.heappush(behind, (excess + 1, lucky, category))
    return splits


def _draw(seed: int, split: str, key: str) -> bytes:
    return hashlib.blake2s(f"{seed} {split} {key}".encode(), digest_size=8).digest()
