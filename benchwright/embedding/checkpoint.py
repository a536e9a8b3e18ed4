"""Reading a plain BERT sentence encoder from its files. Importing torch alone takes longer."""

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
# Not read here. Without it in the cache, transformers would build the wrong tokenizer, unwarned.
_TOKENIZER_SETTINGS = "tokenizer_config.json"


@dataclass(frozen=True)
class Checkpoint:
    config: dict[str, Any]
    weights: dict[str, Vectors]
    tokenizer: Path
    window: int


def open_checkpoint(name: str) -> Checkpoint | None:
    """None for any other kind of model, which is left to sentence-transformers."""
    settings = hub.files(name, _SETTINGS)
    if settings is None:
        return None
    try:
        modules, config, sentence, pooling = (json.loads(path.read_bytes()) for path in settings)
        modes = [key for key, on in pooling.items() if key.startswith("pooling_mode") and on]
        plain = (
            [module["type"].rpartition(".")[2] for module in modules][:3]
            in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
            and (config["model_type"], config["hidden_act"]) == ("bert", "gelu")
            and config.get("position_embedding_type", "absolute") == "absolute"
            and (modes == ["pooling_mode_mean_tokens"] or pooling.get("pooling_mode") == "mean")
            and not sentence.get("do_lower_case")
        )
        files = hub.files(name, [_WEIGHTS, _TOKENIZER, _TOKENIZER_SETTINGS]) if plain else None
        if files is None or TOKEN_TABLE not in (weights := _read_weights(files[0])):
            return None
        return Checkpoint(config, weights, files[1], int(sentence["max_seq_length"]))
    # If the files are damaged, sentence-transformers will say how.
    except (OSError, ValueError, LookupError, TypeError, AttributeError, SafetensorError):
        return None


def _read_weights(path: Path) -> dict[str, Vectors]:
    return {name: tensor for name, tensor in load_file(path).items() if tensor.dtype == np.float32}
