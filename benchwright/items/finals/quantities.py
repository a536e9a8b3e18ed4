"""A short answer that is one number, read exactly, with its unit."""

import re
from dataclasses import dataclass
from fractions import Fraction

from benchwright.items.finals import units
from benchwright.number_words import CARDINALS, SCALES, TENS, value_of

_DECIMAL = r"(?:\d{1,3}(?:[, ]\d{3}(?!\d)){1,20}|\d{1,300})(?:\.\d{1,300})?|\.\d{1,300}"
_TEN_TO = r"10 ?\^ ?[({]? ?(?P<{name}>[-+]? ?\d{1,3})(?![\d.])(?: ?[)}])?"
NUMBER = re.compile(
    r"(?P<sign>[-+] ?|negative |minus |负|零下)?(?P<currency>(?:US)?[$€£¥] ?)?(?P<late_sign>-)?(?:"
    + _TEN_TO.replace("{name}", "bare_power")
    + r"|(?:(?P<whole>\d{1,9})(?: |又| and |(?=\\)))?"
    r"(?:(?P<above>\d{1,30}) ?/ ?(?P<below>\d{1,30})(?!\.?\d)"
    r"|\\frac ?\{(?P<tex_above>-?\d{1,30})\} ?\{(?P<tex_below>\d{1,30})\})"
    rf"|(?P<decimal>{_DECIMAL})(?:e\{{?(?P<e_power>[-+]?\d{{1,3}})(?!\d)\}}?| ?[×x*·] ?"
    + _TEN_TO.replace("{name}", "power")
    + rf")?)(?: ?(?P<scale>{'|'.join(SCALES)})(?![a-z]))?"
    r"(?P<percent> ?(?:%|per ?cent\b))?",
    re.IGNORECASE,
)
_IN_ENGLISH = re.compile(
    rf"(?:(?:{'|'.join(TENS)})[- ](?=[otfsen]))?(?:{'|'.join(CARDINALS)})(?![\w-])",
    re.IGNORECASE,
)
_IN_CHINESE = re.compile(
    r"(?:[一二两三四五六七八九]千(?![米克瓦万])零?)?(?:[一二两三四五六七八九]百(?!万)零?)?"
    r"(?:[一二三四五六七八九]?十)?(?:(?<![百千])[零一二两三四五六七八九])?"
)
_ASKS_PERCENT = re.compile(r"%|％|per ?cent|百分", re.IGNORECASE)
_ASKS_AMOUNT = re.compile(r"how (?:many|much|long|far|old)|多少[个人元钱]|几个", re.IGNORECASE)
# A fraction that has no end as a decimal equals one that has this much of it.
_ALL_DIGITS = Fraction(1, 10**12)


@dataclass(frozen=True)
class Tolerance:
    relative: Fraction = Fraction(0)
    absolute: Fraction = Fraction(0)


@dataclass(frozen=True)
class Quantity:
    # As it is written: 25 for "25%", and 5 for "5 million".
    figure: Fraction
    scale: str
    percent: bool
    unit: str
    is_decimal: bool

    @property
    def value(self) -> Fraction:
        value = self.figure * SCALES.get(self.scale, 1)
        if self.percent:
            return value / 100
        return value


def read_quantity(text: str, question: str = "") -> Quantity | None:
    """None unless all of the normalised text is one number, with or without a unit."""
    text = in_digits(text)
    number = NUMBER.match(text)
    if not number:
        return None
    unit = units.unit_of(text[number.end() :], question)
    figure = _figure(number)
    if unit is None or figure is None:
        return None
    if number["currency"]:
        unit = number["currency"].strip()[-1]
    return Quantity(
        figure=figure,
        scale=(number["scale"] or "").lower(),
        percent=bool(number["percent"]),
        unit=unit,
        is_decimal="." in (number["decimal"] or ""),
    )


def same_quantity(wanted: Quantity, given: Quantity, tolerance: Tolerance, question: str) -> bool:
    if not units.same_unit(wanted.unit, given.unit, question):
        return False
    # That of a percentage is in percentage points.
    points = 100 if wanted.percent else 1
    pairs = [(wanted.value, given.value, tolerance.absolute / points)]
    if _may_compare_figures(wanted, given, question):
        if given.percent and abs(wanted.figure) > 1 and _ASKS_PERCENT.search(question):
            # The key is itself a percentage.
            pairs.clear()
        pairs.append((wanted.figure, given.figure, tolerance.absolute))
    for one, other, absolute in pairs:
        allowed = max(tolerance.relative * abs(one), absolute)
        if wanted.is_decimal != given.is_decimal and 1 not in (one.denominator, other.denominator):
            allowed = max(allowed, _ALL_DIGITS * abs(one))
        if abs(one - other) <= allowed:
            return True
    return False


def _may_compare_figures(wanted: Quantity, given: Quantity, question: str) -> bool:
    """Whether one of them leaves out a percent sign or a "million" that goes without saying."""
    if wanted.scale != given.scale:
        scale = wanted.scale or given.scale
        asked = re.search(rf"(?:\bin |how many |多少|几){scale}", question, re.IGNORECASE)
        return bool(asked) and not (wanted.scale and given.scale)
    if wanted.percent == given.percent or wanted.unit or given.unit:
        return False
    if wanted.percent or _ASKS_PERCENT.search(question):
        return True
    # A probability of 0.25 is not 0.25%, and 25 apples are not 25%.
    return abs(wanted.figure) > 1 and not _ASKS_AMOUNT.search(question)


def _figure(number: re.Match[str]) -> Fraction | None:
    power = number["bare_power"] or number["e_power"] or number["power"] or "0"
    figure = Fraction(10) ** int(power.replace(" ", ""))
    if number["decimal"]:
        figure *= Fraction(re.sub("[, ]", "", number["decimal"]))
    elif not number["bare_power"]:
        below = int(number["below"] or number["tex_below"])
        if not below:
            return None
        above = int(number["above"] or number["tex_above"])
        figure = int(number["whole"] or 0) + Fraction(above, below)
    if number["late_sign"]:
        figure = -figure
    if (number["sign"] or "+").strip() != "+":
        figure = -figure
    return figure


def with_digits(sentence: str) -> str:
    """With its numbers in digits. A lone "one" or 一 is mostly an article, and stays."""

    def rewritten(words: re.Match[str]) -> str:
        if words[0].lower() == "one" or words[0][:-1] == "一":
            return words[0]
        return in_digits(words[0])

    sentence = re.sub(rf"(?<![\w-]){_IN_ENGLISH.pattern}", rewritten, sentence, flags=re.IGNORECASE)
    return re.sub("[零一二两三四五六七八九十百千]+.?", rewritten, sentence)


def in_digits(text: str) -> str:
    """With the number that it opens with in digits, if that is in words and below 10,000."""
    if english := _IN_ENGLISH.match(text):
        return f"{value_of(english[0])}{text[english.end() :]}"
    if text.startswith("百分之"):
        return in_digits(text.removeprefix("百分之")) + "%"
    if fraction := re.fullmatch(r"(?P<denominator>\w{1,5})分之(?P<numerator>\w{1,5})", text):
        return f"{in_digits(fraction['numerator'])}/{in_digits(fraction['denominator'])}"
    text = text.removeprefix("第")
    chinese = _IN_CHINESE.match(text)
    if not chinese or not chinese[0]:
        return text
    rest = text[chinese.end() :]
    if rest and not rest.startswith(("万", "亿")) and not units.opens_with_unit(rest):
        return text
    return f"{value_of(chinese[0])}{rest}"
