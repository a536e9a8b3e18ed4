"""What the OpenAPI schema says of every route."""

from typing import Any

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
    """The schema of a reply that is built as a `TypedDict`, and not by a serializer."""
    schema: dict[str, Any] = resolve_type_hint(reply_type)  # type: ignore[no-untyped-call]
    return schema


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
