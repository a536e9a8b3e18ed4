"""Reading a plain BERT sentence encoder from its files, without the slow import of torch."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from benchwright import hub
from benchwright.embedding.vectors import Vectors

TOKEN_TABLE = "embeddings.word_embeddings.weight"

_SETTINGS = ["modules.json", "config.json", "sentence_bert_config.json", "1_Pooling/config.json"]
_WEIGHTS = "model.safetensors"
_TOKENIZER = "tokenizer.json"
# Not read here, but fetched: without it in the cache, transformers would silently build the wrong
# tokenizer.
_TOKENIZER_SETTINGS = "tokenizer_config.json"


@dataclass(frozen=True)
class Checkpoint:
    config: dict[str, Any]
    weights: dict[str, Vectors]
    tokenizer: Path
    window: int


def open_checkpoint(name: str) -> Checkpoint | None:
    """The model's weights, or None if it is no plain BERT and needs sentence-transformers."""
    settings = hub.files(name, _SETTINGS)
    if settings is None:
        return None
    try:
        modules, config, sentence, pooling = (json.loads(path.read_bytes()) for path in settings)
        if not _is_plain_bert(modules, config, sentence, pooling):
            return None
        files = hub.files(name, [_WEIGHTS, _TOKENIZER, _TOKENIZER_SETTINGS])
        if files is None:
            return None
        weights_path, tokenizer_path, _tokenizer_settings = files
        weights = _read_weights(weights_path)
        if TOKEN_TABLE not in weights:
            return None
        return Checkpoint(config, weights, tokenizer_path, int(sentence["max_seq_length"]))
    # If the files are damaged, sentence-transformers will say how.
    except (OSError, ValueError, LookupError, TypeError, AttributeError, SafetensorError):
        return None


def _is_plain_bert(
    modules: list[dict[str, Any]],
    config: dict[str, Any],
    sentence: dict[str, Any],
    pooling: dict[str, Any],
) -> bool:
    """Whether its settings files describe a standard BERT with mean pooling."""
    modes = [key for key, on in pooling.items() if key.startswith("pooling_mode") and on]
    layers = [module["type"].split(".")[-1] for module in modules]
    return (
        layers[:3] in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
        and (config["model_type"], config["hidden_act"]) == ("bert", "gelu")
        and config.get("position_embedding_type", "absolute") == "absolute"
        and (modes == ["pooling_mode_mean_tokens"] or pooling.get("pooling_mode") == "mean")
        and not sentence.get("do_lower_case")
    )


def _read_weights(path: Path) -> dict[str, Vectors]:
    return {name: tensor for name, tensor in load_file(path).items() if tensor.dtype == np.float32}
