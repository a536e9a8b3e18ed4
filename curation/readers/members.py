"""A file that is one JSON object with a member for each row, such as `{"17": 2, "18": 0}`."""

from contextlib import closing
from dataclasses import replace
from itertools import islice

from curation.readers.columns import Schema
from curation.readers.rows import Layout, Row, Rows

# The column that has a member's value.
MEMBER_VALUE = "(value)"


def with_members_as_rows(layout: Layout, schema: Schema) -> Layout:
    """Any other file's layout comes back as it is."""
    if layout.names is not None:
        return layout
    with closing(layout.rows()) as found:
        head = list(islice(found, 2))
    if len(head) != 1 or not isinstance(head[0], Row):
        return layout
    whole = head[0]
    nested = any(isinstance(value, dict | list) for value in whole.fields.values())
    if nested or not whole.fields or schema.match(whole.fields):
        return layout

    def rows() -> Rows:
        size = whole.size // len(whole.fields)
        for name, value in whole.fields.items():
            yield Row(whole.line, {schema.required: name, MEMBER_VALUE: value}, size)

    return replace(layout, format="json", rows=rows)
