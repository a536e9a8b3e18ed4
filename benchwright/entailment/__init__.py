"""A local NLI model, which says whether a claim follows from a text or contradicts it."""

from typing import NamedTuple


class Pair(NamedTuple):
    premise: str
    claim: str


class Entailment(NamedTuple):
    """Two likelihoods. The rest is that the premise does not say."""

    follows: float
    contradicts: float
