"""Rules for what is plainly no question. In doubt, the text stays."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

from benchwright.text import fold
from curation.language import UNKNOWN
from curation.privacy.redaction import PLACEHOLDER

_MAX_CHATTER_CHARACTERS = 40
_GREETING = re.compile(
    r"(?:(?:h+i+|he+l+o+|he+y+|hiya|howdy|greetings|good(?:morning|afternoon|evening|night)"
    r"|thanks|thankyou|thx|ok|okay|bye|goodbye)(?:there|all|everyone|chatgpt|gpt|bot|alot|verymuch)?"
    r"|(?:[你您]们?好|大家好|哈[喽啰囉罗]|嗨|喂|在[吗嗎么不]|早上好|[早晚午]安|[上中下]午好|晚上好"
    r"|谢谢[你您]?|謝謝[你您]?|多谢|好的|再[见見]|拜拜)[啊呀哦啦]?){1,3}"
)
_NOISE = re.compile(r"(?:test(?:ing)?|测试|測試)+(?:123|一下)?|([^\W\d])\1{3,}|(?:asdf?){2,}")
_KEY_ROWS = "qwertyuiop asdfghjkl zxcvbnm"
_SPACE_OR_STOP = re.compile(r"[\s,.!?~。、…]+")
_WORD_CHARACTER = re.compile(r"[^\W_]")


@dataclass(frozen=True)
class Filters:
    """A project's own limits. None, or no languages, means no limit."""

    min_length: int | None = None
    max_length: int | None = None
    languages: Collection[str] = ()


def screen(text: str, language: str, filters: Filters) -> str:
    """The reason to drop the text, or an empty string."""
    text = text.strip()
    if not _WORD_CHARACTER.search(text):
        categories = {unicodedata.category(character) for character in text.replace("\ufffd", "")}
        if categories <= {"Cf", "Cc", "Zs"}:
            return "empty"
        # Emoji alone can be a question, as in a guessing game.
        if "So" not in categories:
            return "noise"
    elif len(text) <= _MAX_CHATTER_CHARACTERS or text.count(text[0]) == len(text):
        bare = _SPACE_OR_STOP.sub("", fold(text))
        if _GREETING.fullmatch(bare):
            return "greeting"
        if _NOISE.fullmatch(bare) or (len(bare) > 3 and bare in _KEY_ROWS and bare != "qwerty"):
            return "noise"
        if "[" in text and not _WORD_CHARACTER.search(PLACEHOLDER.sub("", text)):
            return "noise"
    if filters.min_length and len(text) < filters.min_length:
        return "too_short"
    if filters.max_length and len(text) > filters.max_length:
        return "too_long"
    if filters.languages and language != UNKNOWN and language not in filters.languages:
        return "language"
    return ""
