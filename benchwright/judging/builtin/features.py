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

# The forms of a reference. Each has weights of its own.
KEY = "key"
PHRASE = "phrase"
PASSAGE = "passage"
UNAIDED = "unaided"
# More of these is worse. More of any other feature is better.
FAULTS = ("refusal", "repetition", "echo", "unfinished", "other_language", "numbers_missed")

_READ = 8000
_PHRASE_WORDS = 8
# In characters of Chinese, of which one says as much as three of English.
_LEAD = 80
_EXCERPT = 90
_RUN = re.compile(rf"([{HAN}]+)|([^\W_{HAN}]+)")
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


@dataclass(frozen=True)
class Measures:
    form: str
    # Each from 0 to 1; `stance` and `result` from -1.
    features: dict[str, float]
    key: Match | None = None


def has_answer(reference: str) -> bool:
    return not _NO_ANSWER.fullmatch(fold(reference).strip())


def measure(exhibits: Sequence[JudgeInput], encoder: Callable[[], Encoder]) -> list[Measures]:
    """The encoder is slow to load, and a reference that is only a key does without it."""
    exhibits = [JudgeInput(*map(_readable, exhibit)) for exhibit in exhibits]
    keys = [match_key(*each) if has_answer(each.reference) else None for each in exhibits]
    wordy = [e for e, key in zip(exhibits, keys, strict=True) if not key or key.feature]
    meanings = _Meanings(wordy, encoder()) if wordy else None
    measures = []
    for exhibit, key in zip(exhibits, keys, strict=True):
        features = _manner(exhibit.question, exhibit.answer)
        if key and not key.feature:
            measures.append(Measures(KEY, features | {"key": key.degree}, key))
            continue
        assert meanings
        features |= _relevance(exhibit, meanings)
        if not has_answer(exhibit.reference):
            measures.append(Measures(UNAIDED, features))
            continue
        features |= _facts(exhibit, meanings) | {"stance": 0, "result": 0}
        features |= {key.feature: 2 * key.degree - 1} if key else {}
        short = len(_words(exhibit.reference)) <= _PHRASE_WORDS
        measures.append(Measures(PHRASE if short else PASSAGE, features, key))
    return measures


class _Meanings:
    """Vectors for a batch: of words by the token table, and of excerpts by the whole model."""

    def __init__(self, exhibits: Sequence[JudgeInput], encoder: Encoder) -> None:
        words = _distinct(word for each in exhibits for text in each for word in _words(text))
        self._rows = {word: row for row, word in enumerate(words)}
        self._words, self._rarity = encoder.table.look_up(words or ["a"])
        self._pairs = {each: _excerpts(each) for each in exhibits}
        texts = _distinct(text for pair in self._pairs.values() for text in pair)
        self._texts = dict(zip(texts, encoder.encode(texts), strict=True))

    def likeness(self, exhibit: JudgeInput) -> float:
        one, other = (self._texts[text] for text in self._pairs[exhibit])
        return min(1.0, max(0.0, float(one @ other)))

    def found(self, wanted: str, given: str, answer: str) -> tuple[float, float]:
        """The share of its words, by rarity, that the answer has: as they are, and by meaning."""
        words = _distinct(_words(wanted))
        offered = set(_words(answer))
        if not words or not offered:
            return 0, 0
        rows = [self._rows[word] for word in words]
        known = set(_words(given))
        text = fold(answer)
        weights = self._rarity[rows] ** 2 * [0.15 if w in known else 1 for w in words] + 1e-6
        exact = np.array([word in offered if word.isascii() else word in text for word in words])
        nearest = (self._words[rows] @ self._words[[self._rows[w] for w in offered]].T).max(axis=1)
        # Unrelated words reach 0.3, and one number is no synonym of another.
        near = np.clip((nearest - 0.3) / 0.6, 0, 1) * [not word.isdigit() for word in words]
        total = weights.sum()
        return float(exact @ weights / total), float(np.maximum(exact, near) @ weights / total)


def _manner(question: str, answer: str) -> dict[str, float]:
    size = len(_words(answer))
    text = answer.strip()
    data = text.encode(errors="replace")
    # Prose shrinks to about half. A loop shrinks to far less.
    packed = (len(zlib.compress(data)) + 40) / (len(data) + 40)
    own = terms.content_terms(answer)
    return {
        "refusal": declines(text) * (1 if size < 80 else 0.5),
        "repetition": min(1, max(0, (0.42 - packed) / 0.25)),
        "echo": max(0, 2 * len(own & terms.terms(question)) / len(own) - 1),
        "unfinished": float(size > 30 and text[-1].isalnum()),
        "other_language": float(size > 10 and is_chinese(question) != is_chinese(text)),
    }


def _relevance(exhibit: JudgeInput, meanings: _Meanings) -> dict[str, float]:
    likeness = meanings.likeness(exhibit)
    length = min(1, math.log1p(len(set(_words(exhibit.answer))) / 10) / math.log1p(15))
    # Length earns nothing off the subject.
    return {"meaning": likeness, "substance": length * min(1, likeness / 0.5)}


def _facts(exhibit: JudgeInput, meanings: _Meanings) -> dict[str, float]:
    question, reference, answer = exhibit
    exact, near = meanings.found(reference, question, answer)
    points = [c for c in _CLAUSE.split(fold(reference)) if _RUN.search(c)][:40] or [reference]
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
        "numbers_missed": fmean(not each.is_among(given) for each in values) if values else 0,
    }


def _excerpts(exhibit: JudgeInput) -> tuple[str, str]:
    """The two texts whose meanings are compared. The model is slow, and reads little at once."""
    question, reference, answer = exhibit
    target = reference if has_answer(reference) else question
    sentences = [each for each in _SENTENCE.split(answer) if each.strip()][:60] or [answer]
    wanted = terms.content_terms(target[: _scaled(_EXCERPT, target)]) - terms.terms(question)
    best = max(range(len(sentences)), key=lambda at: len(wanted & terms.terms(sentences[at])))
    excerpt = " ".join(sentences[best:])
    return target[: _scaled(2 * _EXCERPT, target)], excerpt[: _scaled(_EXCERPT, excerpt)]


def _scaled(characters: int, text: str) -> int:
    return characters if is_chinese(text[:300]) else 3 * characters


def _readable(text: str) -> str:
    """Of a very long text, its opening and its conclusion."""
    return text if len(text) <= _READ else f"{text[: _READ // 2]}\n{text[-_READ // 2 :]}"


@lru_cache(maxsize=2048)
def _words(text: str) -> tuple[str, ...]:
    words: list[str] = []
    for chinese, other in _RUN.findall(fold(text)):
        words += segment_chinese(chinese) if chinese else [other]
    return tuple(words)


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))
