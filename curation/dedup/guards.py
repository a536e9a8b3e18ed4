"""What makes two texts the same question, and what keeps similar ones apart."""

import re
from collections import Counter
from enum import StrEnum

from benchwright.text import HAN, digest, fold, is_chinese

# Beside digits these signs carry meaning: 3.14, 1,000, 3:2, .5, 5!, and `1 2` is not `12`.
_IDLE = re.compile(
    r"(?<!\d)[\s,?!;:。、…]+(?!=)|(?<=\d)[\s,?;:。、…]++(?!\d)|\.(?!\d)|[\"'“”‘’「」\u200b\ufeff]"
)
# In a formula or in code, so do quotes, colons and the like: f'(2), "1"+"1", a[:n], !x.
_FORMAL = re.compile(r"[=+*/\\^<>{}\[\]]|[a-z']\(|(?<![\w!])![a-z(]", re.ASCII)
_IDLE_IN_FORMAL = re.compile(
    rf"(?<!\d)\s+|\s++(?!\d)|[。、…\u200b\ufeff]|(?:(?<!\d)!|[,.?;:]){1, 20}+(?=\s|$|[{HAN}])|"
    rf"(?<=[{HAN}])[,.?!;:]+"
)
_STRAIGHT = str.maketrans("“”‘’", "\"\"''")
_NUMBER = re.compile(
    r"\d+(?:[.,]\d+)*|[零〇二两三四五六七八九十百千万亿]+|(?<=[第周期])一|\b(?:two|three|four|five|six"
    r"|seven|eight|nine|ten|eleven|twelve|hundred|thousand|million|billion|first|second|third)\b"
)
_SYMBOL = re.compile(
    r"[^\w\s,.?!;:。、…\"'“”‘’「」《》【】()~—-]|[²³¹⁰-⁹½¼¾]|-(?=\s*\d)|(?<=\d)!"
    r"|(?<=[a-z])['’]+(?=\s*[(=+])|(?<![\w!])!(?=[a-z(=])|(?<=\[):|:(?=\])|\"(?=\d+\"\s*[+=*])"
)
_NEGATION = re.compile(
    r"\b(?:not|no|never|without|cannot|dont|cant|isnt)\b|n['’]t\b|[不没无非未别]"
)
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_TOKEN = re.compile(rf"[{HAN}]|[^\W{HAN}]+")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|e|s)$")
# Words that a paraphrase may add, drop or swap freely.
_LIGHT = frozenset(
    re.split(
        " ",
        "a about an any are be can could did do does for i in is it me my of on one please s "
        "should some tell that the there this to was what whats which would you your "
        "的 了 吗 呢 啊 呀 吧 是 有 我 你 请 问 一 下 个 些 这 那 什 么 怎 样 如 何 哪 啥 咋 "
        "可 以 能 要 会 才 都 和 与 跟",
    )
)


class Difference(StrEnum):
    """A reason not to merge two texts, however close their vectors are."""

    LANGUAGE = "language"
    NUMBER = "number"
    SYMBOL = "symbol"
    NEGATION = "negation"
    NAME = "name"
    ORDER = "order"
    WORDS = "words"
    LENGTH = "length"


def exact_key(text: str) -> str:
    """Equal for texts that differ only in case, width, spacing and sentence punctuation."""
    folded = fold(text).translate(_STRAIGHT)
    idle = _IDLE_IN_FORMAL if _FORMAL.search(folded) else _IDLE
    return digest(" ".join(idle.sub("", folded).split()) or folded.strip())


def difference(one: str, other: str) -> Difference | None:
    a, b = fold(one), fold(other)
    if is_chinese(a) != is_chinese(b):
        return Difference.LANGUAGE
    if _NUMBER.findall(a) != _NUMBER.findall(b):
        return Difference.NUMBER
    if _SYMBOL.findall(a) != _SYMBOL.findall(b):
        return Difference.SYMBOL
    if len(_NEGATION.findall(a)) != len(_NEGATION.findall(b)):
        return Difference.NEGATION
    if _lacks_a_name(one, b) or _lacks_a_name(other, a):
        return Difference.NAME
    if _swaps_two_parts(_TOKEN.findall(a), _TOKEN.findall(b)):
        return Difference.ORDER
    if _content_words(a) != _content_words(b):
        return Difference.WORDS
    return None


def _lacks_a_name(text: str, folded_other: str) -> bool:
    return any(fold(name) not in folded_other for name in _NAME.findall(text))


def _content_words(folded: str) -> set[str]:
    words = (word for word in _TOKEN.findall(folded) if word not in _LIGHT)
    return {_ENDING.sub("", word) for word in words}


def _swaps_two_parts(one: list[str], other: list[str]) -> bool:
    """Whether two words trade places around a third, as in "from A to B" and "from B to A"."""
    counts, other_counts = Counter(one), Counter(other)
    shared = [w for w in one if counts[w] == other_counts[w] == 1]
    # Such a swap leaves three of the shared words in reverse order. Moving a phrase does not.
    highest = highest_after_a_fall = -1
    for position in map(other.index, shared):
        if position < highest_after_a_fall:
            return True
        if position < highest:
            highest_after_a_fall = position
        else:
            highest = position
    return False
