"""Telephone numbers: by their form where it is distinctive, or else by the words around them."""

import re
from collections.abc import Iterator

from curation.privacy.context import PHONE_MASK, MatchContext, cue, number

_INTERNATIONAL = re.compile(
    r"(?<![\dA-Za-z)])(?:\(?\+|(?<![.,])00(?=[1-9]\d{0,2}[ -]))[1-9](?:[ .()/-]{0,3}\d){6,17}"
)
_COORDINATE = re.compile(r"\+\d{1,3}\.\d{2,6}(?![\d.])")
_MOBILE = number(r"(?:86[ -]?)?1[3-9]\d[ .-]?\d{4}[ .-]?\d{4}|1[3-9]\d{2}[ -]\d{3}[ -]\d{4}")
_WECHAT = re.compile(r"(?<=[VvWw][Xx])1[3-9]\d{9}(?!\d)")
_LANDLINE = number(r"(?:\(0(?:10|2\d|[3-9]\d\d)\) ?|0(?:10|2\d|[3-9]\d\d)[ -]?)\d{3,4}[ -]?\d{4}")
_AMERICAN = number(r"(?:1[ .-])?(?:\([2-9]\d\d\) ?\d{3}[ .-]|[2-9]\d\d([.-])\d{3}\1)\d{4}")
# Any country's local form: groups of digits, the first perhaps in brackets.
_LOCAL = re.compile(
    r"(?<![\d_])(?<!\d[.,:])\+?(?:\(\d{1,5}\)[ -]?)?\d+(?:(?:[ ./-]| - | ?\(\d{1,4}\) ?)\d+){0,7}"
)
# Dates, spans of years, decimals, round amounts, ranges of prices and private IP addresses.
_NOT_A_PHONE = re.compile(
    r"(?:(?:19|20)\d\d([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:19|20)?\d\d)(?: \d\d?)?"
    r"|(?:19|20)\d\d ?[-/ ] ?(?:19|20)?\d\d|\d+\.\d{1,2}|[1-9]\d{0,2}(?:[ .]?000)+"
    r"|[1-9]\d{0,2}(?:00|99) ?- ?[1-9]\d{0,2}(?:00|99)"
    r"|(?:10|172|192)(?:\.\d{1,3}){3}(?:/\d\d?)?"
)

_DEVICE = r"(?:tele|cell ?)?phones?|mobile|landline|hotline|whatsapp|fax"
# These name a number wherever in the sentence it then stands.
_NAMED = cue(
    rf"\b(?:{_DEVICE}|cell|contact|home|work|office)[ _-]?(?:numbers?\b|no\b|num\b|#)"
    r"|\b(?:tel|fax|mob|telephone)\b|(?:手[机機]|[电電][话話]|联系|聯[絡繫])[号號]|联系(?:电话|方式)"
    r"|聯[絡繫](?:電話|方式)|座[机機]|[传傳]真|固话|致[电電]|[拨撥]打|回[电電]|打[电電][话話]|打[给給]"
)
_LISTED = re.compile("(?:[ ,/、或和者\n]|or|and){1,5}")
_OWNED = r"(?:my|his|her|our|their) (?:new )?(?:number|cell)"
_TO_CALL = r"call(?:s|ed|ing)?|ring|rang|dial(?:l?ed|l?ing)?|text(?:ed)?|phoned?|whatsapp|sms"
_TO_REACH = rf"{_TO_CALL}|reach(?:ed|able)?|contact(?:ed)?"
# These have other meanings, so the number must follow closely.
_MENTIONED = cue(
    rf"(?:\b(?:{_DEVICE}|ph|cell(?=:)|{_OWNED})\b|手[机機]|[电電][话話]|号码|號碼|热线|联系我?"
    r"|[请請事就以接][打拨撥])(?:[\W_]|is|are|was|s|now|at|on|changed|to|[号號是为為换改成了]){0,8}$"
    rf"|\b(?:{_TO_REACH})\b(?:[ :]+(?:me|us|him|her|them|back|now|this|the|number|from))*[ :]+$"
    rf"|\b(?:{_TO_REACH})\b[^\d(=]{{0,40}}\b(?:at|on):? $"
    rf"|{PHONE_MASK}{_LISTED.pattern}$"
)
_NAMED_AFTER = re.compile(
    r" is (?:my|his|her|our|the) (?:\w+ )?(?:phone|mobile|cell|number)|是.{0,5}(?:手机|电话)"
)
_NEARBY = cue(rf"\b(?:{_DEVICE}|call|ring|dial)\b|手[机機]|[电電][话話]|[拨撥打]|话费")
_AFTER_A_LETTER = re.compile(r"(?<=[A-Za-z])(?<![Tt]el)(?<!hone)(?<![Ff]ax)")


def find_phones(text: str) -> Iterator[MatchContext]:
    for match in _INTERNATIONAL.finditer(text):
        candidate = _longest_number(text, *match.span())
        if not candidate:
            continue
        in_a_sum = candidate.is_operand or re.search(r"\d $", candidate.before)
        if not in_a_sum or _is_labelled_as_phone(candidate):
            yield candidate
    for pattern in (_MOBILE, _WECHAT, _LANDLINE, _AMERICAN):
        candidates = (MatchContext(text, *match.span()) for match in pattern.finditer(text))
        yield from filter(_is_phone_by_form, candidates)
    last = None
    for match in _LOCAL.finditer(text):
        candidate = _local_number(text, *match.span()) if len(match[0]) > 5 else None
        if not candidate:
            continue
        follows_a_phone = last and _LISTED.fullmatch(text, last.end, candidate.start)
        if (follows_a_phone and not candidate.is_quantity) or _is_labelled_as_phone(candidate):
            last = candidate
            yield candidate


def _is_phone_by_form(candidate: MatchContext) -> bool:
    """For a number with a distinctive form, which is a phone unless the context says no."""
    if candidate.digits.endswith("000000") or set(candidate.digits) <= {"0", "1"}:
        return _is_labelled_as_phone(candidate)
    if _MENTIONED.search(candidate.before) and not candidate.is_labelled_otherwise:
        return True
    near = _NEARBY.search(f"{candidate.before} {candidate.after}") and not candidate.is_quantity
    return bool(near or not candidate.is_just_a_number or _is_labelled_as_phone(candidate))


def _local_number(text: str, start: int, end: int) -> MatchContext | None:
    candidate = MatchContext(text, start, end)
    while len(candidate.digits) > 15:
        cut = max(candidate.value.rfind(" "), candidate.value.rfind("/"))
        if cut <= 0:
            break
        candidate.end = start + cut
    # Part of a model's name, such as "A1234567" or "14 2024 256G".
    in_word = _AFTER_A_LETTER.match(text, start) or re.match(
        r"(?!x\d|ext)[A-Za-z]", candidate.after
    )
    fits = (
        6 <= len(candidate.digits) <= 15
        and not in_word
        and not _NOT_A_PHONE.fullmatch(candidate.value)
    )
    return candidate if fits else None


def _is_labelled_as_phone(candidate: MatchContext) -> bool:
    if candidate.is_quantity:
        return False
    if candidate.is_labelled_as(_NAMED) or _NAMED_AFTER.match(candidate.after):
        return True
    if _MENTIONED.search(candidate.before):
        return len(candidate.digits) > 7 or not candidate.is_just_a_number
    # No quantity starts with a zero or a bracket.
    dialled = (
        candidate.value[0] in "0(+"
        and not candidate.value.startswith("0.")
        and len(candidate.digits) > 7
    )
    return bool(dialled and _NEARBY.search(f"{candidate.before} {candidate.after}"))


def _longest_number(text: str, start: int, end: int) -> MatchContext | None:
    """The digits may run on into a date or a time, so it tries without the last groups too."""
    import phonenumbers

    ends = [start + group.end() for group in re.finditer(r"\d+", text[start:end])]
    possible = None
    for stop in reversed(ends):
        candidate = MatchContext(text, start, stop)
        if re.match(r"\.?\d", text[stop : stop + 2]) or _COORDINATE.match(text, start):
            continue
        try:
            parsed = phonenumbers.parse(f"+{candidate.digits.lstrip('0')}")
        except phonenumbers.NumberParseException:
            continue
        if phonenumbers.is_valid_number(parsed):
            return candidate
        grouped = len(ends) > 2 and not candidate.is_just_a_number
        reason = phonenumbers.is_possible_number_with_reason(parsed)
        if grouped and reason == phonenumbers.ValidationResult.IS_POSSIBLE:
            possible = possible or candidate
    return possible
