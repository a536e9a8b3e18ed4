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
            # "5km" is "5 km".
            for at, part in enumerate(_NUMBER_AND_UNIT.findall(found[2]) or [found[2]]):
                self.starts.append(self.starts[-1] + len(self.tokens[-1]) if at else found.start(2))
                self.gaps.append("" if at else found[1])
                self.tokens.append(part)

    def token(self, at: int) -> str:
        return self.tokens[at] if 0 <= at < len(self.tokens) else ""

    def is_tight(self, at: int) -> bool:
        """Whether the token has no space on either side."""
        return 0 < at < len(self.tokens) - 1 and not (self.gaps[at] or self.gaps[at + 1])

    def within(self, region: bytearray, at: int) -> bool:
        return bool(region[self.starts[at]])

    @cached_property
    def code(self) -> bytearray:
        return self._region(code_in(self.text))

    @cached_property
    def about_code(self) -> bool:
        return bool(ABOUT_CODE.search(self.text))

    def indent(self, at: int) -> str | None:
        """None unless the token opens a line."""
        _before, newline, indent = self.gaps[at].rpartition("\n")
        return indent.replace("\xa0", " ") if newline else None

    @cached_property
    def notation(self) -> bytearray:
        """TeX and JSON, which are free in their spacing but not in their signs."""
        return self._region(m.span() for each in (_MATHS, _JSON) for m in each.finditer(self.text))

    @cached_property
    def tuples(self) -> bytearray:
        return self._region(found.span() for found in _TUPLE.finditer(self.text))

    def _region(self, spans: Iterable[Span]) -> bytearray:
        region = bytearray(len(self.text))
        for start, end in spans:
            region[start:end] = b"\1" * (end - start)
        return region


def is_formatting(old: str, new: str) -> bool:
    one = _Text(old)
    other = _Text(new)
    if list(map(_plain, one.tokens)) != list(map(_plain, other.tokens)):
        return False
    for at in range(len(one.tokens)):
        for a, b in ((one, other), (other, one)):
            if a.gaps[at] != b.gaps[at] and _spacing_matters(a, b, at):
                return False
            if a.tokens[at] != b.tokens[at] and _sign_matters(a, b, at):
                return False
    return True


def _plain(token: str) -> str:
    if token.startswith(("...", "…")):
        return "…"
    token = _NARROW.get(token, token)
    return _STYLE.get(token[0], token)


def _spacing_matters(text: _Text, other: _Text, at: int) -> bool:
    """Asked both ways round. The gap is the one before the token."""
    if text.within(text.code, at) and text.code[text.starts[at] - 1]:
        return True
    indents = {text.indent(at), other.indent(at)}
    if len(indents) == 2 and None not in indents:
        # It nests a list or YAML, and a tab is a sign in a Makefile.
        return "\t" in text.gaps[at] or bool(_NESTED.match(text.text, text.starts[at]))
    if text.gaps[at] or not other.gaps[at]:
        return False
    before = text.token(at - 1)
    token = text.token(at)
    after_a_stop = before in ",.;:?!" and text.token(at - 2).isalpha() and token.isalpha()
    if text.about_code and (before + token).isascii() and not after_a_stop:
        return True
    # 1.5 and 1. 5; 1,000 and 1, 000; " " and ""; ls -l and ls-l.
    if token.isdigit() and text.token(at - 2).isdigit() and before == other.token(at - 1):
        return before == "." or _groups_digits(text, at - 1)
    word = before.isascii() and before.isalpha() and len(before) > 1
    option = token == "-" and word and text.is_tight(at) and not other.gaps[at + 1]
    return option or _plain(before) == _plain(token) == '"'


def _groups_digits(text: _Text, at: int) -> bool:
    """Whether the token is the comma of 1,000, and not one of a list's."""
    left = text.token(at - 1)
    right = text.token(at + 1)
    number = left.isdigit() and len(left) <= 3 and right.isdigit() and len(right) == 3
    listed = text.within(text.tuples, at) or "," in (text.token(at - 2), text.token(at + 2))
    return text.token(at) == "," and number and text.is_tight(at) and not listed


def _sign_matters(text: _Text, other: _Text, at: int) -> bool:
    sign = text.token(at)
    before = text.token(at - 1)
    after = text.token(at + 1)
    if text.within(text.code, at):
        return True
    width_only = _NARROW.get(sign, sign) == _NARROW.get(other.token(at), other.token(at))
    in_words = any(
        len(each) == 1 and each.isalpha() and not each.isascii() for each in (before, after)
    )
    if text.within(text.notation, at) and not in_words and sign.isascii():
        return True
    if (
        text.about_code
        and sign in "'\"()"
        and (before + after).isascii()
        and not (before + after).isalpha()
    ):
        return True
    if width_only:
        return _groups_digits(text, at)
    if _plain(sign) == '"':
        # 5' and 5", or f' and f".
        measure = before.isdigit() or (len(before) == 1 and before.isascii() and before.isalpha())
        return measure and {sign, other.token(at)} == {"'", '"'}
    joins = text.is_tight(at) and (before + after).isascii() and sign != "、"
    return text.within(text.tuples, at) or (joins and sign in ".;" and after[:1].isalnum())
