"""Telling a caller which parameters of its query string had no effect."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from django.http import QueryDict

IGNORED_HEADER = "X-Ignored-Parameters"
# Proxies refuse a response whose headers are long.
_MOST_HEADER_CHARACTERS = 1000


class WatchedQuery(QueryDict):
    """Notes the names that are looked up, whether by a filter, the paginator or a view itself."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._looked_up: set[str] = set()
        super().__init__(*args, **kwargs)

    def __getitem__(self, key: str) -> Any:
        self._looked_up.add(key)
        return super().__getitem__(key)

    def getlist(self, key: str, default: Any = None) -> Any:
        self._looked_up.add(key)
        return super().getlist(key, default)

    def ignored(self) -> list[str]:
        return [name for name in self if name and name not in self._looked_up]


def header_value(names: Iterable[str]) -> str:
    """Percent-encoded, so that no name can hold a line break, a comma or anything but ASCII."""
    listed: list[str] = []
    length = 0
    for name in names:
        encoded = quote(name, safe="")
        length += len(encoded) + len(", ")
        if length > _MOST_HEADER_CHARACTERS:
            # No encoded name has an asterisk.
            listed.append("*")
            break
        listed.append(encoded)
    return ", ".join(listed)
