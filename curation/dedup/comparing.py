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
from curation.dedup.search import Flags, Rows, neighbours, row_cosines
from curation.dedup.wording import Wording

_PAIRS_AT_ONCE = 10_000


class SimilarPair(NamedTuple):
    """Two texts, by index, that are alike enough for review at least."""

    first: int
    second: int
    score: float
    # Whether they are to be merged, unless a guard objects.
    close: bool


class _Candidates(NamedTuple):
    """Pairs of texts, with a row for each pair in each array."""

    first: Rows
    second: Rows
    features: Vectors
    scores: Vectors


@dataclass(frozen=True)
class Method:
    """How texts are compared."""

    encoder: Encoder
    # Gives sentence vectors. Without it, the transformer is not used.
    embed: Callable[[Sequence[str]], Vectors] | None
    translations: bool = False
    # The shortcuts can be switched off, to measure what they lose.
    first_pass: bool = True
    index: bool = True
    embed_all: bool = False
    # Called often, with the name of the step. It may raise to stop the work.
    report: Callable[[str], None] = lambda step: None


class Comparer:
    """Texts with different numbers in `settings` are never found to be alike."""

    def __init__(
        self, texts: Sequence[str], method: Method, settings: Sequence[int] | None = None
    ) -> None:
        method.report("words")
        self._texts = texts
        self._method = method
        self._settings = np.array(settings or [0] * len(texts), np.int64)
        self._thresholds = thresholds.DEFAULT if method.embed else thresholds.FAST
        self._fitted = likelihood.is_fitted_to(method.encoder.table.fingerprint)
        self._tidied = [tidy(text) for text in texts]
        self._not_chinese = np.array([not is_chinese(text) for text in self._tidied], np.int64)
        self._features = LexicalFeatures(self._tidied, method.encoder.table)
        # Texts with the same `Facts` get the same id, which is -1 until it is first needed.
        self._fact_ids: dict[object, int] = {}
        self._fact_id_of_row = np.full(len(texts), -1)
        self._wording = lru_cache(maxsize=50_000)(lambda row: Wording(texts[row]))
        self.guards_allow = cache(self._guards_allow)

    def search(self, query_rows: Rows, among: Rows) -> list[SimilarPair]:
        self._method.report("searching")
        all_rows = np.arange(len(self._texts))
        vectors = self._features.vectors if self._method.first_pass else self._embed(all_rows)
        near = [
            neighbours(
                vectors,
                searching,
                members,
                most=self._thresholds.neighbours,
                floor=self._thresholds.floor,
                probes=self._thresholds.probes if self._method.index else None,
            )
            for searching, members in self._by_setting(query_rows, among)
        ]
        pairs = self.compare(*np.hstack(near))
        if self._method.translations and self._method.embed:
            pairs += self._translations(query_rows, among)
        return pairs

    def compare(self, one: Rows, other: Rows) -> list[SimilarPair]:
        first, second = self._unique_pairs(one, other)
        if not len(first):
            return []
        batches = [
            self._shortlist(first[batch], second[batch]) for batch in self._batches(len(first))
        ]
        first, second, features, scores = map(np.concatenate, zip(*batches, strict=True))
        if self._method.embed:
            pairs = np.flatnonzero(self._in_doubt(first, second, features, scores))
            scores[pairs] = self._rescore(
                first[pairs], second[pairs], features[pairs], scores[pairs]
            )
        close = only_adds(features) & (scores >= self._threshold(self._thresholds.merge, first))
        likely = scores >= self._threshold(self._thresholds.review, first)
        return _as_pairs(first[likely], second[likely], scores[likely], close[likely])

    def _by_setting(self, query_rows: Rows, among: Rows) -> Iterator[tuple[Rows, Rows]]:
        """For each setting that one of the query rows has, the rows of both arrays that have it."""

        def grouped(rows: Rows) -> dict[int, Rows]:
            ordered = rows[np.argsort(self._settings[rows], kind="stable")]
            settings, starts = np.unique(self._settings[ordered], return_index=True)
            return dict(zip(settings.tolist(), np.split(ordered, starts[1:]), strict=False))

        members = grouped(among)
        for setting, searching in grouped(query_rows).items():
            yield searching, members.get(setting, among[:0])

    def _guards_allow(self, first: int, second: int) -> bool:
        a = self._wording(first)
        b = self._wording(second)
        if a.facts.chinese != b.facts.chinese:
            return self._fitted and may_translate(a, b)
        # The weights were fitted to one embedding model. With another, the words must be the same.
        return not difference(a, b) and (self._fitted or a.content == b.content)

    def _shortlist(self, first: Rows, second: Rows) -> _Candidates:
        """The pairs that their words make likely enough, and whose facts are the same."""
        features = self._features.compare(first, second)
        scores = likelihood.from_words(features)
        floors = self._threshold(self._thresholds.review, first)
        if self._method.embed:
            floors = np.minimum(floors, self._threshold(thresholds.WORTH_EMBEDDING, first))
        likely = np.flatnonzero(self._method.embed_all | (scores >= floors))
        passed = likely[self._fact_ids_of(first[likely]) == self._fact_ids_of(second[likely])]
        return _Candidates(first[passed], second[passed], features[passed], scores[passed])

    def _fact_ids_of(self, rows: Rows) -> Rows:
        unknown = np.unique(rows[self._fact_id_of_row[rows] < 0]).tolist()
        facts = (facts_of(self._tidied[row]) for row in unknown)
        self._fact_id_of_row[unknown] = [
            self._fact_ids.setdefault(each, len(self._fact_ids)) for each in facts
        ]
        return self._fact_id_of_row[rows]

    def _in_doubt(self, first: Rows, second: Rows, features: Vectors, scores: Vectors) -> Flags:
        """The pairs whose outcome the transformer may change."""
        if self._method.embed_all:
            return np.ones(len(first), bool)
        worth = scores >= self._threshold(thresholds.WORTH_EMBEDDING, first)
        worth &= scores < self._threshold(thresholds.SURE_TO_MERGE, first)
        doubt = scores < self._threshold(thresholds.SURE_TO_REVIEW, first)
        for row in np.flatnonzero(worth & ~doubt & only_adds(features)).tolist():
            doubt[row] = self.guards_allow(int(first[row]), int(second[row]))
        return worth & doubt

    def _rescore(self, first: Rows, second: Rows, features: Vectors, scores: Vectors) -> Vectors:
        """Score the pairs again by their sentence vectors, where the model can read both whole."""
        rows = np.union1d(first, second)
        whole = np.zeros(len(self._texts), bool)
        whole[rows] = self._method.encoder.reads_whole([self._texts[row] for row in rows])
        pairs = np.flatnonzero(whole[first] & whole[second])
        if len(pairs):
            rows = np.union1d(first[pairs], second[pairs])
            vectors = self._embed(rows)
            for batch in self._batches(len(pairs)):
                some = pairs[batch]
                cosines = row_cosines(
                    vectors[np.searchsorted(rows, first[some])],
                    vectors[np.searchsorted(rows, second[some])],
                )
                scores[some] = likelihood.from_meaning(features[some], cosines)
        return scores

    def _translations(self, query_rows: Rows, among: Rows) -> list[SimilarPair]:
        """Words cannot be compared across languages, so every text is embedded."""
        foreign = self._not_chinese
        if foreign.all() or not foreign.any():
            return []
        vectors = self._embed(np.arange(len(self._texts)))
        self._method.report("searching")
        near = [
            neighbours(
                vectors,
                searching[foreign[searching] == side],
                members[foreign[members] != side],
                most=1,
                floor=thresholds.TRANSLATION_REVIEW,
                probes=self._thresholds.probes,
            )
            for searching, members in self._by_setting(query_rows, among)
            for side in (0, 1)
        ]
        first, second = self._unique_pairs(*np.hstack(near))
        scores = np.minimum(1, row_cosines(vectors[first], vectors[second]))
        pairs = _as_pairs(first, second, scores, scores >= thresholds.TRANSLATION_MERGE)
        return [pair for pair in pairs if self._same_numbers_and_symbols(pair)]

    def _same_numbers_and_symbols(self, pair: SimilarPair) -> bool:
        one = facts_of(self._tidied[pair.first])
        other = facts_of(self._tidied[pair.second])
        return one.numbers == other.numbers and one.symbols == other.symbols

    def _threshold(self, by_language: thresholds.ByLanguage, rows: Rows) -> Vectors:
        """The value for each row's language."""
        return np.array(by_language, np.float32)[self._not_chinese[rows]]

    def _embed(self, rows: Rows) -> Vectors:
        assert self._method.embed
        return self._method.embed([self._texts[row] for row in rows])

    def _unique_pairs(self, one: Rows, other: Rows) -> tuple[Rows, Rows]:
        """Each pair once, with the lower row first."""
        count = len(self._texts)
        codes = np.unique(np.minimum(one, other) * count + np.maximum(one, other))
        return codes // count, codes % count

    def _batches(self, count: int) -> Iterator[slice]:
        for start in range(0, count, _PAIRS_AT_ONCE):
            self._method.report("comparing")
            yield slice(start, start + _PAIRS_AT_ONCE)


def _as_pairs(first: Rows, second: Rows, scores: Vectors, close: Flags) -> list[SimilarPair]:
    columns = first, second, scores.astype(float).round(3), close
    return list(map(SimilarPair, *(column.tolist() for column in columns)))
