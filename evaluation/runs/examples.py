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
        self.items = [
            item for item in items if ITEM_KINDS[item.kind].takes_examples and is_checkable(item)
        ]
        self._similar: defaultdict[tuple[str, ...], list[Item]] = defaultdict(list)
        for item in self.items:
            for key in _similarity_keys(item):
                self._similar[key].append(item)

    @classmethod
    def of(cls, release: Release, shots: int) -> "Examples":
        return cls([row.item for row in release.items.filter(split=DEV)] if shots else [], shots)

    def before(self, item: Item) -> list[Item]:
        """The release's first examples of its language and category, then the most similar."""
        nearest = (self._similar[key][: 2 * self.shots + 1] for key in _similarity_keys(item))
        others = {each.posed: each for each in chain(*nearest) if each.posed != item.posed}
        return list(islice(others.values(), self.shots))


def _similarity_keys(item: Item) -> list[tuple[str, ...]]:
    """From the closest match to the loosest."""
    language = language_of(item)
    return [(item.kind, language, item.category), (item.kind, language), (item.kind,)]
