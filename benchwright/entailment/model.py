"""An NLI model, run in the fastest way that this machine offers."""

import json
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from benchwright import hub
from benchwright.embedding import Vectors
from benchwright.embedding.encoder import has_gpu
from benchwright.entailment import Entailment, Pair
from benchwright.errors import Refused
from benchwright.notices import Notice

_WINDOW = 512
_TORCH_BATCH = 16


class NliModel:
    """`reference=True` runs transformers in full precision. Raises `Refused`."""

    def __init__(self, name: str, *, reference: bool = False) -> None:
        # Jobs of several projects share the model.
        self._lock = threading.Lock()
        quantised = None if reference or has_gpu() else _Quantised.of(name)
        self._backend = quantised or _Torch(name)
        labels = {label.lower()[:6]: int(at) for at, label in self._backend.labels.items()}
        if not {"entail", "contra"} <= labels.keys():
            message = Notice(
                "The model %(name)s has no labels for entailment and contradiction.", name=name
            )
            raise Refused(message)
        self._columns = [labels["entail"], labels["contra"]]

    def read(self, pairs: Sequence[Pair]) -> list[Entailment]:
        if not pairs:
            return []
        with self._lock:
            logits = self._backend.logits(pairs)
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        shares = weights / weights.sum(axis=1, keepdims=True)
        return [Entailment(*row) for row in shares[:, self._columns].tolist()]


class _Quantised:
    def __init__(self, name: str, config: dict[str, Any], files: Sequence[Any]) -> None:
        from tokenizers import Tokenizer

        from benchwright.entailment.deberta import QuantisedDeberta

        weights, tokenizer = files
        self.labels = config["id2label"]
        with hub.refusing(name):
            self._network = QuantisedDeberta(config, weights)
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_WINDOW)

    @classmethod
    def of(cls, name: str) -> "_Quantised | None":
        """None for a model that needs transformers."""
        from benchwright.entailment.deberta import is_deberta_v3

        settings = hub.files(name, ["config.json"])
        with hub.refusing(name):
            config = json.loads(settings[0].read_bytes()) if settings else {}
        files = is_deberta_v3(config) and hub.files(name, ["model.safetensors", "tokenizer.json"])
        return cls(name, config, files) if files else None

    def logits(self, pairs: Sequence[Pair]) -> Vectors:
        encoded = self._tokenizer.encode_batch_fast(list(map(tuple, pairs)))
        return self._network.logits([each.ids for each in encoded])


class _Torch:
    def __init__(self, name: str) -> None:
        from transformers import pipeline

        def load(cached: bool) -> Any:
            from transformers import AutoModelForSequenceClassification, AutoTokenizer

            model = AutoModelForSequenceClassification.from_pretrained(
                name, local_files_only=cached, dtype="float32"
            )
            tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=cached)
            return pipeline("text-classification", model=model, tokenizer=tokenizer)

        self._pipeline = hub.load(name, load)
        self.labels = self._pipeline.model.config.id2label

    def logits(self, pairs: Sequence[Pair]) -> Vectors:
        results = self._pipeline(
            [{"text": pair.premise, "text_pair": pair.claim} for pair in pairs],
            top_k=None,
            function_to_apply="none",
            truncation=True,
            max_length=_WINDOW,
            batch_size=_TORCH_BATCH,
        )
        rows = [{each["label"]: each["score"] for each in result} for result in results]
        return np.array(
            [[row[label] for _at, label in sorted(self.labels.items())] for row in rows]
        )


@lru_cache(maxsize=1)
def nli_model(name: str) -> NliModel:
    return NliModel(name)
