"""Dedup's thresholds. They were chosen on the even rows of LCQMC and QQP."""

from dataclasses import dataclass
from typing import NamedTuple


class ByLanguage(NamedTuple):
    chinese: float
    other: float


@dataclass(frozen=True)
class Thresholds:
    # The likelihoods from which a pair is sent for review, and from which it is merged.
    review: ByLanguage
    merge: ByLanguage
    # The cosine of word vectors below which a pair is not looked at.
    floor: float
    # How many cells of the index are searched for each text.
    probes: int
    neighbours: int


DEFAULT = Thresholds(
    review=ByLanguage(0.26, 0.34), merge=ByLanguage(0.62, 0.69), floor=0.65, probes=10, neighbours=8
)
FAST = Thresholds(
    review=ByLanguage(0.36, 0.46), merge=ByLanguage(0.70, 0.77), floor=0.78, probes=3, neighbours=5
)

# The next three apply to the likelihood from words alone, and say which pairs the transformer sees.
# Below this, a pair is not worth its time.
WORTH_EMBEDDING = ByLanguage(0.45, 0.23)
# From here a pair is reviewed whatever the transformer says, so it sees only those that may merge.
SURE_TO_REVIEW = ByLanguage(0.0, 0.55)
# From here the words alone are as precise as the transformer.
SURE_TO_MERGE = ByLanguage(0.82, 1.0)

# From here the machine's guess is "same".
LIKELY = 0.5

# Cosines between a question and its translation, chosen on model-written samples.
TRANSLATION_REVIEW = 0.8
TRANSLATION_MERGE = 0.94
