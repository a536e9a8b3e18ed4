"""Whether two texts differ only in spacing and in the width or style of their punctuation."""

import re
from collections.abc import Iterable
from functools import cached_property

from benchwright.text import HAN, WIDTH
from exports.diff.code import ABOUT_CODE, Span, code_in

_TOKEN = re.compile(r"(\s*)([A-Za-z\d]+|\.{3,}|…+|—+|\S)")
_NARROW = {chr(wide): chr(plain) for wide, plain in WIDTH.items() if not chr(plain).isalnum()}
_STYLE = {
    sign: signs[0]
    for signs in ("\"'“”‘’「」『』", ",;、", ".。｡", "[【", "]】", "—–", "·•・")
    for sign in signs
}
_MATHS = re.compile(
    r"\$\$.{1,2000}?\$\$|\$[^$\n]{1,500}\$|\\\(.{1,2000}?\\\)|\\\[.{1,2000}?\\\]", re.S
)
# An interval, a matrix or arguments: brackets with no words in them.
_TUPLE = re.compile(
    rf"[(\[{{（［｛](?:(?![A-Za-z]{{4}})[^()\[\]{{}}（）{HAN}]){{1,200}}[)\]}}）］｝]"
)
_JSON = re.compile(r'"[^"\n]{1,80}" ?: ?(?:"[^"\n]{0,2000}"|[\[{]|[-\w.]+),?|"[^"\n]{1,80}" ?:')
_NESTED = re.compile(r"[-*+] |[A-Za-z_][\w.-]{0,60}:(?: |$)", re.MULTILINE)
_NUMBER_AND_UNIT = re.compile(r"\d+|[A-Za-z]+")


class _Text:
    """Each token with the spacing before it."""

    def __init__(self, text: str) -> None:
        self.text = text.replace("\r\n", "\n").strip()
        self.gaps: list[str] = []
        self.tokens: list[str] = []
        self.starts: list[int] = []
        for found in _TOKEN.finditer(self.text):
            gap, token = found.groups()
            start = found.start(2)
            # "5km" is two tokens, as "5 km" is.
            for part in _NUMBER_AND_UNIT.findall(token) or [token]:
                self.starts.append(start)
                self.gaps.append(gap)
                self.tokens.append(part)
                start += len(part)
                gap = ""

    def token(self, index: int) -> str:
        return self.tokens[index] if 0 <= index < len(self.tokens) else ""

    def is_tight(self, index: int) -> bool:
        """Whether the token has no space on either side."""
        return 0 < index < len(self.tokens) - 1 and not (self.gaps[index] or self.gaps[index + 1])

    def within(self, region: bytearray, index: int) -> bool:
        return bool(region[self.starts[index]])

    @cached_property
    def code(self) -> bytearray:
        return self._region(code_in(self.text))

    @cached_property
    def about_code(self) -> bool:
        return bool(ABOUT_CODE.search(self.text))

    def indent(self, index: int) -> str | None:
        """None unless the token opens a line."""
        _before, newline, indent = self.gaps[index].rpartition("\n")
        return indent.replace("\xa0", " ") if newline else None

    @cached_property
    def notation(self) -> bytearray:
        """TeX and JSON, which are free in their spacing but not in their signs."""
        return self._region(m.span() for each in (_MATHS, _JSON) for m in each.finditer(self.text))

    @cached_property
    def tuples(self) -> bytearray:
        return self._region(found.span() for found in _TUPLE.finditer(self.text))

    def _region(self, spans: Iterable[Span]) -> bytearray:
        """A mask with a 1 for each character that is inside one of the spans."""
        region = bytearray(len(self.text))
        for start, end in spans:
            region[start:end] = b"\1" * (end - start)
        return region


def is_formatting(old: str, new: str) -> bool:
    one = _Text(old)
    other = _Text(new)
    if list(map(_normalised, one.tokens)) != list(map(_normalised, other.tokens)):
        return False
    for index in range(len(one.tokens)):
        for a, b in ((one, other), (other, one)):
            if a.gaps[index] != b.gaps[index] and _spacing_matters(a, b, index):
                return False
            if a.tokens[index] != b.tokens[index] and _sign_matters(a, b, index):
                return False
    return True


def _normalised(token: str) -> str:
    if token.startswith(("...", "…")):
        return "…"
    token = _NARROW.get(token, token)
    return _STYLE.get(token[0], token)


def _spacing_matters(text: _Text, other: _Text, index: int) -> bool:
    """Whether the gap before the token changes the meaning. Called in both orders."""
    if text.within(text.code, index) and text.code[text.starts[index] - 1]:
        return True
    indents = {text.indent(index), other.indent(index)}
    if len(indents) == 2 and None not in indents:
        # It nests a list or YAML, and a tab is a sign in a Makefile.
        return "\t" in text.gaps[index] or bool(_NESTED.match(text.text, text.starts[index]))
    if text.gaps[index] or not other.gaps[index]:
        return False
    before = text.token(index - 1)
    token = text.token(index)
    after_a_stop = before in ",.;:?!" and text.token(index - 2).isalpha() and token.isalpha()
    if text.about_code and (before + token).isascii() and not after_a_stop:
        return True
    # 1.5 and 1. 5; 1,000 and 1, 000; " " and ""; ls -l and ls-l.
    if token.isdigit() and text.token(index - 2).isdigit() and before == other.token(index - 1):
        return before == "." or _groups_digits(text, index - 1)
    word = before.isascii() and before.isalpha() and len(before) > 1
    option = token == "-" and word and text.is_tight(index) and not other.gaps[index + 1]
    return option or _normalised(before) == _normalised(token) == '"'


def _groups_digits(text: _Text, index: int) -> bool:
    """Whether the token is the comma of 1,000, and not one of a list's."""
    left = text.token(index - 1)
    right = text.token(index + 1)
    number = left.isdigit() and len(left) <= 3 and right.isdigit() and len(right) == 3
    listed = text.within(text.tuples, index) or "," in (
        text.token(index - 2),
        text.token(index + 2),
    )
    return text.token(index) == "," and number and text.is_tight(index) and not listed


def _sign_matters(text: _Text, other: _Text, index: int) -> bool:
    """Whether a punctuation mark's width or style changes the meaning."""
    sign = text.token(index)
    before = text.token(index - 1)
    after = text.token(index + 1)
    if text.within(text.code, index):
        return True
    width_only = _NARROW.get(sign, sign) == _NARROW.get(other.token(index), other.token(index))
    in_words = any(
        len(each) == 1 and each.isalpha() and not each.isascii() for each in (before, after)
    )
    if text.within(text.notation, index) and not in_words and sign.isascii():
        return True
    if (
        text.about_code
        and sign in "'\"()"
        and (before + after).isascii()
        and not (before + after).isalpha()
    ):
        return True
    if width_only:
        return _groups_digits(text, index)
    if _normalised(sign) == '"':
        # 5' and 5", or f' and f".
        measure = before.isdigit() or (len(before) == 1 and before.isascii() and before.isalpha())
        return measure and {sign, other.token(index)} == {"'", '"'}
    joins = text.is_tight(index) and (before + after).isascii() and sign != "、"
    return text.within(text.tuples, index) or (joins and sign in ".;" and after[:1].isalnum())
