"""Finding the one name by which a sentence differs from a quoted one."""

import re
from collections.abc import Iterator
from itertools import takewhile

from annotation.checks.text.passage import Passage
from annotation.checks.text.terms import Span, sentences_of
from benchwright.text import HAN, fold, spoken_length

Tokens = list[re.Match[str]]

_TOKEN = re.compile(rf"[{HAN}]|[^\W{HAN}]+")
# Both in letters, as `spoken_length` counts them.
_LONGEST_NAME = 24
_LEAST_IN_COMMON = 30
_MOST_SENTENCES = 60


def swapped_names(reference: Passage, quotes: Passage) -> Iterator[tuple[Span, str]]:
    """Where the reference has a name that no quote has, and what is quoted in its place."""
    quoted = _sentences(quotes.text)
    for ours in _sentences(reference.text):
        for theirs in quoted:
            spans = _differing(ours, theirs)
            if not spans:
                continue
            (start, end), other = spans
            name = reference.text[start:end]
            instead = quotes.text[slice(*other)]
            is_name = any(
                term.name_kind and term.start < end and start < term.end for term in reference.terms
            )
            if is_name and fold(name) not in fold(quotes.text) and fold(instead) not in fold(name):
                yield (start, end), instead
                break


def _sentences(text: str) -> list[Tokens]:
    return [list(_TOKEN.finditer(text, *span)) for span in sentences_of(text)[:_MOST_SENTENCES]]


def _differing(ours: Tokens, theirs: Tokens) -> tuple[Span, Span] | None:
    """Each one's stretch between a common start and a common end, if both are short."""
    before = _in_common(ours, theirs)
    after = _in_common(ours[before:][::-1], theirs[before:][::-1])
    one = ours[before : len(ours) - after]
    other = theirs[before : len(theirs) - after]
    if not (one and other) or _length(ours) - _length(one) < _LEAST_IN_COMMON:
        return None
    if max(_length(one), _length(other)) > _LONGEST_NAME:
        return None
    return (one[0].start(), one[-1].end()), (other[0].start(), other[-1].end())


def _in_common(ours: Tokens, theirs: Tokens) -> int:
    """How many tokens both begin with."""
    is_same = (one[0].lower() == other[0].lower() for one, other in zip(ours, theirs, strict=False))
    return sum(takewhile(bool, is_same))


def _length(tokens: Tokens) -> int:
    return spoken_length("".join(token[0] for token in tokens))
