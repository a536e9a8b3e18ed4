"""How OpenTelemetry writes spans and their attributes."""

import re
from collections.abc import Iterator
from typing import Any

from curation.ingest.chats.chat import Fields
from curation.ingest.chats.messages import as_object

# The key under which a collector writes a batch.
SPANS = "resourceSpans"

_FLAT_MESSAGE = re.compile(
    r"(?:llm\.input_messages\.(\d{1,4})\.message|gen_ai\.prompt\.(\d{1,4}))\.(role|content)"
)


def spans_in(resources: Any) -> Iterator[Fields]:
    for resource in _objects(resources):
        for scope in _objects(resource.get("scopeSpans")):
            yield from _objects(scope.get("spans"))


def attributes_in(value: Any) -> Fields:
    """In OTLP's own JSON, each is like {"key": "a", "value": {"stringValue": "b"}}."""
    attributes = dict(as_object(value))
    for entry in _objects(value):
        typed = as_object(entry.get("value"))
        attributes[str(entry.get("key"))] = next(iter(typed.values()), None)
    return attributes


def take_flat_messages(attributes: Fields) -> list[Fields]:
    """OpenInference and OpenLLMetry have an attribute for each message's role and content."""
    messages: dict[int, Fields] = {}
    for match in filter(None, map(_FLAT_MESSAGE.fullmatch, list(attributes))):
        number = int(match[1] or match[2])
        messages.setdefault(number, {})[match[3]] = attributes.pop(match[0])
    return [messages[number] for number in sorted(messages)]


def _objects(value: Any) -> list[Fields]:
    return list(map(as_object, value)) if isinstance(value, list) else []
