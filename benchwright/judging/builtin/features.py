"""What the builtin judge measures in an answer."""

import math
import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from benchwright.embedding import Encoder
from benchwright.items.finals.numbers import numbers_in
from benchwright.items.finals.stances import declines
from benchwright.judging.builtin import terms
from benchwright.judging.builtin.keys import Match, match_key
from benchwright.text import HAN, fold, is_chinese, segment_chinese

# The forms of a reference, each with its own weights: a choice, a yes or no or a number; a few
# words; a longer text; another model's reply; and no usable reference at all.
KEY = "key"
PHRASE = "phrase"
PASSAGE = "passage"
REPLY = "reply"
UNAIDED = "unaided"
# More of these is worse. More of any other feature is better.
FAULTS = (
    *("refusal", "repetition", "echo", "unfinished", "other_language"),
    *("numbers_missed", "contradicts"),
)

_SET_LATER = ("stance", "result", "follows", "contradicts")
_MAX_CHARACTERS = 8000
_PHRASE_WORDS = 8
# Lengths in Chinese characters. `_scaled` triples them for English.
_LEAD = 80
_EXCERPT = 90
_RUN = re.compile(rf"(?P<chinese>[{HAN}]+)|(?P<other>[^\W_{HAN}]+)")
_CLAUSE = re.compile(r"[,;。、\n!?]|\.(?!\d)")
_SENTENCE = re.compile(r"(?<=[。！？!?\n])|(?<=\.)\s")
# Exam papers put such a note where the question has no one answer.
_NO_ANSWER = re.compile(
    r"\W*(?:主观题|开放[性式]?[问试]?题|略|暂无|无(?:标准|固定|参考)答案|言之(?:有|成)理即可|答案不唯一"
    r"|n/a|subjective|open[- ]ended|answers? (?:may|will) vary|no (?:fixed|standard) answer)"
    r"(?:[,(].{0,12})?\W*|[\s/]*"
)


class JudgeInput(NamedTuple):
    question: str
    reference: str
    answer: str
    # The reference is a draft, or another member's answer.
    by_model: bool = False


@dataclass(frozen=True)
class Measures:
    form: str
    # Each from 0 to 1; `stance` and `result` from -1.
    features: dict[str, float]
    key: Match | None = None


def has_answer(reference: str) -> bool:
    return not _NO_ANSWER.fullmatch(fold(reference).strip())


def measure(inputs: Sequence[JudgeInput], encoder: Callable[[], Encoder]) -> list[Measures]:
    """The features of each answer. `encoder` is slow, and is not called for bare keys."""
    inputs = [
        case._replace(
            question=_truncated(case.question),
            reference=_truncated(case.reference),
            answer=_truncated(case.answer),
        )
        for case in inputs
    ]
    keys = [match_key(*each) if has_answer(each.reference) else None for each in inputs]
    needing_vectors = [
        case for case, key in zip(inputs, keys, strict=True) if not key or key.feature
    ]
    meanings = _Meanings(needing_vectors, encoder()) if needing_vectors else None
    measures = []
    for case, key in zip(inputs, keys, strict=True):
        features = _style_features(case.question, case.answer)
        if key and not key.feature:
            measures.append(Measures(KEY, features | {"key": key.degree}, key))
            continue
        assert meanings
        features |= _relevance_features(case, meanings)
        if not has_answer(case.reference):
            measures.append(Measures(UNAIDED, features))
            continue
        features |= _fact_features(case, meanings) | dict.fromkeys(_SET_LATER, 0)
        if key:
            features[key.feature] = 2 * key.degree - 1
        short = len(_words(case.reference)) <= _PHRASE_WORDS
        form = REPLY if case.by_model else PHRASE if short else PASSAGE
        measures.append(Measures(form, features, key))
    return measures


class _Meanings:
    """Vectors for a batch: of words by the token table, and of excerpts by the whole model."""

    def __init__(self, inputs: Sequence[JudgeInput], encoder: Encoder) -> None:
        words = _distinct(word for each in inputs for text in each[:3] for word in _words(text))
        self._rows = {word: row for row, word in enumerate(words)}
        self._words, self._rarity = encoder.table.look_up(words or ["a"])
        self._pairs = {each: _excerpts(each) for each in inputs}
        texts = _distinct(text for pair in self._pairs.values() for text in pair)
        self._texts = dict(zip(texts, encoder.encode(texts), strict=True))

    def similarity(self, case: JudgeInput) -> float:
        one, other = (self._texts[text] for text in self._pairs[case])
        return min(1.0, max(0.0, float(one @ other)))

    def found(self, wanted: str, question: str, answer: str) -> tuple[float, float]:
        """The share of `wanted`'s words that the answer has: exactly, and counting synonyms."""
        words = _distinct(_words(wanted))
        offered = set(_words(answer))
        if not words or not offered:
            return 0, 0
        rows = [self._rows[word] for word in words]
        known = set(_words(question))
        text = fold(answer)
        # A word that the question gives away counts for little.
        discounts = [0.15 if word in known else 1 for word in words]
        weights = self._rarity[rows] ** 2 * discounts + 1e-6
        exact = np.array([word in offered if word.isascii() else word in text for word in words])
        offered_rows = [self._rows[word] for word in offered]
        nearest = (self._words[rows] @ self._words[offered_rows].T).max(axis=1)
        # Unrelated words reach 0.3, and one number is no synonym of another.
        near = np.clip((nearest - 0.3) / 0.6, 0, 1) * [not word.isdigit() for word in words]
        total = weights.sum()
        return float(exact @ weights / total), float(np.maximum(exact, near) @ weights / total)


def _style_features(question: str, answer: str) -> dict[str, float]:
    size = len(_words(answer))
    text = answer.strip()
    data = text.encode(errors="replace")
    # Prose compresses to about half, and a text that repeats itself to far less.
    compressed = (len(zlib.compress(data)) + 40) / (len(data) + 40)
    answer_terms = terms.content_terms(answer)
    return {
        "refusal": declines(text) * (1 if size < 80 else 0.5),
        "repetition": min(1, max(0, (0.42 - compressed) / 0.25)),
        "echo": max(0, 2 * len(answer_terms & terms.terms(question)) / len(answer_terms) - 1),
        "unfinished": float(size > 30 and text[-1].isalnum()),
        "other_language": float(size > 10 and is_chinese(question) != is_chinese(text)),
    }


def _relevance_features(case: JudgeInput, meanings: _Meanings) -> dict[str, float]:
    similarity = meanings.similarity(case)
    length = min(1, math.log1p(len(set(_words(case.answer))) / 10) / math.log1p(15))
    # Length counts only as far as the answer is on the subject.
    return {"meaning": similarity, "substance": length * min(1, similarity / 0.5)}


def _fact_features(case: JudgeInput, meanings: _Meanings) -> dict[str, float]:
    question, reference, answer, _by_model = case
    exact, near = meanings.found(reference, question, answer)
    runs = terms.shared_runs(question, reference, answer)
    if runs == 1 and len(reference) > 3:
        # As "O(log n)" has all of "O(logn)", in words that are cut otherwise.
        exact = near = 1
    clauses = [clause for clause in _CLAUSE.split(fold(reference)) if _RUN.search(clause)]
    points = clauses[:40] or [reference]
    asked = numbers_in(question)[:50]
    values = [each for each in numbers_in(reference)[:50] if not each.is_among(asked)]
    given = numbers_in(answer)[:200] if values else []
    lead = answer[: _scaled(_LEAD, answer) + len(reference)]
    return {
        "terms": terms.recall(question, reference, answer),
        "words": exact,
        "synonyms": near,
        "any_words": math.sqrt(exact),
        "all_words": exact**3,
        "points": fmean(terms.recall(question, point, answer) >= 0.6 for point in points),
        "lead": terms.recall(question, reference, lead),
        "precision": terms.recall(question, answer, reference),
        "relevance": meanings.found(answer, question, reference)[1],
        "runs": runs,
        "conclusion": terms.recall(question, points[-1], lead + " " + answer[-len(lead) :]),
        "numbers_missed": fmean(not each.is_among(given) for each in values) if values else 0,
    }


def _excerpts(case: JudgeInput) -> tuple[str, str]:
    """The two texts whose meanings are compared. The model is slow, and reads little at once."""
    question, reference, answer, _by_model = case
    target = reference if has_answer(reference) else question
    sentences = [each for each in _SENTENCE.split(answer) if each.strip()][:60] or [answer]
    wanted = terms.content_terms(target[: _scaled(_EXCERPT, target)]) - terms.terms(question)
    best = max(range(len(sentences)), key=lambda at: len(wanted & terms.terms(sentences[at])))
    excerpt = " ".join(sentences[best:])
    return target[: _scaled(2 * _EXCERPT, target)], excerpt[: _scaled(_EXCERPT, excerpt)]


def _scaled(characters: int, text: str) -> int:
    return characters if is_chinese(text[:300]) else 3 * characters


def _truncated(text: str) -> str:
    """Of a very long text, its opening and its conclusion."""
    if len(text) <= _MAX_CHARACTERS:
        return text
    half = _MAX_CHARACTERS // 2
    return f"{text[:half]}\n{text[-half:]}"


@lru_cache(maxsize=2048)
def _words(text: str) -> tuple[str, ...]:
    words: list[str] = []
    for chinese, other in _RUN.findall(fold(text)):
        words += segment_chinese(chinese) if chinese else [other]
    return tuple(words)


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))
