"""Having the NLI model read those answers about which cheaper signs leave doubt.

It is many times slower than all the rest, and adds nothing where a key matches or a long
reference's words are counted.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from benchwright.entailment import Entailment, Pair
from benchwright.entailment.statements import is_question, statement_of
from benchwright.items.finals.prose import sentences_of
from benchwright.items.finals.stances import declines
from benchwright.judging.builtin import terms
from benchwright.judging.builtin.features import KEY, UNAIDED, JudgeInput, Measures
from benchwright.notices import Notice
from benchwright.text import spoken_length

Reader = Callable[[Sequence[Pair]], list[Entailment]]

# All in letters, as `spoken_length` counts them.
_LONGEST_CLAIM = 200
_SHORT_ANSWER = 60
_PREMISE = 350
_SURE = 0.6


def with_readings(
    inputs: Sequence[JudgeInput], measures: Sequence[Measures], read: Reader
) -> list[Measures]:
    claims = {at: _claim_in_doubt(inputs[at], measures[at]) for at in range(len(inputs))}
    pairs = {at: Pair(_bearing(inputs[at], claim), claim) for at, claim in claims.items() if claim}
    distinct = list(dict.fromkeys(pairs.values()))
    found = dict(zip(distinct, read(distinct), strict=True)) if distinct else {}
    return [
        _with_reading(own, found[pairs[at]]) if at in pairs else own
        for at, own in enumerate(measures)
    ]


def _claim_in_doubt(case: JudgeInput, measures: Measures) -> str:
    """Empty if the answer needs no reading."""
    if measures.form == UNAIDED or declines(case.answer) or not case.answer.strip():
        return ""
    if measures.key:
        is_unstated = measures.key.unstated is not None
        return statement_of(_last_part(case.question), "yes").text if is_unstated else ""
    # The words are there, but may be denied or misplaced; or the meaning is there without them.
    if measures.features["synonyms"] < 0.25 and measures.features["meaning"] < 0.5:
        return ""
    claim = " ".join(case.reference.split())
    if case.by_model:
        claim = (sentences_of(claim) or [claim])[0]
    if spoken_length(claim) > _LONGEST_CLAIM or claim.endswith((":", "：")):
        return ""
    is_fragment = spoken_length(claim) <= _SHORT_ANSWER and is_question(case.question)
    if is_fragment and terms.recall("", case.question, claim) < 0.5:
        return statement_of(_last_part(case.question), claim).text
    return claim


def _last_part(question: str) -> str:
    """A long question sets the scene, and then asks."""
    question = re.sub(r"(?i)\W*(?:true or false|yes or no|判断题?)\W*|请问", "", question).strip()
    if spoken_length(question) <= _LONGEST_CLAIM:
        return question
    return re.split(r"[。，；\n]|[.;] ", question.rstrip("。. "))[-1][-_LONGEST_CLAIM:]


def _bearing(case: JudgeInput, claim: str) -> str:
    """The answer's sentences that have most of the claim's terms."""
    sentences = sentences_of(case.answer)[:60] or [case.answer]
    shares = [terms.recall(case.question, claim, sentence) for sentence in sentences]
    chosen: list[int] = []
    room = _PREMISE
    for at in sorted(range(len(sentences)), key=lambda at: -shares[at]):
        room -= spoken_length(sentences[at])
        if chosen and room < 0:
            break
        chosen.append(at)
    return " ".join(sentences[at] for at in sorted(chosen))[:_PREMISE]


def _with_reading(measures: Measures, reading: Entailment) -> Measures:
    key = measures.key
    if key is None:
        return replace(measures, features=measures.features | reading._asdict())
    if max(reading) < _SURE:
        return measures
    agrees = (reading.follows > reading.contradicts) == key.unstated
    if agrees:
        reason = Notice("It agrees with the reference, in other words.")
    else:
        reason = Notice("It contradicts the reference.")
    key = replace(key, degree=0.9 if agrees else 0.1, reason=reason)
    feature = {"key": key.degree} if measures.form == KEY else {key.feature: 2 * key.degree - 1}
    return replace(measures, features=measures.features | feature, key=key)
