"""The numbers and dates that a text states, with their units and positions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from benchwright.number_words import CARDINALS, SCALES, value_of
from benchwright.text import WIDTH

YEAR = "年"
MONTH = "月"
DAY = "日"
DATES = (YEAR, MONTH, DAY)
COUNT = "count"
_RANK = "rank"
_FAHRENHEIT = "fahrenheit"


class _Unit(NamedTuple):
    # What it measures, such as "length". Empty if that is unknown.
    dimension: str
    # In the dimension's base unit: 1000 for a kilometre.
    size: float = 1


# For each dimension, the names of its units by their size.
_MEASURES: dict[str, dict[float, str]] = {
    "length": {
        1e-3: "毫米 mm millimetre millimeter",
        1e-2: "厘米 cm centimetre centimeter",
        1: "米 公尺 m metre meter",
        1e3: "公里 千米 km kilometre kilometer",
        0.3048: "英尺 ft foot feet",
        1609.344: "英里 mile",
    },
    "mass": {1e-3: "克 g gram", 1: "公斤 千克 kg kilogram", 1e3: "吨 ton tonne"},
    "area": {1: "平方米 m²", 1e4: "公顷 hectare", 1e6: "平方公里 平方千米 km²"},
    "share": {1: "% percent"},
    "degrees": {1: "摄氏度 ℃ °c 度 ° degree"},
    _FAHRENHEIT: {1: "华氏度 ℉ °f f fahrenheit"},
    "dollars": {1: "美元 dollar usd"},
    "time": {1: "秒 second", 60: "分钟 minute", 3600: "小时 hour", 86400: "天 day"},
    COUNT: {1: "个 次 位 名 人 座 枚 种 部 首 本 颗 块 根 项 篇 张 只 time"},
    DAY: {1: "号"},
}
_UNITS = {
    name: _Unit(dimension, size)
    for dimension, sizes in _MEASURES.items()
    for size, names in sizes.items()
    for name in names.split()
}
_COUNTERS = "世纪|年代|赛季|光年|[大高长年月日岁届场分条对元倍代任章卷层票球冠]"
_SCALES = {"千": 1000, **SCALES}
_MONTHS = "January February March April May June July August September October November December"
MONTHS = _MONTHS.split()
_MONTH_NAMES = "|".join(MONTHS)
_NUMBER_WORDS = "|".join(word for word, value in CARDINALS.items() if value > 1)
_CHINESE_UNITS = "|".join(
    sorted((name for name in _UNITS if not name.isascii()), key=len, reverse=True)
)
_QUANTITY = re.compile(
    r"(?<![A-Za-z\d.\[])(?P<dollars>\$)?"
    r"(?:(?P<digits>\d{1,3}(?:,\d{3}){1,5}(?!\d)(?:\.\d{1,9})?|\d{1,18}(?:\.\d{1,9})?)(?!\d)"
    rf"|(?P<word>(?:{_NUMBER_WORDS})(?:-(?:one|{_NUMBER_WORDS}))?\b"
    r"|[一二两三四五六七八九十][零〇一二两三四五六七八九十百千]{0,9}))"
    r"(?P<ordinal>st|nd|rd|th)?[多余]? ?"
    r"(?P<scale>万亿|[万亿]|千(?![米克])|(?:thousand|[mb]illion|trillion)\b)?"
    rf"[多余]? ?(?:degrees? (?=F(?:ahrenheit)?\b))?"
    rf"(?P<unit>{_CHINESE_UNITS}|{_COUNTERS}|%|[a-z]+\b)?",
    re.IGNORECASE,
)
_MONTH = re.compile(rf"(?<=\d )(?:{_MONTH_NAMES})\b|\b(?:{_MONTH_NAMES})(?=,? \d)")
_AFTER_MONTH = re.compile(rf"(?:{_MONTH_NAMES}) $")
_ISO_DATE = re.compile(
    r"(?<!\d)(?P<year>\d{4})[-/](?P<month>0?[1-9]|1[0-2])[-/](?P<day>0?[1-9]|[12]\d|3[01])(?!\d)"
)
_POWER = re.compile(
    r"(?P<mantissa>\d{1,9}(?:\.\d{1,9})?) ?(?:\\times|\\cdot|[×x*]) ?"
    r"10\^\{?(?P<exponent>-?\d{1,2})\}?"
)
# A minus sign, but not the dash of a range or of a list.
_NEGATIVE = re.compile(r"(?:−|(?<![\w%)°℃-])(?<![\d%℃] )(?<!^)-|零下|公元前)$", re.MULTILINE)
_LIST_NUMBER = re.compile(r"^[ \t]*\(?\d{1,2}(?:[、)]|\.(?!\d))", re.MULTILINE)
_NO_UNIT = {"and", "or", "to", "of", "in", "on", "at", "by", "the", "is", "was", "for", "with"}


@dataclass(frozen=True)
class Quantity:
    # As it is written: 5 for "5 km".
    number: float
    # In the dimension's base unit: 5000 for "5 km".
    value: float
    # The most that rounding can have changed the value by.
    precision: float
    dimension: str
    start: int
    end: int
    words: str

    def equals(self, other: "Quantity") -> bool:
        if not (self.dimension and other.dimension):
            return self.number == other.number or self._rounds_to(other)
        return self.dimension == other.dimension and self._rounds_to(other)

    def _rounds_to(self, other: "Quantity") -> bool:
        return abs(self.value - other.value) < max(self.precision, other.precision) * 0.999


def quantities_in(text: str) -> list[Quantity]:
    plain = _LIST_NUMBER.sub(_blank, text.translate(WIDTH))
    found = []
    for date in _ISO_DATE.finditer(plain):
        for part, dimension in zip(("year", "month", "day"), DATES, strict=True):
            number = int(date[part])
            found.append(Quantity(number, number, 1, dimension, *date.span(part), date[part]))
    for power in _POWER.finditer(plain):
        scale = 10 ** int(power["exponent"])
        value = float(power["mantissa"]) * scale
        precision = _precision_of(power["mantissa"]) * scale
        found.append(Quantity(value, value, precision, "", *power.span(), power[0]))
    found += _numbers(text, _POWER.sub(_blank, _ISO_DATE.sub(_blank, plain)))
    for month in _MONTH.finditer(plain):
        number = MONTHS.index(month[0]) + 1
        found.append(Quantity(number, number, 1, MONTH, *month.span(), month[0]))
    return sorted(found, key=lambda quantity: quantity.start)


def is_calculated(quantity: Quantity, text: str, others: list[Quantity]) -> bool:
    """Whether it follows an equals sign, or is the sum or difference of two of the others.

    No source needs to state such a number.
    """
    if re.search(r"[=≈] ?$", text[max(0, quantity.start - 2) : quantity.start]):
        return True
    values = {other.value for other in others if other.dimension == quantity.dimension}
    values.discard(quantity.value)
    return any({one + quantity.value, quantity.value - one} & (values - {one}) for one in values)


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _numbers(text: str, plain: str) -> Iterator[Quantity]:
    for found in _QUANTITY.finditer(plain):
        unit = (found["unit"] or "").lower()
        word = found["word"]
        # A numeral in words is as often an article or part of an idiom as a count.
        if word and (not unit or word == "一" or found[0] == "十分"):
            continue
        if word:
            spelt = value_of(word)
            if spelt is None:
                continue
            digits = str(spelt)
        else:
            digits = found["digits"].replace(",", "")
        dimension, size = _unit_of(found, digits, unit)
        scale = _SCALES.get((found["scale"] or "").lower(), 1)
        number = float(digits) * scale
        precision = 1 if dimension in DATES else _precision_of(digits) * scale * size
        # An English word after a date or a bare number is not part of it.
        bare = unit.isascii() and dimension in ("", *DATES)
        end = found.start("unit") if unit and bare else found.end()
        start = found.start()
        minus = _NEGATIVE.search(plain, max(0, start - 3), start)
        if minus:
            start = minus.start()
            number = -number
        words = text[start:end].rstrip()
        value = number * size
        if dimension == _FAHRENHEIT:
            dimension = "degrees"
            value = (value - 32) / 1.8
        yield Quantity(number, value, precision, dimension, start, start + len(words), words)


def _unit_of(found: re.Match[str], digits: str, unit: str) -> _Unit:
    """What a match of `_QUANTITY` measures, by the word after it and the words before it."""
    if found["dollars"]:
        return _Unit("dollars")
    before = found.string[max(0, found.start() - 10) : found.start()]
    is_chinese_ordinal = before.endswith("第")
    known = _UNITS.get(unit) or _UNITS.get(unit.removesuffix("s"))
    if known:
        # "The seventh time" does not say that there were seven in all.
        return _Unit(_RANK) if found["ordinal"] or is_chinese_ordinal else known
    if not unit.isascii():
        # 第三大 is a rank. Elsewhere these three begin another word.
        begins_a_word = unit in "大高长" and not is_chinese_ordinal
        return _Unit("" if begins_a_word else unit)
    like_a_year = re.fullmatch(r"1\d{3}|20\d\d", found["digits"] or "")
    if like_a_year and not found["scale"] and not unit.endswith("s"):
        return _Unit(YEAR)
    if len(digits) <= 2 and (unit.title() in MONTHS or _AFTER_MONTH.search(before)):
        return _Unit(DAY)
    return _Unit("" if unit in _NO_UNIT else unit.removesuffix("s"))


def _precision_of(digits: str) -> float:
    """The place value of the last significant digit: 0.1 for "2.5", and 100 for "6400"."""
    whole, _point, decimals = digits.partition(".")
    if decimals:
        return float(10 ** -len(decimals))
    # 6,400 may be rounded and 20 is a count. Two digits are always taken as meant.
    return float(10 ** max(0, len(whole) - max(2, len(whole.rstrip("0")))))
