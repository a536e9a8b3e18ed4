"""The words of a text that carry its claims, with their positions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from annotation.checks.text.quantities import MONTHS
from benchwright.text import HAN, WIDTH, tag_chinese
from curation.dedup.words import term

# The start and the end of a stretch of text.
Span = tuple[int, int]

_RUN = re.compile(rf"(?P<chinese>[{HAN}]+)|[^\W\d_{HAN}][^\W_{HAN}]*")
_PLAIN = WIDTH | str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_SENTENCE = re.compile(r"(?:[^。！？!?；;\n.]|\.(?!\s))+")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n])\W*$")
# Any sentence opens with a capital. A name also stands alone, or is a subject with no article.
_AFTER_A_NAME = re.compile(r"\.?\s*\Z| (?:is|was|has|had)\b| [A-Z][a-z]")
_STOCK_REPLIES = {
    "Yes",
    "No",
    "True",
    "False",
    "None",
    "Never",
    "Both",
    "Neither",
    "Correct",
    "There",
}
# The segmenter's tags for the names of people, places and organisations.
_NAME_KINDS = {"nr": "person", "nrt": "person", "nrfg": "person", "ns": "place", "nt": "body"}
_NAME_WEIGHT = 2
# Its tags for nouns, verbs, adjectives and other words that are not just grammar.
_CONTENT_TAG = re.compile("[nvaijltsbzx]")


@dataclass(frozen=True)
class Term:
    key: str
    start: int
    end: int
    # "person", "place" or "body" for a Chinese name, "latin" for any other, and else empty.
    name_kind: str = ""
    # How unlikely a source that says the same is to use another word.
    weight: float = 1


def terms_in(text: str) -> list[Term]:
    terms: list[Term] = []
    for run in _RUN.finditer(text.translate(_PLAIN)):
        terms += _chinese_terms(run) if run["chinese"] else _latin_terms(run)
    return terms


def sentences_of(text: str) -> list[Span]:
    return [found.span() for found in _SENTENCE.finditer(text) if found[0].strip()]


def _chinese_terms(run: re.Match[str]) -> Iterator[Term]:
    start = run.start()
    for word, tag in tag_chinese(run[0]):
        end = start + len(word)
        if len(word) > 1 and _CONTENT_TAG.match(tag) and term(word):
            if tag in _NAME_KINDS:
                yield Term(word, start, end, _NAME_KINDS[tag], _NAME_WEIGHT)
            else:
                is_specific = "n" in tag or len(word) > 2
                yield Term(word, start, end, weight=1 if is_specific else 0.4)
        start = end


def _latin_terms(run: re.Match[str]) -> Iterator[Term]:
    word = run[0]
    before = run.string[max(0, run.start() - 8) : run.start()]
    after = run.string[run.end() : run.end() + 3]
    is_tex_command = before.endswith("\\")
    # It is compared as a date instead.
    is_month_of_a_date = word in MONTHS and re.search(r"\d", after + before[-2:])
    if is_tex_command or is_month_of_a_date or len(word) == 1:
        return
    key = term(word.lower())
    if not key or key[0].isdigit():
        return
    opens_sentence = _SENTENCE_START.search(before) and word.istitle()
    like_a_name = _AFTER_A_NAME.match(run.string, run.end()) and word not in _STOCK_REPLIES
    if word[0].isupper() and (like_a_name or not opens_sentence):
        yield Term(key, *run.span(), name_kind="latin", weight=_NAME_WEIGHT)
    else:
        yield Term(key, *run.span(), weight=0.7)
