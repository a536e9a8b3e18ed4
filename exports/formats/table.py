"""The items as rows of cells, for a spreadsheet."""

from collections.abc import Iterator

from exports.formats.bundle import Bundle, json_line
from exports.formats.item import QuestionId

# Excel counts UTF-16 code units.
CELL_UNITS = 32_767


def rows_of(bundle: Bundle) -> Iterator[list[QuestionId]]:
    """The header comes first, and an item's id opens its row."""
    bundle.warn_of_payload()
    for at, item in enumerate(bundle.items()):
        cells = bundle.fields(item) | {"canary": bundle.canary}
        if "evidences" in cells:
            cells["evidences"] = json_line(item.evidences) if item.evidences else ""
        if "payload" in cells:
            cells["payload"] = json_line(item.payload)
        if not at:
            yield list(cells)
        yield list(cells.values())


def is_too_long(cell: QuestionId) -> bool:
    text = str(cell)
    return 2 * len(text) > CELL_UNITS and len(text.encode("utf-16-le")) > 2 * CELL_UNITS
