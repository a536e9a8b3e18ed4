"""What the OpenAPI schema says of every route."""

from dataclasses import is_dataclass
from typing import Any, TypedDict, get_args, get_origin, get_type_hints

from drf_spectacular.plumbing import resolve_type_hint

from benchwright.api.parameters import IGNORED_HEADER

_REFUSALS = {
    "400": "Refused. The body has `detail`, or a list of messages for each bad field.",
    "401": "No valid token.",
    "403": "Not your role.",
    "404": "Not there, or in a project that you are not a member of.",
    "409": "The state has moved on.",
    "415": "The body is of a type that this route does not read.",
    "429": "Over a limit. `Retry-After` has the seconds to wait.",
    "503": "The database is down or busy, or a disk is full. `detail` says which.",
}


def schema_of(reply_type: Any) -> dict[str, Any]:
    """The schema of a reply that no serializer builds: a `TypedDict`, or a dataclass's `asdict`."""
    hint = _without_dataclasses(reply_type)
    schema: dict[str, Any] = resolve_type_hint(hint)  # type: ignore[no-untyped-call]
    return schema


def _without_dataclasses(hint: Any) -> Any:
    """drf-spectacular cannot describe a dataclass, so give it a `TypedDict` of the same fields."""
    if get_origin(hint) is list:
        (element,) = get_args(hint)
        return list[_without_dataclasses(element)]  # type: ignore[misc]
    if is_dataclass(hint):
        fields = {name: _without_dataclasses(each) for name, each in get_type_hints(hint).items()}
        return TypedDict("Fields", fields)  # type: ignore[operator]
    return hint


def add_refusals(result: dict[str, Any], **_context: Any) -> dict[str, Any]:
    body = {"application/json": {"schema": {"type": "object"}}}
    result["components"]["responses"] = {
        f"Refused{status}": {"description": meaning, "content": body}
        for status, meaning in _REFUSALS.items()
    }
    for operations in result["paths"].values():
        for operation in operations.values():
            for status in _REFUSALS:
                shared = {"$ref": f"#/components/responses/Refused{status}"}
                operation["responses"].setdefault(status, shared)
    return result


def add_ignored_header(result: dict[str, Any], **_context: Any) -> dict[str, Any]:
    result["components"]["headers"] = {
        IGNORED_HEADER: {
            "description": "The query parameters that had no effect, such as a misspelt filter: "
            "percent-encoded names, with commas between them. A last `*` stands for more. "
            "Absent if there are none.",
            "schema": {"type": "string"},
        }
    }
    for operations in result["paths"].values():
        for operation in operations.values():
            for status, response in operation["responses"].items():
                if status.startswith("2"):
                    shared = {"$ref": f"#/components/headers/{IGNORED_HEADER}"}
                    response.setdefault("headers", {})[IGNORED_HEADER] = shared
    return result
