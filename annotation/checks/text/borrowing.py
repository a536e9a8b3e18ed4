"""Signs that a text was taken over: from a chat model, or from the reference into its quote."""

import re

from annotation.checks.text.terms import Span
from benchwright.text import fold

_BOILERPLATE = re.compile(
    r"(?im)\bas an AI(?: language)?(?: model| assistant)?(?=,| I\b)"
    r"|\bI(?:'m|’m| am) (?:just |only )?an? (?:AI|(?:large )?language model)\b"
    r"|\bmy (?:last )?(?:knowledge|training) (?:cut-?off|update|data)"
    r"|\A(?:certainly|sure|of course|absolutely|great question)[!,.] +(?:here|I(?:'d|’d| can)|let)"
    r"|\A(?:certainly|great question)!"
    r"|\bI hope (?:this|that) helps\b"
    r"|\b(?:let me know|feel free to ask) if you (?:have|need|would|want)\b"
    r"|作为一?[个名款]? ?(?:AI|人工智能|大?语言模型)(?:语言模型|助手|模型)?[，,]"
    r"|我(?:只)?是一[个款] ?(?:AI|人工智能|大?语言模型)"
    r"|我的(?:知识|训练数据)(?:截[止至]|更新)"
    r"|\A(?:当然可以|当然|好的)[！!，,](?:以下是|下面是|我来|我可以)"
    r"|希望(?:这些?|以上|上述|我的).{0,8}(?:对|能帮到?)[你您]"
    r"|如果?[你您]?还?有(?:其他|任何|更多).{0,8}(?:随时|欢迎)"
)
_NOT_A_LETTER = re.compile(r"[\W_]+")
# A quote with less than this share of words of its own is the reference again.
_OWN_SHARE = 0.1


def boilerplate_in(question: str, reference: str) -> list[Span]:
    """A phrase that the question has too is what it asks about."""
    found = _BOILERPLATE.finditer(reference)
    return [match.span() for match in found if fold(match[0]) not in fold(question)]


def repeats(quote: str, reference: str) -> bool:
    shorter, longer = sorted((_NOT_A_LETTER.sub("", fold(t)) for t in (quote, reference)), key=len)
    return bool(shorter) and len(shorter) >= (1 - _OWN_SHARE) * len(longer) and shorter in longer
