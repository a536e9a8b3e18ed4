"""An embedding model, run in the fastest way that this machine offers."""

import platform
import shutil
import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from benchwright import hub
from benchwright.embedding.checkpoint import TOKEN_TABLE, open_checkpoint
from benchwright.embedding.table import TokenTable
from benchwright.embedding.vectors import Vectors, normalise

# No model here reads further, and tokenising a whole book only to drop it is slow.
_MAX_CHARACTERS = 20_000


class Encoder:
    """`reference=True` runs sentence-transformers in full precision, to measure the shortcuts."""

    def __init__(self, name: str, *, reference: bool = False) -> None:
        from tokenizers import Tokenizer

        self._name = name
        self._reference = reference
        # Jobs of several projects share the encoder.
        self._lock = threading.Lock()
        self._checkpoint = open_checkpoint(name)
        with hub.refusing(name):
            if self._checkpoint:
                self._tokenizer = Tokenizer.from_file(str(self._checkpoint.tokenizer))
                self.window = self._checkpoint.window
                rows = self._checkpoint.weights[TOKEN_TABLE]
            else:
                model = self._torch
                self._tokenizer = Tokenizer.from_str(model.tokenizer.backend_tokenizer.to_str())
                layer = model[0].auto_model.get_input_embeddings()
                self.window = model.max_seq_length
                rows = layer.weight.detach().float().cpu().numpy()
        self._tokenizer.no_padding()
        # One more than the window, which is how a text is known to be too long.
        self._tokenizer.enable_truncation(self.window + 1)
        self.table = TokenTable(rows, lambda words: self._tokenise(words, special_tokens=False))

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One unit vector per text."""
        with self._lock:
            if self._checkpoint and not self._reference and not has_gpu():
                # Each is cut to the window, but keeps the special token at its end.
                rows = [[*ids[: self.window - 1], end] for *ids, end in self._tokenise(texts)]
                vectors = self._onnx.encode(rows)
            else:
                cut = [text[:_MAX_CHARACTERS] for text in texts]
                vectors = self._torch.encode(cut, show_progress_bar=False)
        return normalise(np.array(vectors, np.float32))

    def reads_whole(self, texts: Sequence[str]) -> list[bool]:
        """Whether each text fits the model's window."""
        return [
            len(ids) <= self.window and len(text) <= _MAX_CHARACTERS
            for text, ids in zip(texts, self._tokenise(texts), strict=True)
        ]

    def _tokenise(self, texts: Sequence[str], special_tokens: bool = True) -> list[list[int]]:
        cut = [text[:_MAX_CHARACTERS] for text in texts]
        return [
            row.ids
            for row in self._tokenizer.encode_batch_fast(cut, add_special_tokens=special_tokens)
        ]

    @cached_property
    def _onnx(self) -> Any:
        from benchwright.embedding.quantised import QuantisedBert

        assert self._checkpoint
        with hub.refusing(self._name):
            return QuantisedBert(self._checkpoint)

    @cached_property
    def _torch(self) -> Any:
        from sentence_transformers import SentenceTransformer

        return hub.load(
            self._name, lambda cached: SentenceTransformer(self._name, local_files_only=cached)
        )


@lru_cache(maxsize=1)
def encoder(name: str) -> Encoder:
    return Encoder(name)


@lru_cache(maxsize=1)
def has_gpu() -> bool:
    # Importing torch takes seconds, so first see whether a GPU is likely at all.
    drivers = any(map(shutil.which, ["nvidia-smi", "rocm-smi"]))
    if not drivers and (platform.system(), platform.machine()) != ("Darwin", "arm64"):
        return False
    import torch

    return bool(torch.cuda.is_available() or torch.backends.mps.is_available())
