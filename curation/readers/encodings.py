"""Choosing among the few encodings that Chinese and English files come in.

General detectors need a paragraph or more. A log may have one accent in a megabyte, or two words
of Chinese, so each candidate is judged by how usual its reading of those bytes is.
"""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from curation.readers.rows import Unreadable

_BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_SAMPLE_BYTES = 200_000
_FOREIGN_LINE = re.compile(rb"^[^\n\x80-\xff]*+[\x80-\xff].*", re.MULTILINE)
_FOREIGN_RUN = re.compile(r"[^\x00-\x7f]+")
_WESTERN = frozenset(
    "‘’“”–—…•€£¥©®°±²³µ·½¼¾×÷«»¿¡§™\xa0ßàáâãäåæçèéêëìíîïñòóôõöøùúûüœÀÁÂÄÅÇÈÉÊÍÑÓÖØÚÜ"
)
# Letters that are seldom meant in Chinese or English, and that GBK's bytes can spell in UTF-8.
_UNLIKELY_UTF8 = re.compile(r"(?:[\x00-\x7f]|[\u0250-\u036f\u0400-\u07ff]{2,}+)*+")


@dataclass(frozen=True)
class Encoding:
    name: str
    guessed: bool = False


def detect_encoding(blocks: Iterable[bytes], chosen: str = "") -> Encoding:
    """Reads all the blocks: the first byte that is not ASCII may be on the last line."""
    head, sample, is_utf8 = b"", b"", True
    decoder = codecs.getincrementaldecoder("utf-8")()
    for block in blocks:
        head = head or block[:4096]
        broken = False
        if is_utf8:
            try:
                decoder.decode(block)
            except UnicodeDecodeError:
                is_utf8, broken = False, True
        if not block.isascii() and (broken or len(sample) < _SAMPLE_BYTES):
            sample += b"\n".join(_FOREIGN_LINE.findall(block))[:_SAMPLE_BYTES] + b"\n"
    if chosen:
        return Encoding(_known(chosen))
    if marked := next((name for bom, name in _BOMS.items() if head.startswith(bom)), ""):
        return Encoding(marked)
    if wide := _utf16(head):
        return Encoding(wide, guessed=True)
    if is_utf8:
        text = sample.decode(errors="ignore")
        if text and _UNLIKELY_UTF8.fullmatch(text) and _usualness(sample, "gb18030") == 1:
            return Encoding("gb18030", guessed=True)
        return Encoding("utf-8")
    scores = {name: _usualness(sample, name) for name in ("utf-8", "cp1252", "gb18030", "cp950")}
    best = max(scores, key=lambda name: scores[name])
    if scores[best] < 0.5 and len(_FOREIGN_RUN.sub("", sample.decode("latin-1"))) < 0.9 * len(
        sample
    ):
        raise Unreadable("is not text in a known encoding; name its encoding with --encoding")
    return Encoding(best if scores[best] >= 0.5 else "cp1252", guessed=True)


def _known(name: str) -> str:
    try:
        b"a".decode(name, errors="ignore")
    except (LookupError, ValueError):
        raise Unreadable(f"cannot be read as “{name}”, which is no known encoding") from None
    return name


def _utf16(head: bytes) -> str:
    """With no BOM, it shows in the NUL beside each line break and other ASCII character."""
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) < max(2, len(head) / 50, 4 * min(even, odd)):
        return ""
    name = "utf-16-le" if odd > even else "utf-16-be"
    return name if "\n" in head.decode(name, "ignore") or max(even, odd) > len(head) / 4 else ""


def _usualness(sample: bytes, name: str) -> float:
    """From 0 to 1: how much of what is not ASCII reads as everyday text in this encoding."""
    text = sample.decode(name, errors="replace")
    usual = total = 0.0
    for run in _FOREIGN_RUN.finditer(text):
        characters, (start, end) = run[0], run.span()
        total += len(characters)
        if name == "utf-8":
            # Valid sequences seldom come about by chance, but for the two-byte ones.
            usual += sum(c != "\ufffd" and (c > "\u07ff" or c in _WESTERN) for c in characters)
        elif name == "cp1252":
            # Accents and quotes come one or two at a time, and Chinese in longer runs.
            usual += sum(c in _WESTERN for c in characters) * {1: 1, 2: 0.8}.get(
                len(characters), 0.3
            )
        else:
            # One Chinese character inside an English word is an accent that swallowed a letter.
            inside = len(characters) == 1 and re.search(
                "[A-Za-z]", text[max(0, start - 1) : end + 1]
            )
            usual += sum(map(_everyday(name).__contains__, characters)) * (0.6 if inside else 1)
    return usual / total if total else 0.0


@cache
def _everyday(name: str) -> frozenset[str]:
    """Punctuation, and the characters that each standard puts in its first level."""

    def span(encoding: str, first: int, last: int) -> set[str]:
        codes = (code.to_bytes(2) for code in range(first, last + 1))
        return {c for code in codes for c in code.decode(encoding, "ignore") if not c.isascii()}

    traditional = span("cp950", 0xA140, 0xA1FE) | span("cp950", 0xA440, 0xC67E)
    if name == "cp950":
        return frozenset(traditional)
    simplified = span("gb2312", 0xA1A1, 0xA3FE) | span("gb2312", 0xB0A1, 0xD7F9)
    # GBK also spells Traditional Chinese, outside the range that Big5's own bytes fall into.
    return frozenset(
        simplified
        | {c for c in traditional if c.encode("gb18030")[0] < 0xA1 or c.encode("gb18030")[0] > 0xC6}
        - span("gb2312", 0xD8A1, 0xF7FE)
    )
