"""Markdown for cards and reports, in which users' text stays text."""

import re
from collections.abc import Iterable

from benchwright.notices import worded

_MARKDOWN_SIGN = re.compile(r"([\\`*_\[\]<>|$&~#])")


def markdown_table(
    headings: list[str], rows: Iterable[Iterable[object]], language: str = "en"
) -> str:
    lines = [headings, ["---"] * len(headings)]
    lines += [[markdown_cell(value, language) for value in row] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def markdown_cell(value: object, language: str) -> str:
    return f"{value:,}" if isinstance(value, int) else escaped(worded(str(value), language))


def escaped(text: str) -> str:
    """On one line, and with no effect on the markup."""
    return _MARKDOWN_SIGN.sub(r"\\\1", " ".join(text.split()))
