"""How likely two texts are to be one question. benchmarks/fit_dedup.py fits the weights."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchwright.embedding import Vectors
from curation.dedup.features import ceiling

WEIGHTS = Path(__file__).with_name("weights.json")


def from_words(features: Vectors) -> Vectors:
    """From word overlap alone."""
    return np.minimum(apply(_weights()["words"], features), ceiling(features))


def from_meaning(features: Vectors, cosines: Vectors) -> Vectors:
    """From word overlap and the cosine of the sentence vectors."""
    scores = apply(_weights()["meaning"], with_cosines(features, cosines))
    return np.minimum(scores, ceiling(features))


def with_cosines(features: Vectors, cosines: Vectors) -> Vectors:
    # Cosines close to 1 say the most, so the logarithm spreads them out.
    return np.column_stack([features, cosines, np.log(1.005 - cosines)])


def is_fitted_to(fingerprint: str) -> bool:
    return bool(_weights()["fingerprint"] == fingerprint)


@cache
def _weights() -> Any:
    return json.loads(WEIGHTS.read_bytes())


def apply(network: dict[str, Any], features: Vectors) -> Vectors:
    """Run a network with one hidden layer."""
    # A long prompt lies far outside what the network was fitted on.
    clipped = np.clip(features, network["lowest"], network["highest"])
    hidden = np.tanh(clipped @ np.array(network["hidden"]) + network["hidden_bias"])
    log_odds = hidden @ np.array(network["output"]) + network["output_bias"]
    return np.asarray(1 / (1 + np.exp(-log_odds)), np.float32)
