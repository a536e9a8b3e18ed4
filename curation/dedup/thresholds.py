"""Where dedup draws its lines. A pair of numbers is for Chinese, and for other text.

They were chosen on the even rows of LCQMC and QQP.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    # Likelihoods.
    ask: tuple[float, float]
    merge: tuple[float, float]
    # The cosine of word vectors below which a pair is not looked at.
    floor: float
    # How many cells of the index a text visits.
    probes: int
    neighbours: int


DEFAULT = Thresholds(ask=(0.26, 0.34), merge=(0.62, 0.69), floor=0.65, probes=10, neighbours=8)
FAST = Thresholds(ask=(0.36, 0.46), merge=(0.70, 0.77), floor=0.78, probes=3, neighbours=5)

# The transformer's time is spent on pairs that their words make at least this likely,
WORTH_READING = (0.45, 0.23)
# but from here on only if they may be merged: the others are asked whatever it says.
SURE_TO_ASK = (0.0, 0.55)
# From here the words alone are as precise as it is.
SURE_TO_MERGE = (0.82, 1.0)

# From here the machine's guess is "same".
LIKELY = 0.5

# Cosines between a question and its translation, chosen on model-written samples.
TRANSLATION_ASK = 0.8
TRANSLATION_MERGE = 0.94
