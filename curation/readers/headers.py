"""Finding the header among a table's first rows."""

from collections import Counter
from collections.abc import Sequence

from benchwright.notices import Notice
from curation.readers.rows import Recogniser

HEAD_ROWS = 30

_MAX_NAME_CHARACTERS = 100


def name_columns(cells: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(cells, 1):
        name = cell.strip() or f"column {position}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def header_score(cells: Sequence[str], titles: int, line: int, recognised: Recogniser) -> int:
    """How much the cells look like the wanted header. `titles` counts the filled rows above."""
    # In a list of questions, a later line that just says "question" is one of them. Several
    # titles would be set off by an empty row.
    has_empty_row_above = line > titles + 1
    most_titles = 3 if has_empty_row_above else 1
    if len(cells) == 1 and titles > most_titles:
        return 0
    if titles and any(len(cell) > _MAX_NAME_CHARACTERS for cell in cells):
        return 0
    return recognised(name_columns(cells))


def titles_warning(titles: int, line: int) -> list[str]:
    return (
        [Notice("has its header on line %(line)s; the text above it was not read", line=line)]
        if titles
        else []
    )
