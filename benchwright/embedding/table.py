"""Word vectors from a model's input layer alone, hundreds of times as fast as the whole model."""

import hashlib
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from benchwright.embedding.vectors import Vectors, normalise

Tokenise = Callable[[Sequence[str]], list[list[int]]]


class TokenTable:
    """A word's vector depends on the word and the model alone, never on the rest of the log."""

    def __init__(self, rows: Vectors, tokenise: Tokenise) -> None:
        self._rows = rows
        self._tokenise = tokenise
        # Token vectors share a common direction, which would make any two words look alike.
        self._centre = rows[:: max(1, len(rows) // 2000)].mean(axis=0)
        # A hash of a few rows identifies the model, under whatever name or folder it was loaded.
        self.fingerprint = hashlib.sha256(rows[1000:1010].tobytes()).hexdigest()[:16]

    def look_up(self, words: Sequence[str]) -> tuple[Vectors, Vectors]:
        """Each word's unit vector, and its rarity: about 0.3 for "the", 1 or more for a name."""
        from scipy import sparse

        pieces = self._tokenise(words)
        ids, columns = np.unique(np.fromiter(chain(*pieces), np.int64), return_inverse=True)
        # Vocabularies list frequent tokens first, and frequency falls with rank (Zipf's law).
        rarity = (np.log(ids + 2.0) / np.log(len(self._rows))).astype(np.float32)
        ends = np.cumsum([0, *map(len, pieces)])
        spelling = sparse.csr_array((rarity[columns] ** 2, columns, ends), (len(words), len(ids)))
        vectors = normalise(spelling @ normalise(self._rows[ids] - self._centre))
        return vectors, np.sqrt(spelling.sum(axis=1))
