"""Showing where two texts differ."""

import re
from difflib import SequenceMatcher

from benchwright.text import HAN, fold

_PIECE = re.compile(rf"[^\W{HAN}]+|.", re.DOTALL)
# The comparison can take cubic time, so longer texts go by sentence, and the longest not at all.
_MAX_PIECES = 300
_SENTENCE = re.compile(r"[^.?!。？！\n]+[.?!。？！\n]*|[.?!。？！\n]+")
# Of a long stretch that both share, this much is shown at each end.
_CONTEXT = 80
_MAX_SHOWN = 4000

Span = tuple[str, bool]


def mark_differences(one: str, other: str) -> tuple[list[Span], list[Span]]:
    """Each text in spans, with whether the other lacks the span. Chinese goes by character."""
    a, b = _PIECE.findall(one), _PIECE.findall(other)
    start = _shared(a, b)
    end = _shared(a[start:][::-1], b[start:][::-1])
    opening, ending = "".join(a[:start]), "".join(a[len(a) - end :])
    a, b = a[start : len(a) - end], b[start : len(b) - end]
    if max(len(a), len(b)) > _MAX_PIECES:
        a, b = (_SENTENCE.findall("".join(pieces)) for pieces in (a, b))
    steps = [("replace", 0, len(a), 0, len(b))]
    if max(len(a), len(b)) <= _MAX_PIECES:
        steps = [*SequenceMatcher(None, [*map(fold, a)], [*map(fold, b)], False).get_opcodes()]
    first = [("".join(a[low:high]), tag != "equal") for tag, low, high, _, _ in steps]
    second = [("".join(b[low:high]), tag != "equal") for tag, _, _, low, high in steps]
    return _shown(opening, first, ending), _shown(opening, second, ending)


def _shared(a: list[str], b: list[str]) -> int:
    differing = (at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(differing, min(len(a), len(b)))


def _shown(opening: str, middle: list[Span], ending: str) -> list[Span]:
    spans = []
    for text, differs in [(opening, False), *middle, (ending, False)]:
        edge = _MAX_SHOWN // 2 if differs else _CONTEXT
        if len(text) > 3 * edge:
            text = f"{text[:edge]} […] {text[-edge:]}"
        if text:
            spans.append((text, differs))
    return spans
