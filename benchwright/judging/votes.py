"""How a panel's answers bear on a reference: for it, or for something else."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from benchwright.items.content import ItemContent
from benchwright.items.finals.stances import declines
from benchwright.items.kinds import ITEM_KINDS
from benchwright.items.kinds.base import Attempt, Outcome
from benchwright.judging.builtin import terms
from benchwright.judging.consensus import agree_against

# For a model whose mean score is not known.
USUAL_STRENGTH = 0.7

_ENOUGH_OVERLAP = 0.5
# In a usual category, the panel is united against this share of the keys, and split on this.
_USUALLY_AGAINST = 0.04
_USUALLY_SPLIT = 0.3
# A small category is taken to be a usual one, with the weight of this many items.
_PRIOR_ITEMS = 20
UNITED = 0.5


class Votes(NamedTuple):
    supporting: list[str]
    # The heaviest group that agrees on something else, its strongest member first.
    opposing: list[str]
    # From -1, all for the reference, to 1. A small or weak panel stays nearer to 0.
    margin: float


def votes_on(
    content: ItemContent,
    answers: Mapping[str, str],
    strengths: Mapping[str, float],
    judged: Mapping[str, bool],
) -> Votes:
    """All by model. `judged` says whether a judge passed the answer against this reference."""
    weights = {name: _weight(strengths.get(name, USUAL_STRENGTH)) for name in answers}
    names = sorted(answers, key=lambda name: (-weights[name], name))
    supporting = [
        name
        for name in names
        if (judged[name] if name in judged else _says_the_same(content, answers[name]))
    ]
    others = {name: answers[name] for name in names if name not in supporting}
    groups = _groups_against(content, others)
    opposing = max(groups, key=lambda group: sum(map(weights.__getitem__, group)), default=[])
    lead = sum(weights[name] for name in opposing) - sum(weights[name] for name in supporting)
    return Votes(supporting, opposing, lead / (sum(weights.values()) + 1))


def suspicion_of_category(items: int, against: int, split: int) -> float:
    """What to add to its margins.

    Hard questions split a panel, and wrong keys unite it. So where it is often united against the
    key and seldom split, the keys are more likely at fault.
    """
    united_share = (against + _PRIOR_ITEMS * _USUALLY_AGAINST) / (items + _PRIOR_ITEMS)
    split_share = (split + _PRIOR_ITEMS * _USUALLY_SPLIT) / (items + _PRIOR_ITEMS)
    ratio = (united_share + 0.02) / (split_share + 0.05)
    usual = (_USUALLY_AGAINST + 0.02) / (_USUALLY_SPLIT + 0.05)
    return max(-0.6, min(0.6, 0.6 * math.log(ratio / usual)))


def doubt_from(margin: float, suspicion: float) -> float:
    """From 0 to 1. It ranks references, and is no probability."""
    return 1 / (1 + math.exp(2.5 - 3.5 * (margin + suspicion)))


def _weight(strength: float) -> float:
    """The log odds of being right, over those of a guess among four."""
    strength = min(0.98, max(0.3, strength))
    return math.log(3 * strength / (1 - strength))


def _says_the_same(content: ItemContent, answer: str) -> bool:
    if content.needs_judge:
        return terms.agreement(content.posed, content.reference, answer) >= _ENOUGH_OVERLAP
    (checked,) = ITEM_KINDS[content.kind].check([Attempt(content, answer)])
    return checked.outcome == Outcome.RIGHT


def _groups_against(content: ItemContent, answers: Mapping[str, str]) -> list[list[str]]:
    if not content.needs_judge:
        kind = ITEM_KINDS[content.kind]
        finals = {name: kind.final(content, text) for name, text in answers.items()}
        said = dict.fromkeys(filter(None, finals.values()))
        return [[name for name in finals if finals[name] == final] for final in said]
    if len(answers) < 2:
        return []
    serious = {name: text for name, text in answers.items() if not declines(text)}
    groups = []
    for text in serious.values():
        agreeing = [
            name
            for name, other in serious.items()
            if agree_against(content.posed, content.reference, text, other)
        ]
        # Any one long answer says something that the reference does not.
        if len(agreeing) > 1:
            groups.append(agreeing)
        if 2 * len(agreeing) > len(serious):
            break
    return groups
