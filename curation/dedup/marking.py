"""Showing where two texts differ."""

import re
from difflib import SequenceMatcher

from benchwright.text import HAN, fold

_PIECE = re.compile(rf"[^\W{HAN}]+|.", re.DOTALL)
# The comparison takes quadratic time, and a page shows fifty pairs.
_MAX_PIECES = 1000

Span = tuple[str, bool]


def mark_differences(one: str, other: str) -> tuple[list[Span], list[Span]]:
    """Each text in spans, with whether the other lacks the span. Chinese goes by character."""
    a, b = _PIECE.findall(one), _PIECE.findall(other)
    if max(len(a), len(b)) > _MAX_PIECES:
        return [(one, False)], [(other, False)]
    steps = SequenceMatcher(None, [*map(fold, a)], [*map(fold, b)], autojunk=False).get_opcodes()
    return (
        [("".join(a[start:end]), tag != "equal") for tag, start, end, _, _ in steps if end > start],
        [("".join(b[start:end]), tag != "equal") for tag, _, _, start, end in steps if end > start],
    )
