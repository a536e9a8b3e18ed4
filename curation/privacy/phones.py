"""Telephone numbers: by their form where that is telling, else by what the text calls them."""

import re
from collections.abc import Iterator

from curation.privacy.context import PHONE_MASK, Spot, cue, number

_INTERNATIONAL = re.compile(
    r"(?<![\dA-Za-z)])(?:\(?\+|(?<![.,])00(?=[1-9]\d{0,2}[ -]))[1-9](?:[ .()/-]{0,3}\d){6,17}"
)
_MOBILE = number(r"(?:86[ -]?)?1[3-9]\d[ .-]?\d{4}[ .-]?\d{4}|1[3-9]\d{2}[ -]\d{3}[ -]\d{4}")
_LANDLINE = number(r"(?:\(0(?:10|2\d|[3-9]\d\d)\) ?|0(?:10|2\d|[3-9]\d\d)[ -]?)\d{3,4}[ -]?\d{4}")
_AMERICAN = number(r"(?:1[ .-])?(?:\([2-9]\d\d\) ?\d{3}[ .-]|[2-9]\d\d([.-])\d{3}\1)\d{4}")
# Any country's local form: groups of digits, the first perhaps in brackets.
_LOCAL = re.compile(
    r"(?<![\d_])(?<!\d[.,:])\+?(?:\(\d{1,5}\)[ -]?)?\d+(?:(?:[ ./-]| - | ?\(\d{1,4}\) ?)\d+){0,7}"
)
_DATE = re.compile(
    r"(?:(?:19|20)\d\d([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:19|20)?\d\d)(?: \d\d?)?"
    r"|(?:19|20)\d\d ?[-/ ] ?(?:19|20)?\d\d|\d+\.\d{1,2}|[1-9]\d{0,2}(?:[ .]?000)+"
)

_DEVICE = r"(?:tele|cell ?)?phones?|mobile|cell|landline|hotline|whatsapp|fax"
# These name a number wherever in the sentence it then stands.
_NAMED = cue(
    rf"\b(?:{_DEVICE}|contact|home|work|office)[ _-]?(?:numbers?\b|no\b|num\b|#)|\b(?:tel|fax"
    rf"|mob|telephone)\b"
    r"|(?:手[机機]|[电電][话話]|联系|聯[絡繫])[号號]|联系(?:电话|方式)|聯[絡繫](?:電話|方式)|座[机機]|[传傳]真|固话|致[电電]"
    r"|[拨撥]打|回[电電]|打[电電][话話]|打[给給]"
)
# These have other meanings, so the number must follow closely.
_MENTIONED = cue(
    rf"(?:\b(?:{_DEVICE}|ph|(?:my|his|her|our|their) (?:new )?number)\b|手[机機]|[电電][话話]"
    rf"|号码|號碼|热线|联系我?|[请請][打拨撥])"
    r"(?:[\W_]|is|are|was|s|now|at|on|changed|to|[是为為换改成了]){0,8}$"
    r"|\b(?:call(?:s|ed|ing)?|ring|rang|dial(?:l?ed|l?ing)?|text(?:ed)?|phoned?|reach(?:ed)?|contact|sms)\b"
    r"(?:[ :]+(?:me|us|him|her|them|back|now|this|the|number|from))*[ :]+$"
    r"|\b(?:call(?:ed)?|ring|dial|text|phone|reach(?:ed|able)?|contact"
    r"(?:ed)?)\b[^\d(=]{0,40}\b(?:at|on):? $"
    rf"|{PHONE_MASK}(?:[ ,/、或和者]|or|and){{1,5}}$"
)
_NEARBY = cue(rf"\b(?:{_DEVICE}|call|ring|dial)\b|手[机機]|[电電][话話]|[拨撥打]")


def find_phones(text: str) -> Iterator[Spot]:
    for match in _INTERNATIONAL.finditer(text):
        spot = _longest_number(text, *match.span())
        if spot and (
            _is_called_a_phone(spot) or not (spot.is_operand or re.search(r"\d $", spot.before))
        ):
            yield spot
    for pattern in (_MOBILE, _LANDLINE, _AMERICAN):
        for match in pattern.finditer(text):
            spot = Spot(text, *match.span())
            is_bits = set(spot.digits) <= {"0", "1"}
            if _is_called_a_phone(spot) or not (is_bits or spot.is_just_a_number):
                yield spot
    for match in _LOCAL.finditer(text):
        if match.end() - match.start() < 5:
            continue
        spot = Spot(text, *match.span())
        while (
            len(spot.digits) > 15 and (cut := max(spot.value.rfind(" "), spot.value.rfind("/"))) > 0
        ):
            spot.end = spot.start + cut
        in_word = re.search("[A-Za-z]$", spot.before) and not re.search(
            r"(?i)(?:tel|phone|fax)$", spot.before
        )
        if (
            6 <= len(spot.digits) <= 15
            and not in_word
            and not _DATE.fullmatch(spot.value)
            and _is_called_a_phone(spot)
        ):
            yield spot


def _is_called_a_phone(spot: Spot) -> bool:
    if spot.is_quantity:
        return False
    if _MENTIONED.search(spot.before) or spot.is_called(_NAMED):
        return True
    # No quantity starts with a zero or a bracket.
    dialled = spot.value[0] in "0(+" and not spot.value.startswith("0.") and len(spot.digits) > 7
    named_after = re.match(
        r" is (?:my|his|her|our|the) (?:\w+ )?(?:phone|mobile|cell|number)|是.{0,5}(?:手机|电话)",
        spot.after,
    )
    return bool(named_after or (dialled and _NEARBY.search(f"{spot.before} {spot.after}")))


def _longest_number(text: str, start: int, end: int) -> Spot | None:
    """The digits may run on into a date or a time, so the last groups are tried without."""
    import phonenumbers

    ends = [start + group.end() for group in re.finditer(r"\d+", text[start:end])]
    possible = None
    for stop in reversed(ends):
        spot = Spot(text, start, stop)
        if text[stop : stop + 1].isdigit():
            continue
        try:
            parsed = phonenumbers.parse(f"+{spot.digits.lstrip('0')}")
        except phonenumbers.NumberParseException:
            continue
        if phonenumbers.is_valid_number(parsed):
            return spot
        grouped = len(ends) > 2 and not spot.is_just_a_number
        if grouped and phonenumbers.is_possible_number_with_reason(parsed) == 0:
            possible = possible or spot
    return possible
