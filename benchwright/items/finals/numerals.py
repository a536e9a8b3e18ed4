"""Digits that are no arithmetic: dates, times, ranges, serial numbers and other bases."""

import re

from benchwright.items.finals.quantities import in_digits

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{3,4})"
_DATES = [
    rf"(?:公元)?(?:{_YEAR} ?年 ?)?(?P<month>\d{{1,2}}) ?月(?: ?{_DAY} ?[日号]?)?",
    r"(?P<year>\d{4})(?P<sign>[-/.])(?P<month>\d{1,2})(?P=sign)(?P<day>\d{1,2})",
    rf"(?:on |in )?{_MONTH}(?: {_DAY})?(?:,? {_YEAR})?",
    rf"(?:on )?(?:the )?{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?",
]
_CHINESE_DIGITS = str.maketrans("〇零一二三四五六七八九", "00123456789")
_TIME = re.compile(
    r"(?P<before>上午|早上|下午|晚上)?(?P<hour>\d{1,2})"
    r"(?:[:点时](?P<minute>[0-5]\d)分?|点|(?= ?[ap]))"
    r" ?(?P<after>[ap]\.?m\.?)?"
)
_SERIAL = re.compile(r"\d{1,9}(?:[-/:]\d{1,9}){2,}")
_RANGE = re.compile(r"(\d[\d.]{0,12}) ?(?:[-~到至]|to) ?(\d[\d.]{0,12})")
_BASE_NAMES = {"binary": 2, "octal": 8, "decimal": 10, "hexadecimal": 16, "hex": 16}
_BASE_NAMES |= {"二进制": 2, "八进制": 8, "十进制": 10, "十六进制": 16}
_BASE_NAME = rf"base[- ]?\$?\d{{1,2}}|\d{{1,2}}进制|{'|'.join(_BASE_NAMES)}"
_PREFIXES = {"0b": 2, "0o": 8, "0x": 16}
_IN_A_BASE = [
    # Not a_1 or B_12, which are names.
    r"\(?(?P<digits>(?=[a-f]*\d|[a-f]+\)?_\{?16)[\da-f.]+)\)?"
    r" ?_ ?\{? ?\(?(?P<base>\d{1,2})\)? ?\}?",
    r"(?P<base>0[box])(?P<digits>[\da-f]+)",
    rf"(?P<digits>[\da-f.]+) ?\(?(?:in )?(?P<base>{_BASE_NAME})\)?",
]


def same_numeral(wanted: str, given: str, question: str) -> bool | None:
    """Of two normalised texts in lower case. None if they are not numerals of these kinds."""
    wanted_date = _date(wanted)
    given_date = _date(given)
    if wanted_date and given_date:
        return wanted_date.items() <= given_date.items()
    if _SERIAL.fullmatch(wanted):
        return bool(_SERIAL.fullmatch(given)) and _runs(wanted) == _runs(given)
    if wanted_range := _RANGE.fullmatch(wanted):
        given_range = _RANGE.match(given)
        if not given_range or not re.fullmatch(r" ?[^\W\d]{0,12}", given[given_range.end() :]):
            return False
        return given_range.groups() == wanted_range.groups()
    if wanted_date or _SERIAL.fullmatch(given):
        return False
    wanted_time = _minutes(wanted)
    given_time = _minutes(given)
    if wanted_time is not None and given_time is not None:
        return wanted_time == given_time
    return _same_in_base(wanted, given, question)


def date_in(sentence: str) -> str:
    """The date that has all the digits of a sentence, if there is one."""
    for pattern in _DATES:
        for date in re.finditer(rf"(?<![a-z\d]){pattern}(?![a-z\d])", sentence, re.IGNORECASE):
            rest = sentence[: date.start()] + sentence[date.end() :]
            if date["day"] and not re.search(r"\d", rest):
                return date[0]
    return ""


def _date(text: str) -> dict[str, int]:
    """The year, month and day, as far as it gives them."""
    text = re.sub("[一二三四五六七八九十]+(?=[月日号])", lambda words: in_digits(words[0]), text)
    text = text.translate(_CHINESE_DIGITS)
    for pattern in _DATES:
        if date := re.fullmatch(pattern, text):
            parts = {name: date[name] for name in ("year", "month", "day") if date[name]}
            if not parts["month"].isdecimal():
                parts["month"] = str(_MONTHS.split().index(parts["month"][:3]) + 1)
            return {name: int(part) for name, part in parts.items()}
    return {}


def _minutes(text: str) -> int | None:
    """Since midnight."""
    time = _TIME.fullmatch(text)
    if not time:
        return None
    hour = int(time["hour"])
    if half := time["before"] or time["after"]:
        hour %= 12
        if half.startswith(("p", "下午", "晚上")):
            hour += 12
    return 60 * hour + int(time["minute"] or 0)


def _runs(text: str) -> list[int]:
    return [int(run) for run in re.findall(r"\d+", text)]


def _same_in_base(wanted: str, given: str, question: str) -> bool | None:
    """The digits must be the same. The base may be left out, but not be another."""
    wanted_digits, wanted_base = _digits_and_base(wanted)
    given_digits, given_base = _digits_and_base(given)
    if not wanted_base and not given_base:
        return None
    if wanted_digits.lstrip("0") != given_digits.lstrip("0"):
        return False
    if wanted_base:
        return given_base in (None, wanted_base)
    asked = [_base(name) for name in re.findall(_BASE_NAME, question.lower())]
    return given_base in (asked or [10])


def _digits_and_base(text: str) -> tuple[str, int | None]:
    for pattern in _IN_A_BASE:
        if numeral := re.fullmatch(pattern, text):
            return numeral["digits"], _base(numeral["base"])
    return text, None


def _base(name: str) -> int:
    return _BASE_NAMES.get(name) or _PREFIXES.get(name) or _runs(name)[0]
