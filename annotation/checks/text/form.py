"""Faults of form: an ending that is missing, TeX that does not close, and the wrong language."""

import re

from annotation.checks.text.passage import Span
from benchwright.text import HAN

_FENCE = re.compile(r"^ {0,3}```", re.MULTILINE)
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`", re.DOTALL)
_DANGLING = re.compile(
    r"(?:[，、：（《,:(]|\b(?:and|or|but|because|the|an|of|such as|which)"
    r"|因为|以及|并且|例如|包括|但是|[化称分成]为)\Z"
)
_ENDED = re.compile(r"[。！？.!?][\"'”’)）*]*$")
_SENTENCE_END = re.compile(r"[。！？]|[.!?](?=\s)")
_LAST_WORDS = 12

_TEX_MARK = re.compile(
    r"\\\\|\\[$%{}]|\$\$?|\\[()\[\]]|\\(?:begin|end)\{[\w*]+\}|\\(?:left|right)\b|[{}]"
)
_TEX_COMMAND = re.compile(r"\\[A-Za-z]{2}|[\^_]\{")
_CLOSERS = {"\\(": "\\)", "\\[": "\\]", "{": "}", "\\left": "\\right", "$$": "$$", "$": "$"}

_HAN = re.compile(f"[{HAN}]")
_MATHS = re.compile(r"\$\$.*?\$\$|\$[^$\n]*\$|https?://\S+", re.DOTALL)
_ENGLISH = re.compile(r"\b(?:the|is|are|was|were|of|and|to|that|it|with|you)\b", re.IGNORECASE)
_ABOUT_LANGUAGE = re.compile(
    "翻译|译成|译为|英[文语]|中文|汉语|[日法德俄韩]语|translat|english|chinese|mandarin|japanese",
    re.IGNORECASE,
)
_UNFENCED_CODE = re.compile(r"[;{}][ \t\r]*$|^[ \t]*(?:def|import|class|#include) ", re.MULTILINE)


def cut_off(text: str) -> Span | None:
    """Where it breaks off. A short answer, a list's last item and a signature need no full stop."""
    text = text.rstrip()
    ending = max(0, len(text) - _LAST_WORDS), len(text)
    if len(_FENCE.findall(text)) % 2 or (len(text) > 20 and _DANGLING.search(text[-12:])):
        return ending
    before, _break, line = text.rpartition("\n")
    prose = len(_SENTENCE_END.findall(text)) >= 3 and not _UNFENCED_CODE.search(text)
    punctuated = _SENTENCE_END.search(line) or _ENDED.search(before.rstrip()[-10:])
    long = len(line) + 2 * len(_HAN.findall(line)) > 70
    return ending if prose and punctuated and long and line[-1].isalpha() else None


def broken_tex(text: str) -> Span | None:
    """The first delimiter, brace or environment that has no partner."""
    text = _without(_CODE, text)
    if not _TEX_COMMAND.search(text):
        return None
    opened: list[tuple[str, Span]] = []
    for found in _TEX_MARK.finditer(text):
        mark = found[0]
        in_maths = bool(opened)
        if opened and mark == opened[-1][0]:
            opened.pop()
        elif mark == "$$" and any(closer == mark for closer, _span in opened):
            return opened[-1][1]
        elif mark == "$" and not in_maths and _is_price(text, found.end()):
            continue
        elif mark.startswith("\\begin"):
            opened.append((mark.replace("begin", "end", 1), found.span()))
        elif mark in _CLOSERS and (in_maths or mark != "{"):
            opened.append((_CLOSERS[mark], found.span()))
        elif mark.startswith("\\end") or (mark in _CLOSERS.values() and (in_maths or mark != "}")):
            return opened[-1][1] if opened else found.span()
    # A brace that is open keeps its formula's own sign from closing.
    inner = [span for closer, span in opened if closer != "$"]
    return next(iter(inner or [span for _closer, span in opened]), None)


def in_another_language(question: str, reference: str) -> bool:
    """Chinese for English or the reverse, where the question gives no cause for it."""
    if _ABOUT_LANGUAGE.search(question) or _UNFENCED_CODE.search(_without(_CODE, reference)):
        return False
    asked, answered = (_prose_counts(text) for text in (question, reference))
    if asked[0] >= 3 and asked[1] < 2:
        return answered[1] >= 2 and not answered[0]
    return not asked[0] and asked[1] > 0 and answered[0] >= 5 and answered[0] > 10 * answered[1]


def _prose_counts(text: str) -> tuple[int, int]:
    """Chinese characters, and the small words that only English prose has."""
    prose = _without(_MATHS, _without(_CODE, text))
    return len(_HAN.findall(prose)), len(_ENGLISH.findall(prose))


def _is_price(text: str, at: int) -> bool:
    rest, closer, after = text[at : at + 300].partition("\n")[0].partition("$")
    closed = closer and not rest.endswith(" ") and not after[:1].isdigit()
    return rest[:1].isdigit() and not closed and not _TEX_COMMAND.search(rest.partition(" ")[0])


def _without(pattern: re.Pattern[str], text: str) -> str:
    """Blanked, so that places in it stay what they were."""
    return pattern.sub(lambda found: " " * len(found[0]), text)
