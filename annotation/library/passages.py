"""Cutting a document into passages that are fit to quote."""

import re
from collections.abc import Iterator

from benchwright.text import spoken_length

MAX_CHARACTERS = 500

# In letters, so that a Chinese passage says about as much as an English one.
_LONGEST = 750
_SENTENCE = re.compile(r"(?s).*?(?:[。！？][”’」）]*|[.!?][\"”’)]*\s|\n|\Z)")
# A sentence that is too long is cut after one of these.
_PIECE = re.compile(r"(?s).{1,249}(?:[\s，；、,;]|\Z)|.{1,250}")
_SECTION_END = re.compile(r"[.!?。！？]\n\Z")
_LONGEST_HEADING = 60


def passages_of(text: str) -> list[str]:
    """Whole sentences, each passage an exact stretch of the text."""
    passages = []
    passage = ""
    for sentence in _sentences(text):
        begins_section = _SECTION_END.search(passage) and _is_heading(sentence)
        if begins_section or not _fits(passage + sentence):
            passages.append(passage)
            passage = ""
        passage += sentence
    return [each.strip() for each in [*passages, passage] if each.strip()]


def _sentences(text: str) -> Iterator[str]:
    for sentence in _SENTENCE.findall(text):
        yield from [sentence] if _fits(sentence) else _PIECE.findall(sentence)


def _is_heading(line: str) -> bool:
    """A short line that ends in a word."""
    ends_in_a_word = line.endswith("\n") and line[-2:-1].isalnum()
    return ends_in_a_word and spoken_length(line) <= _LONGEST_HEADING


def _fits(text: str) -> bool:
    return len(text) <= MAX_CHARACTERS and spoken_length(text) <= _LONGEST
