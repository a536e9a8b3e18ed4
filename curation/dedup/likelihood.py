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
    return np.minimum(apply(_weights()["words"], features), ceiling(features))


def from_meaning(features: Vectors, cosines: Vectors) -> Vectors:
    scores = apply(_weights()["meaning"], with_cosines(features, cosines))
    return np.minimum(scores, ceiling(features))


def with_cosines(features: Vectors, cosines: Vectors) -> Vectors:
    # The last hundredths say most, so they are spread out.
    return np.column_stack([features, cosines, np.log(1.005 - cosines)])


def is_fitted_to(fingerprint: str) -> bool:
    return bool(_weights()["fingerprint"] == fingerprint)


@cache
def _weights() -> Any:
    return json.loads(WEIGHTS.read_bytes())


def apply(network: dict[str, Any], features: Vectors) -> Vectors:
    # A long prompt lies far outside what the network was fitted on.
    known = np.clip(features, network["lowest"], network["highest"])
    hidden = np.tanh(known @ np.array(network["hidden"]) + network["hidden_bias"])
    odds = hidden @ np.array(network["output"]) + network["output_bias"]
    return np.asarray(1 / (1 + np.exp(-odds)), np.float32)
