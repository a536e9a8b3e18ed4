"""The builtin judge's weights: how they give a score, and how they are fitted."""

import json
import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchwright.judging.builtin.features import Measures

# By the reference's form, then by feature. They add up to a logit.
Weights = dict[str, dict[str, float]]

SHIPPED = Path(__file__).with_name("weights.json")
BASE = "base"

# The logits -3 and 3 are the ends of the scale.
_MARGIN = 1 / (1 + math.exp(3))
# How much of a question's mean is taken out. A judge must above all order one question's answers,
# and on LLMEval-2 a fit that also explains why some questions are harder does that worse.
_WITHIN = 0.8
_SHRINKAGE = 3


@dataclass(frozen=True)
class Example:
    measures: Measures
    # From 0 to 1.
    share: float
    question: Hashable
    weight: float = 1


@cache
def shipped() -> Weights:
    return dict(json.loads(SHIPPED.read_bytes()))


def share_of(measures: Measures, weights: Weights) -> float:
    """The score as a share of the scale, from 0 to 1."""
    chance = 1 / (1 + math.exp(-max(-30, min(30, _logit(measures, weights)))))
    return min(1, max(0, stretched(chance)))


def stretched(chance: float) -> float:
    return (chance - _MARGIN) / (1 - 2 * _MARGIN)


def fit(examples: Sequence[Example], prior: Weights) -> Weights:
    """For each form of reference, fit a correction to the `prior` by ridge regression."""
    from sklearn.linear_model import Ridge

    fitted = dict(prior)
    for form in Counter(example.measures.form for example in examples):
        own = [example for example in examples if example.measures.form == form]
        names = list(own[0].measures.features)
        start = prior[form]
        features = np.array([[each.measures.features[name] for name in names] for each in own])
        chances = _MARGIN + (1 - 2 * _MARGIN) * np.array([each.share for each in own])
        predicted = [_logit(each.measures, {form: start}) for each in own]
        residuals = np.log(chances / (1 - chances)) - predicted
        table = np.column_stack([features, residuals])
        counts = [each.weight for each in own]
        centred = table - _WITHIN * _question_means(table, [each.question for each in own])
        centred_features = centred[:, :-1]
        centred_residuals = centred[:, -1]
        slopes = Ridge(_SHRINKAGE).fit(centred_features, centred_residuals, counts).coef_
        base = np.dot(residuals - features @ slopes, counts) / (sum(counts) + _SHRINKAGE)
        moves = {BASE: base, **dict(zip(names, slopes, strict=True))}
        # Adding 0.0 turns -0.0 into 0.0.
        fitted[form] = {
            name: round(start.get(name, 0) + float(move), 3) + 0.0 for name, move in moves.items()
        }
    return fitted


def _logit(measures: Measures, weights: Weights) -> float:
    own = weights[measures.form]
    terms = (own.get(name, 0) * value for name, value in measures.features.items())
    return own.get(BASE, 0) + sum(terms)


def _question_means(table: NDArray[np.float64], questions: list[Hashable]) -> NDArray[np.float64]:
    numbers: dict[Hashable, int] = {}
    groups = np.array([numbers.setdefault(question, len(numbers)) for question in questions])
    sums = np.zeros((len(numbers), table.shape[1]))
    np.add.at(sums, groups, table)
    return np.asarray((sums / np.bincount(groups)[:, None])[groups])
