"""From what an NLI model makes of each claim, to conflicts and support.

docs/figures.md says how the thresholds were chosen.
"""

from collections.abc import Mapping, Sequence

from annotation.checks.text.meaning import Claim
from annotation.checks.text.support import EvidenceMismatch
from benchwright.entailment import Entailment, Pair
from benchwright.text import is_chinese

# The likelihood of a contradiction above which a lone claim is flagged. The model is slower
# to see one in Chinese.
_LONE = 0.8
_LONE_CHINESE = 0.5
# Each of many claims is a chance of a false alarm, the more so if the quotes prove another.
_AMONG_MANY = 0.9
_BESIDE_A_PROVEN = 0.97
# The model takes texts on different subjects to contradict each other.
_LEAST_SHARED = 0.45
_FOLLOWS = 0.5
_NO_CONTRADICTION = 0.1
_PROVEN = 0.9


class Readings:
    """Of one reference. A claim that the model has not read yet counts for nothing."""

    def __init__(
        self, claims: Sequence[Claim] = (), found: Mapping[Pair, Entailment] | None = None
    ) -> None:
        found = found or {}
        self._is_lone = len(claims) == 1
        self._read = [
            (claim, Entailment(*reversed(found[claim.pair])) if claim.denied else found[claim.pair])
            for claim in claims
            if claim.pair in found
        ]
        self._best = max((entailment.follows for _claim, entailment in self._read), default=0)

    @property
    def has_support(self) -> bool:
        """Whether the quotes say the same as at least half of its claims, in any words."""
        following = sum(entailment.follows > _FOLLOWS for _claim, entailment in self._read)
        return bool(following) and 2 * following >= len(self._read)

    @property
    def contradicted(self) -> list[Claim]:
        return [claim for claim, each in self._read if each.contradicts > self._threshold(claim)]

    @property
    def is_refuted(self) -> bool:
        """Whether its only claim is contradicted, which leaves nothing else to say of it."""
        return self._is_lone and bool(self.contradicted)

    def clears(self, mismatch: EvidenceMismatch) -> bool:
        """Whether a rule's conflict is none. The model is poor at numbers, so the rule decides
        where two sentences are alike in all else."""
        for claim, entailment in self._read:
            if claim.covers(mismatch.span):
                if mismatch.is_swap:
                    return False
                if mismatch.of_numbers:
                    return entailment.follows > _FOLLOWS and claim.shared < 0.5
                return entailment.contradicts < _NO_CONTRADICTION
        return False

    def _threshold(self, claim: Claim) -> float:
        if self._is_lone:
            return _LONE_CHINESE if is_chinese(claim.pair.claim) else _LONE
        is_translated = is_chinese(claim.pair.claim) != is_chinese(claim.pair.premise)
        if claim.shared < _LEAST_SHARED and not is_translated:
            return 1
        return _BESIDE_A_PROVEN if self._best > _PROVEN or is_translated else _AMONG_MANY
