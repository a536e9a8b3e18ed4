"""Dividing items into test, dev and private."""

import hashlib
import heapq
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exports.formats.item import DEV, PRIVATE, TEST


class SplitItem(NamedTuple):
    id: int
    category: str
    # The query's fingerprint, so that every installation draws the same splits.
    key: str


def assign_splits(
    items: Sequence[SplitItem], shares: Mapping[str, float], seed: int, earlier: Mapping[int, str]
) -> dict[int, str]:
    """Each category gets its share of each split. What has an `earlier` split keeps it.

    A split that is new may take items from test. One with a share of 0 returns its items to test.
    """
    splits = {item.id: earlier.get(item.id, TEST) for item in items}
    splits = {pk: split if shares.get(split) else TEST for pk, split in splits.items()}
    sizes = Counter(item.category for item in items)
    for name in (split for split in (DEV, PRIVATE) if shares.get(split)):
        settled = earlier if name in earlier.values() else {}
        free = defaultdict(list)
        for item in sorted(items, key=lambda item: _seeded_order(seed, name, item.key)):
            if splits[item.id] == TEST and item.id not in settled:
                free[item.category].append(item.id)
        taken = Counter(item.category for item in items if splits[item.id] == name)
        # The category that is furthest below its share is next, so small ones round fairly.
        queue = [
            (
                taken[category] - shares[name] * sizes[category],
                _seeded_order(seed, name, category),
                category,
            )
            for category in free
        ]
        heapq.heapify(queue)
        wanted = max(1, round(shares[name] * len(items))) - taken.total()
        while wanted > 0 and queue:
            excess, tie_break, category = heapq.heappop(queue)
            splits[free[category].pop()] = name
            wanted -= 1
            if free[category]:
                heapq.heappush(queue, (excess + 1, tie_break, category))
    return splits


def _seeded_order(seed: int, split: str, key: str) -> bytes:
    return hashlib.blake2s(f"{seed} {split} {key}".encode(), digest_size=8).digest()
