"""From what was measured in an answer to its score, and the reasons for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from benchwright.embedding import Encoder
from benchwright.judging.builtin import MAX_SCORE, terms
from benchwright.judging.builtin.features import UNAIDED, JudgeInput, Measures, measure
from benchwright.judging.builtin.weights import Weights, share_of, shipped
from benchwright.notices import Notice, sentences
from benchwright.text import fold

# What is left of the score if the answer says yes where the reference says no, or the reverse.
_OPPOSED = 0.3
_FAULT_REASONS = {
    "refusal": Notice("It declines to answer."),
    "repetition": Notice("It repeats itself."),
    "echo": Notice("Most of its words are the question's."),
    "unfinished": Notice("It breaks off."),
    "other_language": Notice("It is in another language."),
    "numbers_missed": Notice("It lacks figures of the reference."),
}


@dataclass(frozen=True)
class Verdict:
    score: float
    reasons: str


def score(
    inputs: Sequence[JudgeInput], encoder: Callable[[], Encoder], weights: Weights | None = None
) -> list[Verdict]:
    """An answer's score depends on its question and reference, and on no other answer."""
    measures = measure(inputs, encoder)
    return [verdict_on(case, own, weights) for case, own in zip(inputs, measures, strict=True)]


def verdict_on(case: JudgeInput, measures: Measures, weights: Weights | None = None) -> Verdict:
    question, reference, answer = case
    features = measures.features
    weights = weights or shipped()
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
    # An answer that says the opposite shares most of the reference's words.
    opposed = measures.key and measures.key.feature == "stance" and not measures.key.degree
    return _verdict(share_of(measures, weights) * (_OPPOSED if opposed else 1), sentences(*reasons))


def against_panel(question: str, answer: str, others: Sequence[str]) -> Verdict:
    """Score by agreement with the other answers. Disagreement suggests a hard question."""
    if terms.terms(answer) == terms.terms(question):
        return _verdict(0, Notice("Only repeats the question."))
    share = fmean(terms.agreement(question, answer, other) for other in others)
    return _verdict(
        share, Notice("Shares %(share)s of its terms with the other answers.", share=f"{share:.0%}")
    )


def _normalised(text: str) -> str:
    return " ".join(fold(text).split()).rstrip(".。")


def _verdict(share: float, reasons: str) -> Verdict:
    return Verdict(round(MAX_SCORE * share, 3), reasons)
