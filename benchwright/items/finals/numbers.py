"""The numbers in a text, by value, and those that it concludes with."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from benchwright.number_words import CARDINALS, SCALES, value_of
from benchwright.text import fold

_PLAIN = r"\d{1,30}(?:,\d{3}){0,9}(?:\.\d{1,30})?|(?<![\w.])\.\d{1,30}"
_NUMBER = re.compile(
    rf"(?<![\d.^_])(?<![a-z])(?P<sign>(?<![\da-z)])-)?(?P<digits>{_PLAIN})"
    r"(?:/(?P<below>[1-9]\d{0,8})(?!\d|\.\d))?"
    r"(?:(?:e| ?[×x*] ?10\^)[({]?(?P<power>[-+]?\d{1,2})(?!\d)[)}]?)?"
    r"(?: ?(?P<scale>%|万|亿|million\b|billion\b))?"
)
_SCALES = {"%": 0.01, **SCALES}
_WORDS = "|".join(word for word, value in CARDINALS.items() if value <= 12 and word != "one")
# A lone 一, like "one", is mostly an article.
_WORD = re.compile(
    rf"(?<![a-z-])(?:{_WORDS})(?![a-z-])"
    r"|(?<![零一二两三四五六七八九十百千万])[二两三四五六七八九十](?![零一二两三四五六七八九十百千万])"
    r"|^\W*(?:one|一|零)(?=\w?\W*$)"
)
_FRACTION = re.compile(r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}")
_LIST_MARK = re.compile(
    r"(?:^|(?<=[\s。;:]))(?:\(\d{1,2}\)|\d{1,2}[.、)](?=\s+\S|[^\x00-\x7f]))", re.M
)
_SENTENCE_END = re.compile(r"[。\n!?]|\.(?=\s)")
_STATES = re.compile(r"答案|答:|\banswer\b|\\boxed|####")
_CONCLUDES = re.compile(r"\W*(?:so|therefore|thus|hence)\b|\W*(?:因此|所以|综上|故)")
_LEADS_ON = re.compile(r"[,;] ?(?:(?:so|therefore|thus|hence|giving|leaving)\b|所以|因此|故|则)")
_WORKS = re.compile(r"[=≈]")
# Of the wanted value. Two roundings of one number differ by less.
_ROUNDING = 0.02


@dataclass(frozen=True)
class Number:
    value: float
    # Half of its last decimal place; 0 for a whole number or a fraction.
    slack: float = 0
    percent: bool = False

    def equals(self, other: "Number") -> bool:
        slack = min(max(self.slack, other.slack), _ROUNDING * abs(self.value))
        if self.percent != other.percent:
            shown, plain = (self, other) if self.percent else (other, self)
            if math.isclose(100 * shown.value, plain.value):
                return True
        return math.isclose(self.value, other.value, abs_tol=slack * 1.0001)

    def is_among(self, others: Iterable["Number"]) -> bool:
        return any(map(self.equals, others))


def numbers_in(text: str) -> list[Number]:
    return [_value(match) for match in _NUMBER.finditer(_plain(text))]


def without_numbers(text: str) -> str:
    return _NUMBER.sub(" ", _plain(text))


# Reading one answer asks for these two several times.
@lru_cache(maxsize=8)
def conclusion_of(text: str) -> str:
    """The last sentence that names a number as the answer, or else the last one that has any."""
    sentences = [s for s in _SENTENCE_END.split(_plain(text)) if _NUMBER.search(s)]
    stating = [sentence for sentence in sentences if _states_a_number(sentence)]
    return (stating or sentences or [""])[-1]


def results_of(text: str) -> list[Number]:
    """Those of its conclusion, or of the part of it that follows a "so"."""
    parts = [part for part in _LEADS_ON.split(conclusion_of(text)) if _NUMBER.search(part)]
    return _after_working(parts[-1]) if parts else []


def announces_result(text: str) -> bool:
    """Whether its conclusion is marked as one, so that no earlier number counts."""
    conclusion = conclusion_of(text)
    return _states_a_number(conclusion) or bool(_CONCLUDES.match(conclusion))


def opening_results(text: str) -> list[Number]:
    """Some replies lead with the result, and then explain it."""
    first = _SENTENCE_END.split(_plain(text).strip(), 1)[0]
    return [] if _WORKS.search(first) else _after_working(first)


def _states_a_number(sentence: str) -> bool:
    statement = _STATES.search(sentence)
    return bool(statement and _NUMBER.search(sentence, statement.end()))


def _after_working(sentence: str) -> list[Number]:
    """In "3 + 4 = 7", only the 7."""
    clauses = re.split(r",(?!\d{3})|;| and | or |或", sentence)
    ends = (_WORKS.split(clause)[-1] for clause in clauses)
    return [_value(match) for end in ends for match in _NUMBER.finditer(end)]


@lru_cache(maxsize=8)
def _plain(text: str) -> str:
    # A full-width comma parts a list, and never thousands.
    text = fold(text.replace("，", ", ")).replace("−", "-").replace("\\times", "×")
    text = _LIST_MARK.sub("", _FRACTION.sub(r" \1/\2", text).replace("- ", "-").replace("\\%", "%"))
    return _WORD.sub(lambda word: str(value_of(re.sub(r"\W", "", word[0]))), text)


def _value(match: re.Match[str]) -> Number:
    digits = match["digits"].replace(",", "")
    scale = _SCALES.get(match["scale"], 1) * 10.0 ** int(match["power"] or 0)
    value = float(digits) * scale / int(match["below"] or 1)
    decimals = len(digits.partition(".")[2])
    slack = 0.5 * 10.0**-decimals * scale if decimals else 0
    return Number(-value if match["sign"] else value, slack, match["scale"] == "%")
