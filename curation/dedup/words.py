"""Splitting a text into words, in Chinese or in any language that uses spaces.

A word's *term* is its stem, or the synonym that stands for it. A term's *units* are its
characters in Chinese, and the term itself in other languages.
"""

import re
from functools import lru_cache

from benchwright import text
from benchwright.number_words import in_digits
from benchwright.text import HAN
from curation.dedup.lexicon import STOP_WORDS, SYNONYM, normalise_phrases

HAS_HAN = re.compile(f"[{HAN}]").search

_WORD = re.compile(r"[^\W_]+")
_RUN = re.compile(rf"([{HAN}]+)|([^\W_{HAN}]+)")
_PLURAL = re.compile(r"(?:(?<=[a-z]{2})ies|(?<=ss|sh|ch)es|(?<=[a-z]{2}[a-hj-rtv-z])s)$")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|e)$")
_SHORT = re.compile("[^aeiou]*[aeiou][^aeiouwxy]")
_DOUBLED = re.compile(r"([bdgmnpt])\1$")
_PARTICLES = "的了吗呢啊呀吧个是"


def segment(tidied: str) -> list[str]:
    if not HAS_HAN(tidied):
        return _WORD.findall(tidied)
    words: list[str] = []
    for chinese, other in _RUN.findall(tidied):
        # Without guessing at new words, which cuts the same phrase differently in two texts.
        words += text.segment_chinese(chinese, guess=False) if chinese else [other]
    return words


def words_of(tidied: str) -> list[str]:
    """The words, after common ways to phrase a question are rewritten in one form."""
    return segment(normalise_phrases(tidied))


@lru_cache(maxsize=2**16)
def term(word: str) -> str:
    """What the word's forms and synonyms share. Empty for a stop word."""
    if word in STOP_WORDS:
        return ""
    word = in_digits(word)
    if not word.isascii():
        return SYNONYM.get(word, word)
    stem = _stem(word)
    return _SAME_STEM.get(stem, stem)


def _stem(word: str) -> str:
    """Inflections only: a real stemmer takes "university" for "universe"."""
    singular = _PLURAL.sub(lambda ending: "y" if ending[0] == "ies" else "", word)
    stem = _ENDING.sub("", singular)
    # As in Porter's rules, one short syllable keeps its e: "plane" and "planing", but "planning".
    if stem != singular and _SHORT.fullmatch(stem):
        return f"{stem}e"
    if stem == singular:
        return stem
    return _DOUBLED.sub(r"\1", stem)


_SAME_STEM = {_stem(word): _stem(first) for word, first in SYNONYM.items()}


@lru_cache(maxsize=2**16)
def units(word: str) -> tuple[str, ...]:
    """The term, in pieces that do not depend on where a segmenter cut: Chinese by character."""
    found = term(word)
    if HAS_HAN(found):
        return tuple(in_digits(letter) for letter in found if letter not in _PARTICLES)
    return (found,) if found else ()


QUESTION_WORDS = {
    *map(term, ["what", "how", "why", "when", "where", "who", "whom", "whose"]),
    *("什么", "怎么", "为什么", "哪里", "何时", "谁", "多少", "怎么办"),
}
