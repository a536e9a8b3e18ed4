"""The items as rows of cells, for a spreadsheet."""

from collections.abc import Iterator
from typing import Any

from exports.formats.bundle import Bundle, json_line
from exports.formats.item import QuestionId

# Excel counts UTF-16 code units.
CELL_UNITS = 32_767


def rows_of(bundle: Bundle) -> Iterator[list[QuestionId]]:
    """The header comes first. Each other row starts with its item's id."""
    bundle.warn_of_payload()
    for index, item in enumerate(bundle.items()):
        fields = bundle.fields(item) | {"canary": bundle.canary}
        if index == 0:
            yield list(fields)
        yield [_cell(value) for value in fields.values()]


def _cell(value: Any) -> QuestionId:
    if isinstance(value, int | str):
        return value
    return "" if value in (None, []) else json_line(value)


def is_too_long(cell: QuestionId) -> bool:
    text = str(cell)
    return 2 * len(text) > CELL_UNITS and len(text.encode("utf-16-le")) > 2 * CELL_UNITS
