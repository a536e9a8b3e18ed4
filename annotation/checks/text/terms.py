"""The words of a text that carry its claims, with their places."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from annotation.checks.text.quantities import MONTHS
from benchwright.text import HAN, WIDTH, tag_chinese
from curation.dedup.words import term

_RUN = re.compile(rf"([{HAN}]+)|([^\W\d_{HAN}][^\W_{HAN}]*)")
_PLAIN = WIDTH | str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_SENTENCE = re.compile(r"(?:[^。！？!?；;\n.]|\.(?!\s))+")
_OPENS = re.compile(r"(?:^|[.!?:\n])\W*$")
# Any sentence opens with a capital. A name also stands alone, or is a subject with no article.
_AFTER_A_NAME = re.compile(r"\.?\s*\Z| (?:is|was|has|had)\b| [A-Z][a-z]")
_REPLIES = {"Yes", "No", "True", "False", "None", "Never", "Both", "Neither", "Correct", "There"}
# The segmenter's tags: people, places, bodies and other names; then all that is not grammar.
_NAMES = {"nr": "person", "nrt": "person", "nrfg": "person", "ns": "place", "nt": "body"}
_NAME_WEIGHT = 2
_CONTENT = re.compile("[nvaijltsbzx]")


@dataclass(frozen=True)
class Term:
    key: str
    start: int
    end: int
    # The kind of name that it is, if it is one.
    name: str = ""
    # How unlikely a source that says the same is to use another word.
    weight: float = 1


def terms_in(text: str) -> list[Term]:
    return [
        each
        for run in _RUN.finditer(text.translate(_PLAIN))
        for each in (_chinese(run) if run[1] else _other(run))
    ]


def sentences_of(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in _SENTENCE.finditer(text) if found[0].strip()]


def _chinese(run: re.Match[str]) -> Iterator[Term]:
    at = run.start()
    for word, tag in tag_chinese(run[0]):
        if len(word) > 1 and _CONTENT.match(tag) and term(word):
            name = _NAMES.get(tag, "")
            weight = _NAME_WEIGHT if name else 1 if "n" in tag or len(word) > 2 else 0.4
            yield Term(word, at, at + len(word), name, weight)
        at += len(word)


def _other(run: re.Match[str]) -> Iterator[Term]:
    word = run[0]
    before = run.string[max(0, run.start() - 8) : run.start()]
    # A command of TeX is no word, and a month is compared as a date.
    if before.endswith("\\") or (
        word in MONTHS and re.search(r"\d", run.string[run.end() :][:3] + before[-2:])
    ):
        return
    if len(word) > 1 and (key := term(word.lower())) and not key[0].isdigit():
        opening = _OPENS.search(before) and word.istitle()
        like_a_name = _AFTER_A_NAME.match(run.string, run.end()) and word not in _REPLIES
        named = word[0].isupper() and bool(like_a_name or not opening)
        yield Term(key, *run.span(), *(("latin", _NAME_WEIGHT) if named else ("", 0.7)))
