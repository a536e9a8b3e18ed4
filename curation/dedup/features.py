"""Word-overlap features of pairs of texts, computed for many pairs at once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import sparse

from benchwright.embedding import TokenTable, Vectors, normalise
from benchwright.number_words import in_digits
from curation.dedup.lexicon import SYNONYM
from curation.dedup.search import Flags, Rows, row_cosines
from curation.dedup.words import QUESTION_WORDS, term, units, words_of

# A stop word's weight in a text's vector. Above 0, so that a text of stop words has a vector.
_STOP_WORD_WEIGHT = 0.3
# The logarithm of what about fifteen terms weigh.
_LONG = 2.5

# "Own" is what one text of a pair has and the other lacks. A pair has no order, so each such
# measure is given as the lesser and the greater of the two texts' values.
_OVERLAP = ["shared", "min_own", "max_own", "min_own_share", "max_own_share"]
_RAREST = ["min_rarest_own", "max_rarest_own"]
# The columns of a feature matrix. weights.json was fitted to this order.
FEATURES = [
    "cosine",
    *(f"units.{name}" for name in _OVERLAP + _RAREST),
    *(f"terms.{name}" for name in _OVERLAP + _RAREST),
    "question_words.min_own",
    "question_words.max_own",
    *(f"bigrams.{name}" for name in _OVERLAP),
    *(f"stop_words.{name}" for name in _OVERLAP),
    "own_words_cosine",
    "chinese_share",
]

Columns = dict[str, Vectors]


class _Split(NamedTuple):
    """For each pair, the items that both texts have, and those that only one has."""

    shared: sparse.csr_array
    only_first: sparse.csr_array
    only_second: sparse.csr_array


class TextVectors:
    """Each text's vector is made from its words when it is needed: a million would take 1.5 GB."""

    def __init__(self, words: sparse.csr_array, word_vectors: Vectors) -> None:
        self._words = words
        self._word_vectors = word_vectors

    def __len__(self) -> int:
        return int(self._words.shape[0])

    def __getitem__(self, rows: Rows) -> Vectors:
        return normalise(self._words[rows] @ self._word_vectors)


class LexicalFeatures:
    """Sparse matrices of which words, terms, units and bigrams each text has, a row per text."""

    def __init__(self, tidied: Iterable[str], table: TokenTable) -> None:
        # A text with no words, such as an emoji, is a word itself.
        spellings, sequences = _index(words_of(text) or [text] for text in tidied)
        vocabulary, canonical = _index([SYNONYM.get(word) or in_digits(word)] for word in spellings)
        sequences = sparse.csr_array(
            (sequences.data, canonical.indices[sequences.indices], sequences.indptr),
            (sequences.shape[0], len(vocabulary)),
        )
        terms, word_terms = _index([term(word)] if term(word) else [] for word in vocabulary)
        all_units, word_units = _index(map(units, vocabulary))
        self._words = _binary(sequences)
        self._terms = _binary(sequences @ word_terms)
        self._units = _binary(sequences @ word_units)
        self._bigrams = _bigrams(sequences)

        # The three lists share most of their entries, which are looked up once.
        entries, positions = _index([vocabulary, terms, all_units])
        embeddings, rarity = table.look_up(entries)
        word_rows, term_rows, unit_rows = np.split(positions.indices, positions.indptr[1:-1])
        self._term_rarity = rarity[term_rows]
        self._unit_rarity = rarity[unit_rows]

        self._is_stop_word = np.diff(word_terms.indptr) == 0
        self._is_question_word = np.array([each in QUESTION_WORDS for each in terms], np.float32)
        self._is_chinese = np.array([not word.isascii() for word in vocabulary], np.float32)
        discounts = np.where(self._is_stop_word, _STOP_WORD_WEIGHT, 1).astype(np.float32)
        weights = rarity[word_rows] * discounts
        self._word_vectors = embeddings[word_rows] * weights[:, None]
        self.vectors = TextVectors(self._words, self._word_vectors)

    def compare(self, one: Rows, other: Rows) -> Vectors:
        """A row of `FEATURES` for each pair. It is the same whichever text comes first."""
        columns: Columns = {"cosine": row_cosines(self.vectors[one], self.vectors[other])}

        by_unit = _split(self._units, one, other)
        columns |= _overlap("units", by_unit, self._unit_rarity)
        columns |= _rarest("units", by_unit, self._unit_rarity)

        by_term = _split(self._terms, one, other)
        columns |= _overlap("terms", by_term, self._term_rarity)
        columns |= _rarest("terms", by_term, self._term_rarity)
        fewer, more = _own_weights(by_term, self._is_question_word)
        columns["question_words.min_own"] = fewer
        columns["question_words.max_own"] = more

        by_bigram = _split(self._bigrams, one, other)
        columns |= _overlap("bigrams", by_bigram, np.ones(self._bigrams.shape[1], np.float32))

        by_word = _split(self._words, one, other)
        columns |= _overlap("stop_words", by_word, self._is_stop_word.astype(np.float32))
        # Whether the words that only one text has mean what the other's do.
        columns["own_words_cosine"] = row_cosines(
            normalise(by_word.only_first @ self._word_vectors),
            normalise(by_word.only_second @ self._word_vectors),
        )
        all_words = by_word.shared + by_word.only_first + by_word.only_second
        columns["chinese_share"] = all_words @ self._is_chinese / all_words.sum(axis=1)
        return np.column_stack([columns[name] for name in FEATURES]).astype(np.float32)


def only_adds(features: Vectors) -> Flags:
    """Whether one text of each pair has all the other's words. No other pair can be merged."""
    return np.asarray(_column(features, "units.min_own") == 0)


def ceiling(features: Vectors) -> Vectors:
    """The most that a pair can score. Any two long texts are alike in vector and stop words."""
    is_long = _column(features, "terms.max_own") > _LONG
    shared_share = 1 - _column(features, "terms.max_own_share")
    return np.where(is_long, shared_share, 1).astype(np.float32)


def _column(features: Vectors, name: str) -> Vectors:
    return features[:, FEATURES.index(name)]


def _index(lists: Iterable[Sequence[str]]) -> tuple[list[str], sparse.csr_array]:
    """The distinct items, and a matrix with each list's items as a row, in their order."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    columns: list[int] = []
    ends = [0]
    for items in lists:
        columns += map(numbers.__getitem__, items)
        ends.append(len(columns))
    shape = (len(ends) - 1, len(numbers))
    return list(numbers), sparse.csr_array((np.ones(len(columns), "f"), columns, ends), shape)


def _bigrams(sequences: sparse.csr_array) -> sparse.csr_array:
    """Which pairs of adjacent words each text has. Its first word is paired with -1."""
    words = sequences.indices.astype(np.int64)
    previous = np.roll(words, 1)
    previous[sequences.indptr[:-1]] = -1
    bigrams, columns = np.unique(previous * sequences.shape[1] + words, return_inverse=True)
    shape = (sequences.shape[0], len(bigrams))
    return _binary(sparse.csr_array((sequences.data, columns, sequences.indptr), shape))


def _binary(counts: sparse.csr_array) -> sparse.csr_array:
    present = counts.copy()
    present.sum_duplicates()
    present.data[:] = 1
    return present


def _split(matrix: sparse.csr_array, one: Rows, other: Rows) -> _Split:
    first = matrix[one]
    second = matrix[other]
    shared = first.multiply(second)
    return _Split(shared, first - shared, second - shared)


def _overlap(prefix: str, split: _Split, weights: Vectors) -> Columns:
    shared = split.shared @ weights
    less, more = _own_weights(split, weights)
    return {
        f"{prefix}.shared": np.log1p(shared),
        f"{prefix}.min_own": np.log1p(less),
        f"{prefix}.max_own": np.log1p(more),
        f"{prefix}.min_own_share": less / (less + shared + 0.1),
        f"{prefix}.max_own_share": more / (more + shared + 0.1),
    }


def _own_weights(split: _Split, weights: Vectors) -> tuple[Vectors, Vectors]:
    """The weight of what only one text has: the lesser of the two, and the greater."""
    first = split.only_first @ weights
    second = split.only_second @ weights
    return np.minimum(first, second), np.maximum(first, second)


def _rarest(prefix: str, split: _Split, rarity: Vectors) -> Columns:
    first = _row_maxima(split.only_first, rarity)
    second = _row_maxima(split.only_second, rarity)
    return {
        f"{prefix}.min_rarest_own": np.minimum(first, second),
        f"{prefix}.max_rarest_own": np.maximum(first, second),
    }


def _row_maxima(matrix: sparse.csr_array, weights: Vectors) -> Vectors:
    maxima = np.zeros(matrix.shape[0], np.float32)
    rows = np.repeat(np.arange(len(maxima)), np.diff(matrix.indptr))
    np.maximum.at(maxima, rows, weights[matrix.indices])
    return maxima
