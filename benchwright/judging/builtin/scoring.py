"""From what was measured in an answer to its score, and the reasons for it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from benchwright.embedding import Encoder
from benchwright.items.finals.stances import declines
from benchwright.judging.builtin import MAX_SCORE, terms
from benchwright.judging.builtin.features import KEY, UNAIDED, JudgeInput, Measures, measure
from benchwright.judging.builtin.reading import Reader, with_readings
from benchwright.judging.builtin.weights import Weights, share_of, shipped
from benchwright.notices import Notice, sentences
from benchwright.text import fold, spoken_length

# Of the score, where the reference has a yes, a no or a result, and more besides.
_BESIDE_THE_KEY = 0.35
# In letters. The NLI model is seldom wrong about an answer that it has read from end to end.
_READ_WHOLE = 160
_SURE = 0.9
_FAULT_REASONS = {
    "refusal": Notice("It declines to answer."),
    "repetition": Notice("It repeats itself."),
    "echo": Notice("Most of its words are the question's."),
    "unfinished": Notice("It breaks off."),
    "other_language": Notice("It is in another language."),
    "numbers_missed": Notice("It lacks figures of the reference."),
    "contradicts": Notice("It contradicts the reference."),
}


@dataclass(frozen=True)
class Verdict:
    score: float
    reasons: str


class PanelInput(NamedTuple):
    question: str
    answer: str
    # The other members' answers.
    others: Sequence[str]


def measure_all(
    inputs: Sequence[JudgeInput], encoder: Callable[[], Encoder], read: Reader | None
) -> list[Measures]:
    """With no NLI model to `read`, the cheaper signs decide alone."""
    measures = measure(inputs, encoder)
    return with_readings(inputs, measures, read) if read else measures


def score(
    inputs: Sequence[JudgeInput],
    encoder: Callable[[], Encoder],
    read: Reader | None = None,
    weights: Weights | None = None,
) -> list[Verdict]:
    """An answer's score depends on its question and reference, and on no other answer."""
    measures = measure_all(inputs, encoder, read)
    return [verdict_on(case, own, weights) for case, own in zip(inputs, measures, strict=True)]


def verdict_on(case: JudgeInput, measures: Measures, weights: Weights | None = None) -> Verdict:
    question, reference, answer, _by_model = case
    features = measures.features
    # A judge that an earlier version fitted lacks the newer forms.
    weights = shipped() | (weights or {})
    if measures.form != UNAIDED and _normalised(answer) == _normalised(reference):
        return _verdict(1, Notice("It is the reference, word for word."))
    if terms.terms(answer) == terms.terms(question) != terms.terms(reference):
        return _verdict(0, Notice("Only repeats the question."))
    if not measures.key and terms.negates(reference, answer):
        return _verdict(0, Notice("Negates the reference."))
    reasons = [measures.key.reason] if measures.key else []
    if measures.form == UNAIDED:
        reasons += [Notice("With no reference, only relevance and form are judged, not truth.")]
    elif "words" in features:
        reasons += [
            Notice(
                "It has %(words)s of the reference's key words, or %(synonyms)s with synonyms. "
                "Their meanings are %(meaning)s alike.",
                words=f"{features['words']:.0%}",
                synonyms=f"{features['synonyms']:.0%}",
                meaning=f"{features['meaning']:.0%}",
            )
        ]
    reasons += [reason for name, reason in _FAULT_REASONS.items() if features.get(name, 0) >= 0.5]
    share = share_of(measures, weights)
    if measures.key and measures.key.feature:
        # The working around a wrong result has most of the reference's words, and a right result
        # needs none of them. So the key sets the range, and the words only the place within it.
        share = (1 - _BESIDE_THE_KEY) * measures.key.degree + _BESIDE_THE_KEY * share
    elif spoken_length(answer) <= _READ_WHOLE:
        if features.get("contradicts", 0) > _SURE:
            share *= _BESIDE_THE_KEY
        elif features.get("follows", 0) > _SURE:
            share = max(share, 1 - _BESIDE_THE_KEY)
    if measures.form != KEY:
        # A loop has the right words as surely as one sentence has.
        share *= 1 - (1 - _BESIDE_THE_KEY) * features["repetition"] ** 2
    return _verdict(share, sentences(*reasons))


def against_panel(
    inputs: Sequence[PanelInput],
    encoder: Callable[[], Encoder],
    read: Reader | None = None,
    weights: Weights | None = None,
) -> list[Verdict]:
    """Score each answer with the others as its references. A hard question divides them."""
    comparisons = [_comparisons(case) for case in inputs]
    flat = [each for own in comparisons for each in own]
    measured = iter(measure_all(flat, encoder, read))
    verdicts = []
    for case, own in zip(inputs, comparisons, strict=True):
        shares = [_agreement(each, next(measured), weights) for each in own]
        if declines(case.answer):
            verdicts.append(_verdict(0, _FAULT_REASONS["refusal"]))
        elif not shares:
            verdicts.append(_verdict(0.5, Notice("The others decline, so nothing bears it out.")))
        else:
            reason = Notice(
                "Its final answer and its facts agree %(share)s with the other models'.",
                share=f"{fmean(shares):.0%}",
            )
            verdicts.append(_verdict(fmean(shares), reason))
    return verdicts


def _comparisons(case: PanelInput) -> list[JudgeInput]:
    others = [] if declines(case.answer) else [each for each in case.others if not declines(each)]
    return [JudgeInput(case.question, other, case.answer, by_model=True) for other in others]


def _agreement(case: JudgeInput, measures: Measures, weights: Weights | None) -> float:
    share = verdict_on(case, measures, weights).score / MAX_SCORE
    # The weights expect a reference that is right, and another member's answer often is not.
    return share if measures.key else math.pow(share, 0.7)


def _normalised(text: str) -> str:
    return " ".join(fold(text).split()).rstrip(".。")


def _verdict(share: float, reasons: str) -> Verdict:
    return Verdict(round(MAX_SCORE * share, 3), reasons)
