"""Helpers for text: making it safe, comparing and hashing it, and formatting it for people."""

import hashlib
import json
import math
import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

# The ranges of Chinese characters, for use inside a regular expression's brackets.
HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0002ffff"
# What stands in a text for words that were taken out, such as [EMAIL].
PLACEHOLDER = re.compile(r"\[[A-Z][A-Z_]{1,39}\]")

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_HAN = re.compile(f"[{HAN}]+")
_LATIN_WORD = re.compile("[A-Za-z]+")
# NFKC would also turn x² into x2 and ① into 1, so only the full-width ASCII block is folded.
WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20}
_CANONICAL = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"))
_LETTERS = re.compile(r"[^\W0]+")
_WIDE = re.compile("[\uff01-\uff5e\u3000]+")


def is_storable(text: str) -> bool:
    """Whether it has no NUL or lone surrogate. Those break UTF-8, PostgreSQL or tokenizers."""
    return not _UNSTORABLE.search(text)


def storable(text: str) -> str:
    """Replace the characters that cannot be stored."""
    return text if text.isprintable() else _UNSTORABLE.sub("\ufffd", text)


def printable(text: str) -> str:
    """Replace control characters, so that users' text cannot send commands to a terminal."""
    return _CONTROL.sub("\ufffd", storable(text))


def is_web_url(text: str) -> bool:
    """Whether the text is safe to use as a link."""
    return bool(re.fullmatch(r"https?://[^\s/?#]\S*", text.strip(), re.IGNORECASE))


def fold(text: str) -> str:
    """Remove differences of case and character width."""
    if not text.isascii():
        # Most text has a wide character or two at most, and `translate` looks up every one.
        text = _WIDE.sub(_narrowed, text)
    return text.lower()


def _narrowed(wide: re.Match[str]) -> str:
    return wide[0].translate(WIDTH)


def is_chinese(text: str) -> bool:
    if text.isascii():
        return False
    return len("".join(_HAN.findall(text))) * 2 > len(_LATIN_WORD.findall(text))


def spoken_length(text: str) -> int:
    """Its length in letters. A Chinese character says about as much as three."""
    return len(text) if text.isascii() else len(text) + 2 * len("".join(_HAN.findall(text)))


def segment_chinese(chinese: str, *, guess: bool = True) -> list[str]:
    """Split it into words. With `guess`, words that are not in the dictionary are found too."""
    import rjieba

    words: list[str] = rjieba.cut(chinese, guess)
    return words


def tag_chinese(chinese: str, *, guess: bool = True) -> list[tuple[str, str]]:
    """Split it into pairs of a word and its part of speech."""
    import rjieba

    words: list[tuple[str, str]] = rjieba.tag(chinese, guess)
    return words


def strings_in(value: Any, skip_keys: Collection[str] = ()) -> Iterator[str]:
    """The texts in a JSON value, without its keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for key, each in value.items():
            if key not in skip_keys:
                yield from strings_in(each, skip_keys)
    elif isinstance(value, list):
        for each in value:
            yield from strings_in(each, skip_keys)


def map_strings(change: Callable[[str], str], value: Any, skip_keys: Collection[str] = ()) -> Any:
    """A copy of a JSON value, with each of its texts changed. Keys stay."""
    if isinstance(value, dict):
        return {
            key: each if key in skip_keys else map_strings(change, each, skip_keys)
            for key, each in value.items()
        }
    if isinstance(value, list):
        return [map_strings(change, each, skip_keys) for each in value]
    return change(value) if isinstance(value, str) else value


def canonical_json(value: object) -> str:
    return _CANONICAL.encode(value)


def digest(*parts: object) -> str:
    """A 128-bit key for JSON values, short enough to index."""
    return hashlib.sha256(canonical_json(parts).encode()).hexdigest()[:32]


def copy_key(question: str) -> int:
    """A hash that exact copies share, and few others. It is stored, so it must not change."""
    # Zeros are left out since ".5" and "0.5" are copies.
    letters = "".join(_LETTERS.findall(fold(question)))
    return int.from_bytes(hashlib.blake2s(letters.encode(), digest_size=6).digest())


def opening(text: str, length: int = 60) -> str:
    """The start of the text on one line, shortened with an ellipsis."""
    line = " ".join(text[: 10 * length].split())
    return line if len(line) <= length else f"{line[: length - 1]}…"


def excerpts(text: str, length: int, most: int) -> list[str]:
    """A long text's start and end, and stretches evenly between them. A short one is whole.

    Each is about `length` long, as `spoken_length` counts.
    """
    total = spoken_length(text)
    count = min(most, math.ceil(total / length))
    if count <= 1:
        return [text]
    size = length * len(text) // total
    starts = (index * (len(text) - size) // (count - 1) for index in range(count))
    return [text[start : start + size] for start in starts]


def money(amount: float) -> str:
    """Two decimals, or for a small amount as many as show three digits of it."""
    places = 2 if not 0 < amount < 1 else 2 - math.floor(math.log10(amount))
    whole, _point, decimals = f"{amount:,.{places}f}".partition(".")
    return f"{whole}.{decimals.rstrip('0').ljust(2, '0')}"


def split_names(text: str) -> list[str]:
    """The names in a list such as `A, B,C`."""
    return [name.strip() for name in text.split(",") if name.strip()]
