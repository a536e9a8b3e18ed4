"""A page's text, and whether a quote is in it."""

import html
import re
from contextlib import suppress

from benchwright.text import fold, storable

_CHARSET = re.compile(rb"""charset\s{0,3}=\s{0,3}["']?([\w-]{1,30})""", re.IGNORECASE)
_BREAK = re.compile(r"<(?=/?(?:p|div|br|li|tr|h[1-6])\b)", re.IGNORECASE)
_CELL = re.compile(r"<(?=t[dh]\b)", re.IGNORECASE)
# Not a parser, whose time would grow with the square of a page's nesting.
_MARKUP = re.compile(
    r"<(script|style|template)\b.*?(?:</\1|\Z)[^<>]*>?|<!--.*?(?:-->|\Z)|<[/!?a-z][^<>]*>",
    re.IGNORECASE | re.DOTALL,
)
_OMISSION = re.compile(r"\[?(?:…+|\.{3,})\]?|\n")
_FOOTNOTE = re.compile(r"\[\d{1,3}\]")
# A decimal point and a minus are the signs that change what a quote says.
_NOISE = re.compile(r"(?!(?<=\d)\.\d|(?<![a-z\d])-\d)[\W_]")
# Browsers read a page that declares one of these in the larger encoding.
_SUPERSET_ENCODINGS = {"gb2312": "gb18030", "gbk": "gb18030", "iso-8859-1": "cp1252"}


def page_text(body: bytes, media_type: str, charset: str | None) -> str:
    if not charset:
        declared = _CHARSET.search(body[:4096])
        charset = declared[1].decode() if declared else "utf-8"
    name = charset.lower()
    text = body.decode("utf-8", "replace")
    with suppress(LookupError, UnicodeError):
        text = body.decode(_SUPERSET_ENCODINGS.get(name, name), "replace")
    text = storable(text)
    if media_type != "text/plain":
        spaced = _CELL.sub(" <", _BREAK.sub("\n<", text))
        text = html.unescape(_MARKUP.sub("", spaced))
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return "\n".join(line for line in lines if line)


def has_quote(page: str, quote: str) -> bool:
    """Whether the page has the quote, apart from spacing, punctuation, case and footnote marks.

    The quote may leave parts out with “…”.
    """
    text = _comparable(page)
    parts = [_comparable(part) for part in _OMISSION.split(quote)]
    if not any(parts):
        return not quote.strip()
    return all(part in text for part in parts)


def _comparable(text: str) -> str:
    return _NOISE.sub("", _FOOTNOTE.sub("", fold(text).replace("−", "-")))
