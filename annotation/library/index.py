"""Ranking passages by the words that they share with a text, and by their embeddings."""

import re
from collections.abc import Sequence
from zlib import crc32

import numpy as np

from benchwright.embedding import Vectors
from benchwright.text import HAN, fold
from curation.dedup.words import term

_RUN = re.compile(rf"(?P<chinese>[{HAN}]+)|[^\W_{HAN}]+")
_BUCKETS = 2**21
_STORED_AS = "<u4"
# Of an embedding's likeness, beside the share of the words. Chosen on docs/figures.md's data.
_MEANING = 0.3
# A passage with less than both of these is about something else.
_FEWEST_WORDS = 0.15
_LEAST_LIKENESS = 0.35


def terms_of(text: str) -> bytes:
    """Chinese has characters and their pairs for terms, so that no segmenter can cut it wrongly."""
    terms: set[str] = set()
    for run in _RUN.finditer(fold(text)):
        words = run[0]
        if run["chinese"]:
            terms.update(words, map(str.__add__, words, words[1:]))
        elif stem := term(words):
            terms.add(stem)
    hashes = {crc32(each.encode()) % _BUCKETS for each in terms}
    return np.fromiter(hashes, _STORED_AS).tobytes()


class Index:
    """`terms` are from `terms_of`. A passage with no embedding yet has zeros in `vectors`."""

    def __init__(self, terms: Sequence[bytes], vectors: Vectors | None) -> None:
        from scipy import sparse

        sizes = np.array([len(each) // 4 for each in terms])
        columns = np.frombuffer(b"".join(terms), _STORED_AS).view(np.int32)
        ends = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)
        ones = np.ones(len(columns), np.int8)
        self._has = sparse.csr_array((ones, columns, ends), (len(terms), _BUCKETS)).tocsc()
        # As in BM25, a long passage has more words by chance.
        self._length_factor = 2.2 / (1 + 1.2 * (0.7 + 0.3 * sizes / max(sizes.mean(), 1)))
        self.vectors = vectors

    def search(self, text: str, vector: Vectors | None, limit: int) -> list[int]:
        """The positions of the best passages."""
        wanted = self._has[:, np.frombuffer(terms_of(text), _STORED_AS)]
        holders = np.diff(wanted.indptr)
        rarity = np.log(1 + (wanted.shape[0] - holders + 0.5) / (holders + 0.5))
        # A word that no passage has is likely to be another way to say something.
        rarity[holders == 0] /= 2
        scores = (wanted @ rarity) * self._length_factor / max(rarity.sum(), 1e-9)
        is_relevant = scores >= _FEWEST_WORDS
        if vector is not None and self.vectors is not None:
            likeness = self.vectors @ vector
            scores += _MEANING * likeness
            is_relevant |= likeness >= _LEAST_LIKENESS
        relevant = np.flatnonzero(is_relevant)
        return list(relevant[np.argsort(-scores[relevant], kind="stable")[:limit]].tolist())
