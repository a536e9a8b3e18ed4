"""Whether a panel agrees on something that the reference does not say."""

import math
import re
from collections.abc import Sequence

from benchwright.judging import builtin

# Of the panel, rounded up: all of three, three of four, four of five.
_MAJORITY = 0.75
# Chosen on LLMEval-2 with benchmarks/difficulty_quality.py.
_AGREEMENT = 0.6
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
    for answer in serious:
        agreeing = [other for other in serious if _agree(question, reference, answer, other)]
        if len(agreeing) >= max(2, math.ceil(_MAJORITY * len(answers))):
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
    # What the question and the reference say is no agreement against the reference.
    return builtin.agreement(f"{question}\n{reference}", one, other) >= _AGREEMENT and bool(
        builtin.content_terms(one) & builtin.content_terms(other) - given - wanted
    )
