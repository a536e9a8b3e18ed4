"""Sentence embeddings."""

import threading
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from benchwright import hub

Vectors = NDArray[np.float32]

# No model here reads further, and tokenising a whole book only to drop it is slow.
_MAX_CHARACTERS = 20_000


class Encoder:
    def __init__(self, name: str) -> None:
        from sentence_transformers import SentenceTransformer

        self._model = hub.load(
            name, lambda cached: SentenceTransformer(name, local_files_only=cached)
        )
        # Jobs of several projects share the encoder, and its tokenizer is not thread-safe.
        self._lock = threading.Lock()

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One unit vector per text."""
        with self._lock:
            vectors = self._model.encode(
                [text[:_MAX_CHARACTERS] for text in texts],
                normalize_embeddings=True,
                show_progress_bar=False,
            )
        return np.asarray(vectors, dtype=np.float32)

    def reads_whole(self, texts: Sequence[str]) -> list[bool]:
        """Whether each text fits the model's window."""
        window = self._model.max_seq_length
        with self._lock:
            tokens = self._model.tokenizer([text[:_MAX_CHARACTERS] for text in texts])["input_ids"]
        return [len(ids) <= window for ids in tokens]


@lru_cache(maxsize=1)
def encoder(name: str) -> Encoder:
    return Encoder(name)
