"""Finding the pairs of texts that may be one question, cheapest test first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from benchwright.embedding import Encoder, Vectors
from benchwright.text import is_chinese
from curation.dedup import likelihood, thresholds
from curation.dedup.facts import facts_of
from curation.dedup.features import LexicalFeatures, only_adds
from curation.dedup.folding import tidy
from curation.dedup.guards import difference, may_translate
from curation.dedup.search import Flags, Rows, neighbours
from curation.dedup.wording import Wording

_PAIRS_AT_ONCE = 10_000


class SimilarPair(NamedTuple):
    """Two texts that are alike enough to put to a person, at least."""

    first: int
    second: int
    score: float
    # Whether they are to be merged, unless a guard objects.
    close: bool


@dataclass(frozen=True)
class Method:
    encoder: Encoder
    # Gives sentence vectors. Without it, the transformer is not used.
    embed: Callable[[Sequence[str]], Vectors] | None
    translations: bool = False
    # The shortcuts can be switched off, to measure what they lose.
    first_pass: bool = True
    index: bool = True
    read_all: bool = False
    # Called often, with the name of the step. It may raise to stop the work.
    report: Callable[[str], None] = lambda step: None


class Comparer:
    def __init__(self, texts: Sequence[str], method: Method) -> None:
        method.report("words")
        self._texts = texts
        self._method = method
        self._limits = thresholds.DEFAULT if method.embed else thresholds.FAST
        self._fitted = likelihood.is_fitted_to(method.encoder.table.fingerprint)
        self._tidied = [tidy(text) for text in texts]
        self._foreign = np.array([not is_chinese(text) for text in self._tidied], np.int64)
        self._bags = LexicalFeatures(self._tidied, method.encoder.table)
        # Texts with the same facts get the same number, when they first need one.
        self._kinds: dict[object, int] = {}
        self._kind = np.full(len(texts), -1)
        self._wording = lru_cache(maxsize=50_000)(lambda row: Wording(texts[row]))
        self.guards_allow = cache(self._guards_allow)

    def search(self, seekers: Rows, among: Rows) -> list[SimilarPair]:
        self._method.report("searching")
        everyone = np.arange(len(self._texts))
        near = neighbours(
            self._bags.vectors if self._method.first_pass else self._embed(everyone),
            seekers,
            among,
            most=self._limits.neighbours,
            floor=self._limits.floor,
            probes=self._limits.probes if self._method.index else None,
        )
        links = self.compare(*near)
        if self._method.translations and self._method.embed:
            links += self._translations(seekers, among)
        return links

    def compare(self, one: Rows, other: Rows) -> list[SimilarPair]:
        first, second = self._each_once(one, other)
        if not len(first):
            return []
        parts = [self._shortlist(first[part], second[part]) for part in self._parts(len(first))]
        first, second, features, scores = map(np.concatenate, zip(*parts, strict=True))
        if self._method.embed:
            pairs = np.flatnonzero(self._in_doubt(first, second, features, scores))
            scores[pairs] = self._read(first[pairs], second[pairs], features[pairs], scores[pairs])
        close = only_adds(features) & (scores >= self._for(self._limits.merge, first))
        likely = scores >= self._for(self._limits.ask, first)
        return _links(first[likely], second[likely], scores[likely], close[likely])

    def _guards_allow(self, first: int, second: int) -> bool:
        a = self._wording(first)
        b = self._wording(second)
        if a.facts.chinese != b.facts.chinese:
            return self._fitted and may_translate(a, b)
        # Another model's scores mean something else, so only the words can vouch for a merge.
        return not difference(a, b) and (self._fitted or a.content == b.content)

    def _shortlist(self, first: Rows, second: Rows) -> tuple[Rows, Rows, Vectors, Vectors]:
        features = self._bags.compare(first, second)
        scores = likelihood.from_words(features)
        floors = self._for(self._limits.ask, first)
        if self._method.embed:
            floors = np.minimum(floors, self._for(thresholds.WORTH_READING, first))
        likely = np.flatnonzero(self._method.read_all | (scores >= floors))
        passed = likely[self._kinds_of(first[likely]) == self._kinds_of(second[likely])]
        return first[passed], second[passed], features[passed], scores[passed]

    def _kinds_of(self, rows: Rows) -> Rows:
        unknown = np.unique(rows[self._kind[rows] < 0]).tolist()
        facts = (facts_of(self._tidied[row]) for row in unknown)
        self._kind[unknown] = [self._kinds.setdefault(each, len(self._kinds)) for each in facts]
        return self._kind[rows]

    def _in_doubt(self, first: Rows, second: Rows, features: Vectors, scores: Vectors) -> Flags:
        """The pairs whose outcome the transformer may change."""
        if self._method.read_all:
            return np.ones(len(first), bool)
        worth = scores >= self._for(thresholds.WORTH_READING, first)
        worth &= scores < self._for(thresholds.SURE_TO_MERGE, first)
        doubt = scores < self._for(thresholds.SURE_TO_ASK, first)
        for row in np.flatnonzero(worth & ~doubt & only_adds(features)).tolist():
            doubt[row] = self.guards_allow(int(first[row]), int(second[row]))
        return worth & doubt

    def _read(self, first: Rows, second: Rows, features: Vectors, scores: Vectors) -> Vectors:
        """Score the pairs again by their sentence vectors, where the model can read both whole."""
        rows = np.union1d(first, second)
        whole = np.zeros(len(self._texts), bool)
        whole[rows] = self._method.encoder.reads_whole([self._texts[row] for row in rows])
        pairs = np.flatnonzero(whole[first] & whole[second])
        if len(pairs):
            rows = np.union1d(first[pairs], second[pairs])
            vectors = self._embed(rows)
            for some in (pairs[part] for part in self._parts(len(pairs))):
                a, b = (vectors[np.searchsorted(rows, side[some])] for side in (first, second))
                scores[some] = likelihood.from_meaning(features[some], np.einsum("ij,ij->i", a, b))
        return scores

    def _translations(self, seekers: Rows, among: Rows) -> list[SimilarPair]:
        """Words cannot be compared across languages, so every text is embedded."""
        foreign = self._foreign
        if foreign.all() or not foreign.any():
            return []
        vectors = self._embed(np.arange(len(self._texts)))
        self._method.report("searching")
        near = [
            neighbours(
                vectors,
                seekers[foreign[seekers] == side],
                among[foreign[among] != side],
                most=1,
                floor=thresholds.TRANSLATION_ASK,
                probes=self._limits.probes,
            )
            for side in (0, 1)
        ]
        first, second = self._each_once(*np.hstack(near))
        scores = np.minimum(1, np.einsum("ij,ij->i", vectors[first], vectors[second]))
        return [
            link
            for link in _links(first, second, scores, scores >= thresholds.TRANSLATION_MERGE)
            if facts_of(self._tidied[link.first])[:2] == facts_of(self._tidied[link.second])[:2]
        ]

    def _for(self, by_language: tuple[float, float], rows: Rows) -> Vectors:
        return np.array(by_language, np.float32)[self._foreign[rows]]

    def _embed(self, rows: Rows) -> Vectors:
        assert self._method.embed
        return self._method.embed([self._texts[row] for row in rows])

    def _each_once(self, one: Rows, other: Rows) -> tuple[Rows, Rows]:
        count = len(self._texts)
        codes = np.unique(np.minimum(one, other) * count + np.maximum(one, other))
        return codes // count, codes % count

    def _parts(self, count: int) -> Iterator[slice]:
        for start in range(0, count, _PAIRS_AT_ONCE):
            self._method.report("comparing")
            yield slice(start, start + _PAIRS_AT_ONCE)


def _links(first: Rows, second: Rows, scores: Vectors, close: Flags) -> list[SimilarPair]:
    columns = first, second, scores.astype(float).round(3), close
    return list(map(SimilarPair, *(column.tolist() for column in columns)))
