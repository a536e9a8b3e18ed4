"""ID, passport, card, account and plate numbers, found by their checksum or by a label."""

import re
from collections.abc import Iterator

from stdnum import iban, luhn
from stdnum.cn import ric

from curation.privacy.context import MatchContext, cue, number

_BIRTH_DATE = r"(?:19|20)\d\d[ -]?(?:0[1-9]|1[0-2])[ -]?(?:0[1-9]|[12]\d|3[01])"
_RESIDENT = number(rf"[1-8]\d{{5}}[ -]?{_BIRTH_DATE}[ -]?\d{{3}}[\dXx]")
_ANY_ID = number(r"\d(?:[ -]?\d){13,16}[\dXx]|[A-Z]{1,2}\d{6,9}(?:\([\dA]\)|[A-Z])?|\d{8,13}[A-Z]?")
_ID_CUE = cue(
    r"身[份分][证證]|[证證]件[号號]|\b(?:(?:resident|national|citizen)[ _]?id\w*|id[ _]?card"
    r"|identity (?:card|number)|id number)\b"
)

_PASSPORT = number(r"[A-Za-z]{1,2} ?\d{6,9}|\d{8,9}|(?=(?:[A-Z]*\d){4})[A-Z\d]{8,9}")
_PASSPORT_CUE = cue(r"\bpassport\b|[护護]照|通行[证證]")

_SSN = number(r"\d{3}(?P<separator>[ -]?)\d\d(?P=separator)\d{4}")
_SSN_CUE = cue(r"\b(?:ssn|social security|social|itin)\b|社会安全|社安")

_CARD = number(r"\d{12,19}|\d{4}([ -])\d{4,6}\1\d{3,5}(?:\1\d{1,4})?(?:\1\d{1,3})?|\d{6} \d{13}")
_CARD_CUE = cue(
    r"\b(?:cards?|visa|mastercard|amex|maestro|unionpay|debit|bank account|account (?:number"
    r"|no))\b|卡[号號]|[行蓄记用资資联]卡|[账帐帳][号户號戶]"
)
# The prefixes and lengths that card networks issue.
_ISSUED = re.compile(
    r"4(?:\d{12}|\d{15}|\d{18})|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}|35\d{14,17}"
    r"|(?:5[0678]|6\d)\d{10,17}|9[45]\d{14,17}"
)

_IBAN = re.compile(
    r"(?<![A-Za-z\d])[A-Za-z]{2}\d\d(?:[ -]?[A-Za-z\d]{4}){2,7}(?:[ -]?[A-Za-z\d]{1,3})?"
    r"(?![A-Za-z\d])"
)
_IBAN_CUE = cue(r"\biban\b")

_CHINESE_PLATE = re.compile(
    r"[京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼][A-Za-z][·•. -]?"
    r"(?i:[DF][A-Z\d]\d{4}|\d{5}[DF]|(?=(?:[A-Z]*\d){3})[A-Z\d]{5}|\d{4}[挂学警港澳])(?![A-Za-z\d])"
)
# These provinces' abbreviations also end everyday words, as in 最新RX6600.
_EVERYDAY_CHARACTERS = "新云黑宁青贵川甘蒙藏吉"
_VEHICLE = cue(r"[车車牌]|违章|\bplate\b")
_PLATE = re.compile(
    r"(?<![A-Za-z\d])(?=[A-Z -]{0,8}\d)[A-Z\d]{1,8}(?:[ -][A-Z\d]{1,4}){0,2}(?![A-Za-z\d])"
)
_PLATE_CUE = cue(
    r"(?:\b(?:licen[sc]e|number|registration|car)[ _]?plate|\bplate(?= n)|\b(?:car"
    r"|vehicle)(?:'s)? reg\w*|[车車]牌)"
    r"(?:\W|number|no|is|was|reads|[号码號碼是为為]){0,6}$"
)


def find_resident_ids(text: str) -> Iterator[MatchContext]:
    for match in _RESIDENT.finditer(text):
        candidate = MatchContext(text, *match.span())
        compact = re.sub("[ -]", "", match[0]).upper()
        # Even if the check digit is wrong, a birth date in that very place is rarely chance.
        if ric.calc_check_digit(compact) == compact[-1] or not (
            candidate.is_just_a_number or candidate.follows(_CARD_CUE)
        ):
            yield candidate
    for candidate in _labelled_as(_ANY_ID, _ID_CUE, text):
        # In "身份证和手机号 138…", the nearer label counts.
        if not re.search(r"(?:手机|电话|卡)[号码是为: ]*$", candidate.before):
            yield candidate


def find_passports(text: str) -> Iterator[MatchContext]:
    for candidate in _labelled_as(_PASSPORT, _PASSPORT_CUE, text):
        if re.match(r"(?i:is|no) ", candidate.value):
            candidate.start += 3
        yield candidate


def find_ssns(text: str) -> Iterator[MatchContext]:
    for match in _SSN.finditer(text):
        candidate = MatchContext(text, *match.span())
        issued = not re.match(r"000|666|9|...-00|.*-0000", match[0])
        has_ssn_form = match["separator"] == "-" and issued
        if candidate.is_labelled_as(_SSN_CUE) or (has_ssn_form and not candidate.is_just_a_number):
            yield candidate


def find_cards(text: str) -> Iterator[MatchContext]:
    for match in _CARD.finditer(text):
        candidates = [each for each in _prefixes(text, match) if 12 <= len(each.digits) <= 19]
        if not candidates:
            continue
        valid = _passing_luhn(candidates)
        if candidates[0].is_labelled_as(_CARD_CUE):
            yield valid or candidates[0]
        # One number in ten passes Luhn, so it must also be one that a bank could issue.
        elif valid and _ISSUED.fullmatch(valid.digits) and not valid.is_just_a_number:
            yield valid


def _passing_luhn(candidates: list[MatchContext]) -> MatchContext | None:
    """The longest, or the next: the last group may be the expiry date or the security code."""
    longest, *shorter = candidates
    if luhn.is_valid(longest.digits):
        return longest
    if shorter and len(shorter[0].digits) > 14 and luhn.is_valid(shorter[0].digits):
        return shorter[0]
    return None


def find_ibans(text: str) -> Iterator[MatchContext]:
    for match in _IBAN.finditer(text):
        candidates = _prefixes(text, match)
        valid = (each for each in candidates if iban.is_valid(each.value, check_country=False))
        if longest_valid := next(valid, None):
            yield longest_valid
        elif candidates[0].follows(_IBAN_CUE):
            ending_in_digit = (each for each in candidates if each.value[-1].isdigit())
            yield next(ending_in_digit, candidates[0])


def find_plates(text: str) -> Iterator[MatchContext]:
    for match in _CHINESE_PLATE.finditer(text):
        candidate = MatchContext(text, *match.span())
        plate = match[0]
        sure = plate[0] not in _EVERYDAY_CHARACTERS or re.search(r"[A-Z]\W?\d{5}", plate)
        if sure or _VEHICLE.search(f"{candidate.before} {candidate.after}"):
            yield candidate
    if _VEHICLE.search(text) or "reg" in text:
        for match in _PLATE.finditer(text):
            candidate = MatchContext(text, *match.span())
            if 5 <= len(match[0]) <= 11 and _PLATE_CUE.search(candidate.before):
                yield candidate


def _labelled_as(
    pattern: re.Pattern[str], label: re.Pattern[str], text: str
) -> Iterator[MatchContext]:
    if label.search(text):
        candidates = (MatchContext(text, *match.span()) for match in pattern.finditer(text))
        yield from (candidate for candidate in candidates if candidate.is_labelled_as(label))


def _prefixes(text: str, match: re.Match[str]) -> list[MatchContext]:
    """The match, and then the match without its last groups."""
    ends = [match.start() + group.end() for group in re.finditer(r"[^ -]+", match[0])]
    return [MatchContext(text, match.start(), end) for end in reversed(ends)]
