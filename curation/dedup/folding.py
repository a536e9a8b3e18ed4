"""Normalising text, to tell which texts are exact copies."""

import re
from functools import cache

from benchwright.items.history import History
from benchwright.text import HAN, digest, fold
from curation.chatter import what_matters_in

_STRAIGHT = {"“": '"', "”": '"', "‘": "'", "’": "'", "「": '"', "」": '"', "『": '"', "』": '"'}
_CURLY = re.compile(f"[{''.join(_STRAIGHT)}]")
# Spacing and sentence punctuation. It is ignored, except where `_MEANINGFUL` matches.
_PUNCTUATION = r"\s,.?!;:。、…¿¡؟،।\"'\u200b-\u200c\u2060\ufeff"
_PUNCTUATION_RUN = re.compile(f"[{_PUNCTUATION}]+")
_NUMERAL = "[一二三四五六七八九十百]"
# Most texts have none of these, and need no closer look.
_MAY_BE_MEANINGFUL = re.compile(rf"[\d(\[{{=+*\"'`]|![a-z]|[a-z]!|::| [.?!;:]|[、,]{_NUMERAL}")
_BETWEEN_DIGITS = re.compile(rf"(?<=\d)[{_PUNCTUATION}]+(?=\d)")
_BARE_DECIMAL = re.compile(rf"\.(?<![a-z\d.){HAN}]\.)(?=\d)")
# An exclamation, and no factorial: born in 1990!, GPT-4!
_EXCLAIMED = re.compile(r"(?P<subject>\d{4}|[a-z]{2}-?\d{1,3})!+(?![\d=])")
_MEANINGFUL = [
    # 3.14, 3:2, 0.333..., 二十、三
    rf"(?<=\d)[.,:…](?=\d)|(?<=\.\d\d\d)(?:\.\.\.|…)|(?<=[十百])[、,](?={_NUMERAL})",
    # 5!, n!, (a+b)!, !=, !x
    r"(?<=\d)!|(?<=(?<![a-z])[kmnx])!|(?<=(?<![a-z])[a-z])!(?= *[的=+*/])|(?<=[-+*/]\w\))!",
    r"!(?==)|(?<![\w!)])!(?=[a-z(])",
    # ::, :=, .*?, cd ..
    r"::|:(?==)|\.[*+]\??|(?<= )\.\.(?!\.)",
    # f'(2), y''
    r"(?<=(?<![a-z'])[a-z])'+(?![a-z])",
    # "1" + "1", 1 == '1', 5' to cm
    r"[\"'](?=\s*[+=*]\s*[\"'\d])|(?:(?<=[=+*])|(?<=[=+*] ))[\"'](?=\d)|(?<=\d)[\"'](?= to\b)",
    # A sign that is itself the subject: in quotes, or as in "the ? operator".
    r"(?<=[\"'`])[.?!;:]{1,3}(?=[\"'`](?![a-z]))(?<![a-z][\"'].)",
    r"(?:(?<=\bthe )|(?<=\buse )|(?<=\bdoes ))[.?!;:]{1,3}(?= +(?:operator|sign|symbol|mean"
    r"|do|in)\b)",
    # f(a, b), a[:n]
    rf"(?<=[(\[])[^()\[\]{HAN}]{{1,40}}(?=[)\]])",
]
# Where there are braces, a semicolon is likely to be code.
_SEMICOLON = rf"(?<![{HAN}]);(?!\s*[{HAN}])"
# Brackets around words, rather than around arguments.
_ASIDE = re.compile(r"\((?=[^()]{0,36}[a-z]{4})[^()\[\]=\"]{1,40}\)")


# Where case is meaning: ls -R, \D, %M, mW and MW, CO and Co, and genotypes.
_CASED = re.compile(
    r"(?<=[a-z] )-[A-Za-z](?![\w-])|\\[dDwWsSbB](?![A-Za-z])|(?<!\d)%[A-Za-z](?![A-Za-z\d])"
    r"|(?<![A-Za-z])(?:[mM](?:W|V|J|Pa|Hz)|C[Oo](?![-.])|(?:AA|Aa|aa)(?:BB|Bb|bb))(?![A-Za-z])"
)
_MAY_BE_CASED = re.compile(r"[-\\%]|[mM][WVJPH]|C[Oo]|[Aa][Bb][Bb]")


def cased_signs(text: str) -> str:
    """The parts of the text whose letter case changes their meaning."""
    return " ".join(_CASED.findall(text)) if _MAY_BE_CASED.search(text) else ""


def tidy(text: str) -> str:
    """Without differences of case, character width, or style of quotes."""
    if text.isascii():
        return text.lower()
    return _CURLY.sub(lambda quote: _STRAIGHT[quote[0]], fold(text))


def skeleton(tidied: str) -> str:
    """The words, with a space for all spacing and for each sign that only punctuates a sentence."""
    if not _MAY_BE_MEANINGFUL.search(tidied):
        return _PUNCTUATION_RUN.sub(" ", tidied)
    text = _BETWEEN_DIGITS.sub(_separator, tidied)
    text = _BARE_DECIMAL.sub("0.", text)
    text = _ASIDE.sub(lambda aside: _PUNCTUATION_RUN.sub(_blank_unless_numeric, aside[0]), text)
    text = _EXCLAIMED.sub(r"\g<subject> ", text)
    return _signs(code="{" in text).sub(_keep_if_meaningful, text)


def exact_key(text: str) -> str:
    """Equal for texts that differ only in case, width, spacing and sentence punctuation."""
    tidied = tidy(text)
    # A text that is all punctuation keeps it.
    key = "".join(skeleton(tidied).split()) or "".join(tidied.split())
    return key + cased_signs(text)


@cache
def _signs(*, code: bool) -> re.Pattern[str]:
    meaningful = "|".join([*_MEANINGFUL, _SEMICOLON] if code else _MEANINGFUL)
    # The look ahead lets most characters be passed over at once.
    return re.compile(
        rf"(?:(?=[{_PUNCTUATION}])|(?<=[(\[]))(?:(?P<meaningful>{meaningful})|[{_PUNCTUATION}])"
    )


def _keep_if_meaningful(found: re.Match[str]) -> str:
    sign = found["meaningful"]
    return sign.replace("、", ",") if sign else " "


def _separator(found: re.Match[str]) -> str:
    """3.14, 3:2 and 5!3 are not 314, 32 and 53; `1 2` is `1, 2`, and not 12."""
    signs = found[0]
    if signs == "." or "!" in signs:
        return signs
    if "..." in signs or "…" in signs:
        return "…"
    if signs.endswith(" ."):
        return ",0."
    return ":" if signs.strip() == ":" else ","


def _blank_unless_numeric(found: re.Match[str]) -> str:
    return found[0] if found.string[found.start() - 1].isdigit() else " "


def history_key(history: History) -> str:
    """Equal for histories after which the same words are the same question. Empty for none."""
    keys = [(each["role"], _message_key(each["content"])) for each in what_matters_in(history)]
    return f"\0{digest(keys)}" if keys else ""


def _message_key(text: str) -> str:
    return "".join(fold(text).split())
