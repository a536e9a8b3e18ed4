"""What a paraphrase cannot change (numbers, symbols, language), and the ways texts can differ."""

import re
from enum import StrEnum
from typing import NamedTuple

from benchwright.number_words import numbers_in
from benchwright.text import HAN, is_chinese
from curation.dedup.folding import skeleton

# Most texts are words and sentence punctuation alone.
_NOT_PROSE = re.compile(rf"[^a-z{HAN} ,.?。、]")
_SYMBOL = re.compile(
    r"[^\w\s,.()《》〈〉【】~—·-]|_|~(?=[a-z])|[²³¹⁰-⁹₀-₉¼-¾⅐-⅞①-⑳]"
    # A minus, but not the hyphen of e-mail or covid-19.
    r"|(?<![a-z]{2})(?<!-)-(?= *(?:[\d(]|[a-z](?![a-z])))|(?<= )--?(?=[a-z])"
)
_OPERATOR = re.compile(r"[-+*/^=<>×÷√≤≥≠%\[]")
_SPELT_OPERATOR = re.compile(
    r"\b(?:plus|minus|negative|divided|squared|cubed|root|factorial)\b"
    r"|[加减乘除负](?=以? *[\d(一二三四五六七八九十])|平方|立方|根号"
)
_FORMULA = re.compile(r"(?<![a-z])[a-z](?![a-z])|\d+|[-+*/^=<>×÷√≤≥≠%()\[\],]")
_LETTER_IN_PROSE = re.compile(r"\b[ai](?= [a-z]{2})|(?<=[a-z]{2} )s(?= )")
# A slash or ampersand between words, as in "and/or", is no operator.
_EITHER = re.compile(rf"(?<=[a-z{HAN}]{{2}}) ?[/&] ?(?=[a-z{HAN}]{{2}})")


class Difference(StrEnum):
    """A reason not to merge two texts, however close their vectors are."""

    # These are certain, so the pair is not even sent for review.
    LANGUAGE = "language"
    NUMBER = "number"
    SYMBOL = "symbol"
    # These rest on rules of thumb.
    NEGATION = "negation"
    NAME = "name"
    ORDER = "order"
    WORDS = "words"
    LENGTH = "length"


class Facts(NamedTuple):
    # Sorted. Their order in the text is checked in `guards.difference`.
    numbers: tuple[str, ...]
    symbols: tuple[str, ...]
    chinese: bool


def facts_of(tidied: str) -> Facts:
    is_prose = not _NOT_PROSE.search(tidied)
    text = tidied if is_prose else skeleton(tidied)
    numbers = numbers_in(text)
    symbols = [] if is_prose else _SYMBOL.findall(_EITHER.sub(" ", text))
    spelt_operators = _SPELT_OPERATOR.findall(text) if numbers else []
    if spelt_operators or any(map(_OPERATOR.match, symbols)):
        symbols += spelt_operators
        if not is_prose:
            # In a formula, brackets, variables and their order count too.
            symbols += _FORMULA.findall(_LETTER_IN_PROSE.sub("", text))
    return Facts(tuple(sorted(numbers)), tuple(symbols), is_chinese(tidied))


def certain_difference(one: Facts, other: Facts) -> Difference | None:
    if one.numbers != other.numbers:
        return Difference.NUMBER
    if one.symbols != other.symbols:
        return Difference.SYMBOL
    if one.chinese != other.chinese:
        return Difference.LANGUAGE
    return None
