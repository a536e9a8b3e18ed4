"""Faults of form: an ending that is missing, TeX that does not close, and the wrong language."""

import re
from typing import NamedTuple

from annotation.checks.text.terms import Span
from benchwright.text import HAN

_FENCE = re.compile(r"^ {0,3}```", re.MULTILINE)
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`", re.DOTALL)
_DANGLING_END = re.compile(
    r"(?:[，、：（《,:(]|\b(?:and|or|but|because|the|an|of|such as|which)"
    r"|因为|以及|并且|例如|包括|但是|[化称分成]为)\Z"
)
_ENDED = re.compile(r"[。！？.!?][\"'”’)）*]*$")
_SENTENCE_END = re.compile(r"[。！？]|[.!?](?=\s)")
_MARKED_CHARACTERS = 12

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


class _OpenDelimiter(NamedTuple):
    # The delimiter that would close it.
    closer: str
    span: Span


class _ProseCounts(NamedTuple):
    # Chinese characters.
    chinese: int
    # Small words, such as "the", that only English prose has.
    english: int


def cut_off(text: str) -> Span | None:
    """The span of the text's ending, if it seems to break off.

    A short answer, a list's last item and a signature need no full stop.
    """
    text = text.rstrip()
    ending = max(0, len(text) - _MARKED_CHARACTERS), len(text)
    if len(_FENCE.findall(text)) % 2:
        return ending
    if len(text) > 20 and _DANGLING_END.search(text[-12:]):
        return ending
    before, _break, line = text.rpartition("\n")
    prose = len(_SENTENCE_END.findall(text)) >= 3 and not _UNFENCED_CODE.search(text)
    punctuated = _SENTENCE_END.search(line) or _ENDED.search(before.rstrip()[-10:])
    long = len(line) + 2 * len(_HAN.findall(line)) > 70
    if prose and punctuated and long and line[-1].isalpha():
        return ending
    return None


def broken_tex(text: str) -> Span | None:
    """The first delimiter, brace or environment that has no partner."""
    text = _blank_out(_CODE, text)
    if not _TEX_COMMAND.search(text):
        return None
    opened: list[_OpenDelimiter] = []
    for found in _TEX_MARK.finditer(text):
        mark = found[0]
        in_maths = bool(opened)
        # Outside a formula, a brace is ordinary text.
        opens = mark in _CLOSERS and (in_maths or mark != "{")
        closes = mark in _CLOSERS.values() and (in_maths or mark != "}")
        if opened and mark == opened[-1].closer:
            opened.pop()
        elif mark == "$$" and any(each.closer == mark for each in opened):
            return opened[-1].span
        elif mark == "$" and not in_maths and _is_price(text, found.end()):
            continue
        elif mark.startswith("\\begin"):
            opened.append(_OpenDelimiter(mark.replace("begin", "end", 1), found.span()))
        elif opens:
            opened.append(_OpenDelimiter(_CLOSERS[mark], found.span()))
        elif closes or mark.startswith("\\end"):
            return opened[-1].span if opened else found.span()
    # An unclosed brace also keeps its formula's "$" from closing, so blame the brace.
    unclosed = [each for each in opened if each.closer != "$"] or opened
    return unclosed[0].span if unclosed else None


def in_another_language(question: str, reference: str) -> bool:
    """Whether a Chinese question is answered in English, or the reverse, for no good reason."""
    if _ABOUT_LANGUAGE.search(question) or _UNFENCED_CODE.search(_blank_out(_CODE, reference)):
        return False
    asked = _prose_counts(question)
    answered = _prose_counts(reference)
    if asked.chinese >= 3 and asked.english < 2:
        return answered.english >= 2 and not answered.chinese
    asked_in_english = not asked.chinese and asked.english > 0
    return asked_in_english and answered.chinese >= 5 and answered.chinese > 10 * answered.english


def _prose_counts(text: str) -> _ProseCounts:
    prose = _blank_out(_MATHS, _blank_out(_CODE, text))
    return _ProseCounts(chinese=len(_HAN.findall(prose)), english=len(_ENGLISH.findall(prose)))


def _is_price(text: str, start: int) -> bool:
    """Whether the dollar sign before `start` begins an amount of money, and not a formula."""
    line = text[start : start + 300].partition("\n")[0]
    inside, closer, after = line.partition("$")
    closed = closer and not inside.endswith(" ") and not after[:1].isdigit()
    first_word = inside.partition(" ")[0]
    return inside[:1].isdigit() and not closed and not _TEX_COMMAND.search(first_word)


def _blank_out(pattern: re.Pattern[str], text: str) -> str:
    """Replace each match with spaces, so that positions in the text do not shift."""
    return pattern.sub(lambda found: " " * len(found[0]), text)
