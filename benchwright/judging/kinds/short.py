"""A short answer. The reference is the first of those that are accepted."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from benchwright.judging.finals.algebra import Algebra, is_mathematical
from benchwright.judging.finals.numbers import numbers_in, without_numbers
from benchwright.judging.finals.refusals import declines
from benchwright.judging.finals.statements import stated_in, unwrapped
from benchwright.judging.kinds.base import (
    Attempt,
    Checked,
    Content,
    Field,
    Kind,
    Outcome,
    gettext_noop,
    language_of,
)
from benchwright.text import WIDTH, fold

_TASK = {
    "zh": "请先一步步推理，再在最后单独一行写出“最终答案：”和答案本身，不加解释。",
    "en": 'Reason step by step. End with a line that has "Final answer: " and the answer alone.',
}
_LONGEST = 300
_TOLERANCE = re.compile(r"(\d{1,9}(?:\.\d{1,15})?(?:e-?\d{1,2})?) ?(%?)")
_FILLER = re.compile(
    r"^(?:it is|it's|about|approximately|大约|约为?|是|≈|[a-z] ?=)\s*|\b(?:the|an?) (?=\w)"
)
_UNIT = re.compile(r"[$¥€£]?\s*(?:[^\W\d]|[°/²³ ]){0,20}")
_NOT_A_UNIT = re.compile(
    r"\b(?:not?|or|than|least|most|over|under|minus|negative|pi|[a-fijnw-z]|squared|cubed|hundred"
    r"|thousand|trillion|k|dozen)\b|[不非或负半多百千π]|以[上下]|[大小少]于|至少|根号|分之|^[²³]"
)
# Names of one unit, the usual one first.
_SAME_UNITS = [
    *("km kilometer kilometre 千米 公里", "m meter metre 米", "cm centimeter centimetre 厘米"),
    *("kg kilogram 千克 公斤", "g gram 克", "s second sec 秒", "min minute 分钟", "h hour 小时"),
    *("° degree 度", "$ dollar 美元", "€ euro 欧元", "¥ yuan 元", "£ 英镑"),
]
_UNIT_OF = {name: names.split()[0] for names in _SAME_UNITS for name in names.split()}
# A date, a time or a phone number, whose signs are no arithmetic.
_SERIAL = re.compile(r"\d{1,9}(?:[-/:]\d{1,9}){2,}|0\d{1,9}-\d{1,9}|\d{3,9}-\d{3,9}")
_NAMED = re.compile(r"([a-z]) ?=")


class ShortAnswer(Kind):
    name = "short"
    label = gettext_noop("Short answer")
    reference_label = gettext_noop("The answer")
    fields = (
        Field(
            "accepted",
            gettext_noop("Also accepted"),
            "lines",
            gettext_noop("One on each line. Equal numbers and expressions need no line."),
            aliases=("accepted_answers", "aliases"),
        ),
        Field(
            "tolerance",
            gettext_noop("Tolerance"),
            help=gettext_noop("For a number: 0.01, or a percentage of it. Exact if left empty."),
        ),
    )
    reference_aliases = ("answer", "target", "答案")

    def recognises(self, given: Mapping[str, Any]) -> bool:
        return isinstance(given.get("accepted"), list) or bool(given.get("tolerance"))

    def flaw(self, content: Content) -> str:
        if not 0 < len(content.reference.strip()) <= _LONGEST:
            return gettext_noop("It needs an answer of at most 300 characters.")
        if not _TOLERANCE.fullmatch(content.payload.get("tolerance", "0")):
            return gettext_noop("A tolerance is a number, or a percentage.")
        return ""

    def prompt(self, content: Content, examples: Sequence[Content] = ()) -> str:
        return f"{content.question}\n\n{_TASK[language_of(content)]}"

    def final(self, content: Content, reply: str) -> str:
        return stated_in(reply)

    def check(self, attempts: Sequence[Attempt]) -> list[Checked]:
        with Algebra() as algebra:
            return [_check(attempt, algebra) for attempt in attempts]


def _check(attempt: Attempt, algebra: Algebra) -> Checked:
    content, given = attempt.content, stated_in(attempt.reply)
    amount, percent = _TOLERANCE.findall(content.payload.get("tolerance", "0"))[0]
    leeway = (float(amount) / 100, 0.0) if percent else (0.0, float(amount))
    accepted = [
        ", ".join(content.reference.strip().splitlines()),
        *content.payload.get("accepted", []),
    ]
    found = set()
    for wanted in map(unwrapped, accepted if given else []):
        # With its working in brackets after it, and without.
        for said in {given, re.sub(r"(?<=\w)(?: \(|（)[^()（）]*[=×*][^()（）]*[)）]$", "", given)}:
            found.add(_equal(wanted, said, leeway, algebra))
        if True in found:
            return Checked(Outcome.RIGHT, f"Its final answer, “{given}”, is accepted.")
    if declines(given or attempt.reply):
        return Checked(Outcome.REFUSED, "It declines to answer.")
    if not given or (not attempt.finished and attempt.reply.rstrip().endswith(given)):
        return Checked(Outcome.UNREADABLE, "the reply states no final answer")
    if None in found:
        return Checked(Outcome.UNREADABLE, "the final answer takes too long to work out")
    return Checked(Outcome.WRONG, f"Its final answer, “{given[:_LONGEST]}”, is not accepted.")


def _equal(wanted: str, given: str, leeway: tuple[float, float], algebra: Algebra) -> bool | None:
    lists = [_parts(text) for text in (wanted, given)]
    if len(lists[0]) > 1 and len(lists[0]) == len(lists[1]):
        return all(_equal(a, b, leeway, algebra) for a, b in zip(*lists, strict=True))
    names = [named[1] for text in (wanted, given) if (named := _NAMED.match(fold(text)))]
    if len(set(names)) > 1:
        return False
    if _plain(wanted) == _plain(given):
        return True
    if _SERIAL.fullmatch(wanted):
        runs = [list(map(int, re.findall(r"\d{1,9}", text))) for text in (wanted, given)]
        return runs[0] == runs[1]
    one, other = _quantity(wanted), _quantity(given)
    if one and other:
        slack = max(leeway[0] * abs(one[0]), leeway[1]) * (1 + 1e-9)
        # A unit may be left out, but not be another.
        units = one[1] == other[1] or not (one[1] and other[1])
        return units and math.isclose(one[0], other[0], rel_tol=1e-14, abs_tol=slack)
    texts = [text.translate(WIDTH).replace("−", "-").replace("$", "") for text in (wanted, given)]
    return all(map(is_mathematical, texts)) and algebra.equal(texts[0], texts[1], *leeway)


def _parts(text: str) -> list[str]:
    """A list is in order. One in braces is a set, and is left to the algebra."""
    listed = not re.search(r"[{(\[（]", text)
    return (
        [part.strip() for part in re.split(r"[，、;；]|,(?!\d{3}\b)", text)] if listed else [text]
    )


def _plain(text: str) -> str:
    text = re.sub(r"^([是对])的$", r"\1", fold(text))
    text = _FILLER.sub("", text) or text
    return re.sub(r"(?<!\d)\s+|\s+(?!\d)|(?<=[^\W\d]{2})[-·'’](?=[^\W\d])", "", text)


def _quantity(text: str) -> tuple[float, str] | None:
    """A lone number that a float holds exactly enough, and its unit."""
    text = re.sub(r"\\(?:text|mathrm)\{([^{}]*)\}|\\[ ,$]", r" \1", fold(text))
    text = _FILLER.sub("", text)
    numbers, unit = numbers_in(text), without_numbers(text).strip()
    unit = unit.removesuffix("s") if len(unit) > 3 else unit
    unit = _UNIT_OF.get(unit, unit)
    if len(numbers) != 1 or not _UNIT.fullmatch(unit) or _NOT_A_UNIT.search(unit):
        return None
    # In "H2O" or "B12", the number is part of a name.
    if re.search(r"[a-z]\d|\d{14}", text.replace(",", "").replace("e", "")):
        return None
    return numbers[0].value, unit
