"""Replacing personal data with typed placeholders."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import regex

from benchwright.notices import Notice
from benchwright.text import HAN, PLACEHOLDER, WIDTH
from curation.privacy import identifiers, online, phones
from curation.privacy.context import MASK, PHONE_MASK, MatchContext


class Detector(NamedTuple):
    # The name of its placeholder.
    kind: str
    # A quick test that most texts fail, so that `find` is seldom called.
    precheck: re.Pattern[str]
    find: Callable[[str], Iterator[MatchContext]]


class _Span(NamedTuple):
    start: int
    end: int
    kind: str


class _PersonalField(NamedTuple):
    name: re.Pattern[str]
    value: re.Pattern[str]


PATTERN_SECONDS = 2

# One character for one, so that a position in the folded text is a position in the text.
_FOLD = WIDTH | dict.fromkeys(map(ord, "\xa0\u202f\u2009"), 0x20)
_FOLD |= dict.fromkeys(map(ord, "‐‑‒–—−"), 0x2D)

_ESCAPE = re.compile(r"\\[nrt]")
_DIGITS = re.compile(r"\d(?:[ ./()-]{0,3}\d){5}")
_SECRET_WORD = re.compile(r"[A-Za-z\d_+/=.~-]{16}")
# In order of precedence.
_DETECTORS = [
    Detector(
        "PASSWORD", re.compile(r"://|[Pp](?:ass|wd)|PASS|PWD|密[码碼]"), online.find_passwords
    ),
    Detector("API_KEY", _SECRET_WORD, online.find_keys),
    Detector("EMAIL", re.compile("@"), online.find_emails),
    Detector("IBAN", re.compile(r"[A-Za-z]{2}\d\d"), identifiers.find_ibans),
    Detector(
        "IP_ADDRESS", re.compile(r"\d\.\d+\.\d|[\dA-Fa-f]:[\dA-Fa-f]*:"), online.find_ip_addresses
    ),
    Detector("ID_NUMBER", _DIGITS, identifiers.find_resident_ids),
    Detector("CARD", _DIGITS, identifiers.find_cards),
    Detector("SSN", _DIGITS, identifiers.find_ssns),
    Detector("PASSPORT", re.compile(r"\d\d"), identifiers.find_passports),
    Detector("PLATE", re.compile(r"[A-Za-z][·•. -]?\d|\d[ -]?[A-Z]"), identifiers.find_plates),
    Detector("PHONE", _DIGITS, phones.find_phones),
]
# Whatever is found has a digit, an @ or an =, or is a long key.
_MAY_HAVE_DATA = re.compile(r"[\d@＠=＝]|[A-Za-z_-]{19}")
# A few digits with no Latin letter or other number about, as in most short questions.
_LONE_NUMBER = re.compile(r"[^\dA-Za-zＡ-ｚ@＠=＝码碼]*\d{1,4}[^\dA-Za-zＡ-ｚ@＠=＝]*")


_FIELDS = {
    "NAME": _PersonalField(
        re.compile(r"(?i)(?:(?:full|first|last|real|user|customer) ?)?name|姓名|名字|联系人"),
        re.compile(rf"[A-Z][a-zà-ÿ]+(?:[ '-][A-Z][a-zà-ÿ]*){{0,3}}|[{HAN}]{{2,4}}"),
    ),
    "ADDRESS": _PersonalField(
        re.compile(r"(?i)(?:(?:street|home|postal|shipping) ?)?address|(?:收货|家庭)?[地住]址"),
        re.compile(rf"(?!\[)(?=.*\d)(?=.*[ {HAN}])[^@]{{6,200}}"),
    ),
}


class PatternTooSlow(Exception):
    pass


class Redactor:
    """`patterns` are a project's own, by placeholder. `allowed` values are never replaced."""

    def __init__(self, patterns: Mapping[str, str], allowed: Collection[str] = ()) -> None:
        anything = re.compile("")
        custom = [
            Detector(name, anything, partial(_find_custom, name, regex.compile(text)))
            for name, text in patterns.items()
        ]
        self._detectors = [*custom, *_DETECTORS]
        self._has_custom = bool(custom)
        self._allowed = {_comparable(value) for value in allowed}

    def redact(self, text: str, found: set[str], label: str = "") -> str:
        """Adds the kinds that it replaced to `found`. `label` is the name of the text's field."""
        if self._is_harmless(text):
            return text
        prefix = f"{label}: " if label else ""
        # A replacement can bring a cue within reach of the next number, as in a list of phones.
        while spans := [span for span in self._find(prefix + text) if span.start >= len(prefix)]:
            parts = []
            position = 0
            for start, end, kind in sorted(spans):
                parts += [text[position : start - len(prefix)], f"[{kind}]"]
                position = end - len(prefix)
                found.add(kind)
            text = "".join([*parts, text[position:]])
        return text

    def finds(self, text: str) -> list[tuple[str, str]]:
        """The kind and the words of what `redact` would replace first."""
        if self._is_harmless(text):
            return []
        return [(kind, text[start:end]) for start, end, kind in sorted(self._find(text))]

    def values_in(self, value: Any, label: str = "") -> Iterator[str]:
        """The words that `redact_value` would replace first."""
        if isinstance(value, str):
            if _kind_of_field(label, value):
                yield value
            else:
                labelled = f"{label}: {value}" if label else value
                yield from (words for _kind, words in self.finds(labelled))
        elif isinstance(value, list):
            for item in value:
                yield from self.values_in(item, label)
        elif isinstance(value, dict):
            for key, item in value.items():
                yield from self.values_in(item, _label_for(key, label))

    def redact_value(self, value: Any, found: set[str], label: str = "") -> Any:
        """Any JSON value. Keys are redacted too, and say what their values are."""
        if isinstance(value, str):
            kind = _kind_of_field(label, value) if label else ""
            if kind and _comparable(value) not in self._allowed:
                found.add(kind)
                return f"[{kind}]"
            return self.redact(value, found, label)
        if isinstance(value, list):
            return [self.redact_value(item, found, label) for item in value]
        if isinstance(value, dict):
            redacted: dict[str, Any] = {}
            for key, item in value.items():
                name = self.redact(key, found)
                # Two addresses as keys become one placeholder, and both values must stay.
                name = f"{name} ({len(redacted) + 1})" if name in redacted else name
                redacted[name] = self.redact_value(item, found, _label_for(key, label))
            return redacted
        return value

    def _is_harmless(self, text: str) -> bool:
        return not (
            self._has_custom or (_MAY_HAVE_DATA.search(text) and not _LONE_NUMBER.fullmatch(text))
        )

    def _find(self, text: str) -> list[_Span]:
        folded = text if text.isascii() else text.translate(_FOLD)
        # In pasted JSON or code, the letter of an escape is no part of the word after it.
        folded = _ESCAPE.sub("  ", folded)
        folded = PLACEHOLDER.sub(lambda match: _mask(match[0].strip("[]")) * len(match[0]), folded)
        spans = []
        for kind, precheck, detect in self._detectors:
            if not precheck.search(folded):
                continue
            parts = []
            position = 0
            for candidate in sorted(
                detect(folded), key=lambda candidate: (candidate.start, -candidate.end)
            ):
                value = candidate.value
                if (
                    candidate.start >= position
                    and value
                    and MASK not in value
                    and PHONE_MASK not in value
                ):
                    if _comparable(value) not in self._allowed:
                        spans.append(_Span(candidate.start, candidate.end, kind))
                    parts += [folded[position : candidate.start], _mask(kind) * len(value)]
                    position = candidate.end
            folded = "".join([*parts, folded[position:]])
        return spans


def _kind_of_field(label: str, value: str) -> str:
    """Names and addresses are too hard to find in prose, but a field's name can say it is one."""
    for kind, field in _FIELDS.items():
        if field.name.fullmatch(label) and field.value.fullmatch(value):
            return kind
    return ""


def _mask(kind: str) -> str:
    return PHONE_MASK if kind == "PHONE" else MASK


def _comparable(value: str) -> str:
    return re.sub(r"[\s()-]", "", value.translate(_FOLD).lower())


def _label_for(key: str, outer: str) -> str:
    """A field's name as words, or the name of the field around it if its own says nothing."""
    if key in ("value", "number"):
        return outer
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", key[-60:])


def _find_custom(name: str, pattern: "regex.Pattern[str]", text: str) -> Iterator[MatchContext]:
    # Between placeholders, so that a greedy pattern cannot run into one and be discarded.
    try:
        for stretch in re.finditer(f"[^{MASK}{PHONE_MASK}]+", text):
            for match in pattern.finditer(text, *stretch.span(), timeout=PATTERN_SECONDS):
                yield MatchContext(text, *match.span())
    except TimeoutError:
        raise PatternTooSlow(
            Notice("the project's pattern %(name)s takes too long on it", name=name)
        ) from None
