"""Texts as bags of words, for comparing many pairs at once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np
from scipy import sparse

from benchwright.embedding import TokenTable, Vectors, normalise
from benchwright.number_words import in_digits
from curation.dedup.lexicon import SYNONYM
from curation.dedup.search import Flags, Rows
from curation.dedup.words import QUESTION_WORDS, term, units, words_of

# Light words count this much in a text's vector: enough to place a text that has no others.
_LIGHT_WEIGHT = 0.3
_FEWER_OWN_UNITS = 2
_MORE_OWN_TERMS = 10
_MORE_OWN_SHARE = 12
# The logarithm of what about fifteen terms weigh.
_LONG = 2.5


class LexicalFeatures:
    def __init__(self, tidied: Iterable[str], table: TokenTable) -> None:
        # A text with no words, such as an emoji, is a word itself.
        lists = (words_of(text) or [text] for text in tidied)
        vocabulary, spelt = _index(lists)
        vocabulary, same = _index([SYNONYM.get(word) or in_digits(word)] for word in vocabulary)
        spelt = sparse.csr_array(
            (spelt.data, same.indices[spelt.indices], spelt.indptr),
            (spelt.shape[0], len(vocabulary)),
        )
        terms, term_of = _index([term(word)] if term(word) else [] for word in vocabulary)
        pieces, units_of = _index(map(units, vocabulary))
        # The three lists share most of their entries, which are looked up once.
        entries, listed = _index([vocabulary, terms, pieces])
        meanings, rarity = table.look_up(entries)
        of_words, of_terms, of_units = np.split(listed.indices, listed.indptr[1:-1])
        self._term_rarity = rarity[of_terms]
        self._unit_rarity = rarity[of_units]
        self._light = np.diff(term_of.indptr) == 0
        self._asking = np.array([each in QUESTION_WORDS for each in terms], np.float32)
        self._steps = _neighbouring_words(spelt)
        self._words, self._terms, self._units = map(
            _present, (spelt, spelt @ term_of, spelt @ units_of)
        )
        self._chinese = np.array([not w.isascii() for w in vocabulary], np.float32)
        weights = rarity[of_words] * np.where(self._light, _LIGHT_WEIGHT, 1).astype(np.float32)
        self._meanings = meanings[of_words] * weights[:, None]
        self.vectors: Vectors = normalise(self._words @ self._meanings)

    def compare(self, one: Rows, other: Rows) -> Vectors:
        """A row of features for each pair. It is the same whichever text comes first."""
        columns = [np.einsum("ij,ij->i", self.vectors[one], self.vectors[other])]
        for bag, weights in [(self._units, self._unit_rarity), (self._terms, self._term_rarity)]:
            shared, own, others = _split(bag, one, other)
            columns += _overlap(shared, own, others, weights)
            columns += _both(_largest(own, weights), _largest(others, weights))
        columns += _both(own @ self._asking, others @ self._asking)
        shared, own, others = _split(self._steps, one, other)
        columns += _overlap(shared, own, others, np.ones(self._steps.shape[1], np.float32))
        shared, own, others = _split(self._words, one, other)
        columns += _overlap(shared, own, others, self._light.astype(np.float32))
        # Whether the words that only one text has mean what the other's do.
        rest, other_rest = (normalise(part @ self._meanings) for part in (own, others))
        columns.append(np.einsum("ij,ij->i", rest, other_rest))
        both = shared + own + others
        columns.append(both @ self._chinese / both.sum(axis=1))
        return np.column_stack(columns).astype(np.float32)


def only_adds(features: Vectors) -> Flags:
    """Whether one text of each pair has all the other's words. No other pair can be merged."""
    return np.asarray(features[:, _FEWER_OWN_UNITS] == 0)


def ceiling(features: Vectors) -> Vectors:
    """The most that a pair can score. Any two long texts are alike in vector and small words."""
    long = features[:, _MORE_OWN_TERMS] > _LONG
    return np.where(long, 1 - features[:, _MORE_OWN_SHARE], 1).astype(np.float32)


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


def _neighbouring_words(spelt: sparse.csr_array) -> sparse.csr_array:
    words = spelt.indices.astype(np.int64)
    before = np.roll(words, 1)
    before[spelt.indptr[:-1]] = -1
    steps, columns = np.unique(before * spelt.shape[1] + words, return_inverse=True)
    shape = (spelt.shape[0], len(steps))
    return _present(sparse.csr_array((spelt.data, columns, spelt.indptr), shape))


def _present(counts: sparse.csr_array) -> sparse.csr_array:
    present = counts.copy()
    present.sum_duplicates()
    present.data[:] = 1
    return present


def _split(bag: sparse.csr_array, one: Rows, other: Rows) -> list[sparse.csr_array]:
    first = bag[one]
    second = bag[other]
    shared = first.multiply(second)
    return [shared, first - shared, second - shared]


def _overlap(
    shared: sparse.csr_array, own: sparse.csr_array, others: sparse.csr_array, weights: Vectors
) -> list[Vectors]:
    common = shared @ weights
    (less, more) = _both(own @ weights, others @ weights)
    shares = [less / (less + common + 0.1), more / (more + common + 0.1)]
    return [*map(np.log1p, (common, less, more)), *shares]


def _largest(bag: sparse.csr_array, weights: Vectors) -> Vectors:
    largest = np.zeros(bag.shape[0], np.float32)
    np.maximum.at(
        largest, np.repeat(np.arange(len(largest)), np.diff(bag.indptr)), weights[bag.indices]
    )
    return largest


def _both(one: Vectors, other: Vectors) -> list[Vectors]:
    return [np.minimum(one, other), np.maximum(one, other)]
