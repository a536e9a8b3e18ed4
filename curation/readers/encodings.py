"""Choosing among the few encodings that Chinese and English files come in."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from charset_normalizer import from_bytes

from benchwright.notices import Notice
from curation.readers.rows import Unreadable

# With no such limit, short files are often taken for some other language's code page. Of two
# that fit equally well, the first is taken. GB2312 is the everyday part of GB18030.
_NARROW = ["gb2312", "cp1252", "cp950", "gb18030"]
_WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be", "utf_8"]
# In the library's measure of how garbled a reading is. Short texts fit Big5 by chance.
_HEAD_START = {"gb2312": 0.1}
_HEAD_BYTES = 4096
_SAMPLE_LINES = 60
_LINE_BEYOND_ASCII = re.compile(rb"^[^\n\x80-\xff]*+[\x80-\xff].*", re.MULTILINE)
# A few common words in GBK, such as 谢谢, are also valid UTF-8, for letters such as лл.
_GBK_THAT_IS_UTF8 = re.compile(rb"(?:[\x00-\x7f]|(?:[\xc9-\xcc\xd0-\xd7][\xa1-\xbf]){2,}+)*+")


@dataclass(frozen=True)
class Encoding:
    name: str
    guessed: bool = False


def detect_encoding(blocks: Iterable[bytes], chosen: str = "") -> Encoding:
    head, lines = _sample(blocks)
    if chosen:
        return Encoding(_known(chosen))
    # UTF-16 has a NUL beside each line break, and cannot be cut into lines before it is known.
    if head.startswith((b"\xff\xfe", b"\xfe\xff")) or head.count(0) > len(head) / 50:
        return _guess([head], _WIDE)
    if lines and all(map(_GBK_THAT_IS_UTF8.fullmatch, lines)):
        return Encoding("gb18030", guessed=True)
    if _is_mostly_utf8(b"\n".join(lines)):
        return Encoding("utf-8")
    return _guess(lines, _NARROW)


def _is_mostly_utf8(sample: bytes) -> bool:
    """Logs are often cut inside a character, and the library rules out whatever has a flaw."""
    text = sample.decode(errors="surrogateescape")
    flaws = len(re.findall("[\udc80-\udcff]", text))
    wide_characters = len(re.findall("[\u0800-\ud7ff\ue000-\U0010ffff\xa0-\xff]", text))
    return flaws <= wide_characters


def _guess(samples: list[bytes], candidates: list[str]) -> Encoding:
    """Each sample has a vote, so that a damaged line costs only its own row."""
    votes: Counter[Encoding] = Counter()
    for sample in samples:
        matches = from_bytes(sample, cp_isolation=candidates, threshold=1)
        readings = [
            (match.chaos - _HEAD_START.get(name, 0), candidates.index(name), match.bom)
            for match in matches
            for name in match.could_be_from_charset
        ]
        if readings:
            _chaos, index, has_bom = min(readings)
            name = candidates[index].replace("_", "-").replace("gb2312", "gb18030")
            votes[Encoding(name, guessed=not has_bom)] += 1
    if not votes:
        raise Unreadable(
            Notice("is not text in a known encoding; name its encoding with --encoding")
        )
    return votes.most_common(1)[0][0]


def _sample(blocks: Iterable[bytes]) -> tuple[bytes, list[bytes]]:
    """The file's start, and its first lines that are not ASCII, which may be its last."""
    head = b""
    lines: list[bytes] = []
    for block in blocks:
        head = head or block[:_HEAD_BYTES]
        if len(lines) < _SAMPLE_LINES and not block.isascii():
            found = _LINE_BEYOND_ASCII.finditer(block)
            lines += [line[0] for line in islice(found, _SAMPLE_LINES - len(lines))]
    return head, lines


def _known(name: str) -> str:
    try:
        b"a".decode(name, errors="ignore")
    except (LookupError, ValueError):
        raise Unreadable(
            Notice("cannot be read as “%(name)s”, which is no known encoding", name=name)
        ) from None
    return name
