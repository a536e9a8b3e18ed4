"""CSV that a spreadsheet opens as text."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

_FORMULA_SIGNS = tuple("=+-@＝＋－＠\t\r\n")


def looks_like_formula(cell: object) -> bool:
    return not isinstance(cell, int | float) and str(cell).startswith(_FORMULA_SIGNS)


def csv_lines(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """A cell that could be taken for a formula gets an apostrophe in front."""
    # Without the BOM, Excel on a Chinese Windows reads UTF-8 as GBK.
    yield "\ufeff"
    for row in rows:
        line = io.StringIO()
        cells = (f"'{cell}" if looks_like_formula(cell) else cell for cell in row)
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
        yield line.getvalue()
