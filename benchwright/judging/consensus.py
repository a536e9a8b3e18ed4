"""Whether a panel agrees on something that the reference does not say."""

import math
import re
from collections.abc import Sequence

from benchwright.judging import builtin
from benchwright.text import fold

# Of the panel, rounded up: all of three, three of four, four of five.
_MAJORITY = 0.75
# Long answers that say the same have about a third of their terms in common. The more of the
# reference they have, the more they must share, up to the second figure. Chosen on LLMEval-2.
_LEAST, _ENOUGH = 0.3, 0.6
_DECLINES = re.compile(
    r"\b(?:sorry|as an ai|i (?:do not|don.t|cannot|can.t|am (?:not|unable))"
    r"|no idea|not sure|unknown)"
    r"|抱歉|对不起|不知道|不清楚|无法(?:回答|提供|确定)|作为一?个?(?:ai|人工智能)",
    re.IGNORECASE,
)


def consensus(question: str, reference: str, answers: Sequence[str]) -> str | None:
    """The shortest of the answers that agree with each other and not with the reference."""
    # Declining in the same words says nothing about the reference.
    serious = sorted((text for text in answers if not _DECLINES.search(text[:80])), key=len)
    needed = max(2, math.ceil(_MAJORITY * len(answers)))
    for answer in serious if len(serious) >= needed else []:
        agreeing = [other for other in serious if _agree(question, reference, answer, other)]
        if len(agreeing) >= needed:
            return answer
    return None


def _agree(question: str, reference: str, one: str, other: str) -> bool:
    if letter := builtin.choice_of(reference):
        return builtin.chosen_in(one) == builtin.chosen_in(other) not in ("", letter)
    given, wanted = builtin.terms(question), builtin.terms(reference)
    if (own := wanted - given) and all(builtin.is_number(term) for term in own):
        # Worked solutions differ in every other word, and end on their result.
        ends = {builtin.last_number(text) for text in (one, other)}
        if ends != {""}:
            return len(ends) == 1 and not ends & wanted
    if _bare(reference) in _bare(one):
        return False
    overlap = max(builtin.agreement(question, reference, text) for text in (one, other))
    # What the question and the reference say is no agreement against the reference.
    agreement = builtin.agreement(f"{question}\n{reference}", one, other)
    news = builtin.content_terms(one) & builtin.content_terms(other) - given - wanted
    return bool(news) and agreement >= min(_ENOUGH, _LEAST + overlap)


def _bare(text: str) -> str:
    return "".join(fold(text).split())
