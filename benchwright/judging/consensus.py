"""Whether a panel agrees on something that the reference does not say."""

import math
from collections.abc import Sequence

from benchwright.items.finals import choices
from benchwright.items.finals.stances import declines
from benchwright.judging.builtin import terms
from benchwright.text import fold

# Of the panel, rounded up: all of three, three of four, four of five.
_MAJORITY = 0.75
# Long answers that say the same have about a third of their terms in common. The more of the
# reference they have, the more they must share, up to the second figure. Chosen on LLMEval-2.
_LEAST = 0.3
_ENOUGH = 0.6


def consensus(question: str, reference: str, answers: Sequence[str]) -> str | None:
    """The shortest of the answers that agree with each other and not with the reference."""
    # Declining in the same words says nothing about the reference.
    serious = sorted((text for text in answers if not declines(text)), key=len)
    needed = max(2, math.ceil(_MAJORITY * len(answers)))
    if len(serious) < needed:
        return None
    for answer in serious:
        agreeing = [other for other in serious if agree_against(question, reference, answer, other)]
        if len(agreeing) >= needed:
            return answer
    return None


def agree_against(question: str, reference: str, one: str, other: str) -> bool:
    """Whether the two answers say the same thing, and that is not what the reference says."""
    options = choices.options_in(question)
    if key := choices.key_in(reference, options):
        chosen = {choices.chosen_in(text, options) for text in (one, other)}
        return len(chosen) == 1 and not chosen & {"", key}
    given = terms.terms(question)
    wanted = terms.terms(reference)
    own = wanted - given
    if own and all(terms.is_number(term) for term in own):
        # Worked solutions differ in every other word, and end on their result.
        ends = {terms.last_number(text) for text in (one, other)}
        if ends != {""}:
            return len(ends) == 1 and not ends & wanted
    if _without_spaces(reference) in _without_spaces(one):
        return False
    overlap = max(terms.agreement(question, reference, text) for text in (one, other))
    # What the question and the reference say is no agreement against the reference.
    agreement = terms.agreement(f"{question}\n{reference}", one, other)
    new_terms = terms.content_terms(one) & terms.content_terms(other) - given - wanted
    return bool(new_terms) and agreement >= min(_ENOUGH, _LEAST + overlap)


def _without_spaces(text: str) -> str:
    return "".join(fold(text).split())
