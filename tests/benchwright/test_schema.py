"""The OpenAPI schema names the fields of every reply, so that a lost one is noticed."""

from tests.contract import schema

# What these hold is up to the item's kind, or to the file that the row came from.
FREE_FORM = {"payload", "metadata"}


def undescribed_objects(node, path, seen=()):
    """The paths of the objects that have neither named fields nor typed values."""
    if "$ref" in node:
        name = node["$ref"].rpartition("/")[2]
        if name not in seen:
            component = schema().raw_schema["components"]["schemas"][name]
            yield from undescribed_objects(component, path, (*seen, name))
        return
    values = node.get("additionalProperties")
    if node.get("type") == "object" and not node.get("properties") and not values:
        yield path
    for inner in [*node.get("allOf", []), *node.get("oneOf", []), node.get("items"), values]:
        if isinstance(inner, dict):
            yield from undescribed_objects(inner, path, seen)
    for name, inner in node.get("properties", {}).items():
        if name not in FREE_FORM:
            yield from undescribed_objects(inner, f"{path} .{name}", seen)


def json_replies():
    for route, operations in schema().raw_schema["paths"].items():
        for method, operation in operations.items():
            for status, response in operation["responses"].items():
                content = response.get("content", {}).get("application/json")
                if status.startswith("2") and content:
                    yield f"{method} {route} {status}", content["schema"]


def test_no_reply_is_a_bare_object():
    replies = dict(json_replies())
    assert len(replies) > 100
    assert [name for name, reply in replies.items() if not reply] == []
    bare = [path for name, reply in replies.items() for path in undescribed_objects(reply, name)]
    assert bare == []
