"""Interleaving categories, so that any first part of a list is balanced."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from typing import TypeVar

T = TypeVar("T")


def in_turn(pairs: Iterable[tuple[T, str]]) -> list[T]:
    """Each category's first, then each one's second, and so on."""
    categories = defaultdict(list)
    for each, category in pairs:
        categories[category].append(each)
    return [each for turn in zip_longest(*categories.values()) for each in turn if each is not None]
