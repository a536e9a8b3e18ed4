"""The solved items that go before a question, in a few-shot run."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, islice

from benchwright.items.kinds import ITEM_KINDS, is_checkable
from benchwright.items.kinds.base import language_of
from exports.formats.item import DEV, Item
from exports.models import Release


class Examples:
    def __init__(self, items: Sequence[Item] = (), shots: int = 0) -> None:
        self.shots = shots
        self.items = [i for i in items if ITEM_KINDS[i.kind].takes_examples and is_checkable(i)]
        self._alike: defaultdict[tuple[str, ...], list[Item]] = defaultdict(list)
        for item in self.items:
            for likeness in _likenesses(item):
                self._alike[likeness].append(item)

    @classmethod
    def of(cls, release: Release, shots: int) -> "Examples":
        return cls([row.item for row in release.items.filter(split=DEV)] if shots else [], shots)

    def before(self, item: Item) -> list[Item]:
        """The first in the release of its language and category, then the nearest others."""
        nearest = (self._alike[likeness][: 2 * self.shots + 1] for likeness in _likenesses(item))
        others = {each.posed: each for each in chain(*nearest) if each.posed != item.posed}
        return list(islice(others.values(), self.shots))


def _likenesses(item: Item) -> list[tuple[str, ...]]:
    traits = item.kind, language_of(item), item.category
    return [traits, traits[:2], traits[:1]]
