"""A query's language, from its script and its function words.

Queries are short and full of code and names, on which statistical detectors are slow and erratic.
"""

import re

from benchwright.text import HAN

# For text with no letters, or in a script that is not listed here.
UNKNOWN = "und"

_SCRIPTS = {
    "zh": HAN,
    "ja": "\u3041-\u30fa",
    "ko": "\uac00-\ud7a3",
    "ru": "\u0400-\u04ff",
    "ar": "\u0620-\u064a",
    "he": "\u05d0-\u05ea",
    "hi": "\u0904-\u0939",
    "th": "\u0e01-\u0e2e",
}
_SCRIPT = {language: re.compile(f"[{letters}]") for language, letters in _SCRIPTS.items()}
_ANY_SCRIPT = re.compile(f"[{''.join(_SCRIPTS.values())}]")
_OTHER_LETTERS = "".join(letters for language, letters in _SCRIPTS.items() if language != "zh")
_RARER_SCRIPT = re.compile(f"[{_OTHER_LETTERS}]")
# A request in Chinese, whatever is pasted after it.
_CHINESE_OPENING = re.compile(rf"\s*(?:[{HAN}]{{5}}|[请請帮幫把将將翻][{HAN}])")
_NOT_CHINESE = re.compile(f"[A-Za-z{_OTHER_LETTERS}]")
_WORD = re.compile("[a-zà-öø-ÿơưăđạ-ỹ]+")
# Words that are common in one language only, and are not keywords of programming languages.
_FUNCTION_WORD_LISTS = {
    "en": "the what how why who which does you your my me please of to are can would should about "
    "write mean means say explain translate tell give there it have was be an is",
    "es": "el los las qué cómo cuál por una del es para con puedo dónde escribe hola está",
    "fr": "le les des est une quelle quel comment pourquoi je vous pour dans avec du qui sont",
    "de": "der das ist wie ich und ein eine nicht warum mit für kann sind welche bitte",
    "pt": "uma não qual você são como é os em fazer escreva olá",
    "it": "il che è di della perché sono cosa gli qual scrivi puoi",
    "id": "yang apa dan untuk bagaimana saya dengan adalah tidak cara",
    "vi": "của là và không có tôi cho những được gì",
}
_FUNCTION_WORDS = {
    language: frozenset(words.split()) for language, words in _FUNCTION_WORD_LISTS.items()
}
_NOT_ENGLISH_WORDS = frozenset().union(
    *(words for language, words in _FUNCTION_WORDS.items() if language != "en")
)
_MAX_CHARACTERS = 2000

LANGUAGES = sorted([*_SCRIPTS, *_FUNCTION_WORDS])


def detect_language(text: str) -> str:
    if len(text) > _MAX_CHARACTERS:
        # The request stands before or after what was pasted.
        text = f"{text[: _MAX_CHARACTERS // 2]} {text[-_MAX_CHARACTERS // 2 :]}"
    if not text.isascii() and not _NOT_CHINESE.search(text):
        return "zh" if _SCRIPT["zh"].search(text) else UNKNOWN
    words = _WORD.findall(text.lower())
    letters = 0 if text.isascii() else len(_ANY_SCRIPT.findall(text))
    if letters:
        english = sum(word in _FUNCTION_WORDS["en"] for word in words)
        # "What does 画蛇添足 mean?" is English, and "帮我改这段 code" is Chinese.
        if (letters > 4 * english and letters * 20 > len(words)) or _CHINESE_OPENING.match(text):
            return _by_script(text) if _RARER_SCRIPT.search(text) else "zh"
    if not words:
        return UNKNOWN
    if _NOT_ENGLISH_WORDS.isdisjoint(words):
        return "en"
    counts = {
        language: len(known.intersection(words)) for language, known in _FUNCTION_WORDS.items()
    }
    best = max(counts, key=lambda language: counts[language])
    return best if counts[best] > 1 else "en"


def _by_script(text: str) -> str:
    counts = {language: len(script.findall(text)) for language, script in _SCRIPT.items()}
    # Japanese is written with Chinese characters too.
    counts["ja"] *= 3
    return max(counts, key=lambda language: counts[language])
