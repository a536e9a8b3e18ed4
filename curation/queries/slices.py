"""Choosing queries by their metadata, such as `feedback=down`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext as _

from benchwright.database.json_values import HasValue
from benchwright.errors import Refused
from benchwright.models import Project
from benchwright.text import storable

MAX_CONDITIONS = 20

_SAMPLED_ROWS = 200
_MOST_SUGGESTED = 50
_LONGEST_SUGGESTED = 60
_DEEPEST = 4


def where(conditions: Iterable[str]) -> Q:
    """Each is KEY=VALUE. A query must meet one of the conditions on each key that they name."""
    by_key: dict[str, Q] = {}
    for count, condition in enumerate(conditions, 1):
        key, equals, value = (part.strip() for part in storable(condition).partition("="))
        if not (key and equals):
            raise Refused(_("Write a condition on metadata as KEY=VALUE, such as feedback=down."))
        if count > MAX_CONDITIONS:
            raise Refused(_("Give at most %(most)d conditions.") % {"most": MAX_CONDITIONS})
        for keys in _paths(key):
            by_key[key] = by_key.get(key, Q()) | Q(HasValue("metadata", keys, value))
    return Q(*by_key.values())


def value_at(metadata: Mapping[str, Any], key: str) -> Any:
    """None if the metadata has nothing under the key."""
    for keys in _paths(key):
        value: Any = metadata
        for each in keys:
            value = value.get(each) if isinstance(value, Mapping) else None
        if value is not None:
            return value
    return None


def common_conditions(project: Project) -> list[str]:
    """Those that several of the newest queries meet, to suggest as one types."""
    newest = project.queries.order_by("-pk").values_list("metadata", flat=True)[:_SAMPLED_ROWS]
    counts = Counter(each for metadata in newest for each in _conditions_met(metadata))
    return sorted(each for each, count in counts.most_common(_MOST_SUGGESTED) if count > 1)


def _paths(key: str) -> list[list[str]]:
    """A dot may lead into an object, or be a part of a key, as in OpenTelemetry's."""
    paths = {(key,), tuple(key.split(".", 1)), tuple(key.split(".", _DEEPEST))}
    return sorted(map(list, paths), key=len)


def _conditions_met(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _conditions_met(inner, f"{key}.{name}" if key else name)
    elif isinstance(value, list):
        for inner in value:
            if isinstance(inner, str):
                yield from _conditions_met(inner, key)
    elif isinstance(value, bool):
        yield f"{key}={str(value).lower()}"
    elif value and len(f"{key}={value}") <= _LONGEST_SUGGESTED:
        yield f"{key}={value}"
