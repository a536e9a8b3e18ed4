"""Running a DeBERTa-v3 classifier on the processor with ONNX Runtime, in 8-bit integers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from benchwright.embedding import Vectors
from benchwright.embedding.graph import CONTRIB, Graph, run_in_batches

_INDEXES = ("first", "last", "by_query", "by_key")


def is_deberta_v3(config: Mapping[str, Any]) -> bool:
    """Whether the graph here is the model that these settings describe."""
    needed = {
        "model_type": "deberta-v2",
        "hidden_act": "gelu",
        "pooler_hidden_act": "gelu",
        "share_att_key": True,
        "relative_attention": True,
        "position_biased_input": False,
        "norm_rel_ebd": "layer_norm",
        "type_vocab_size": 0,
        "position_buckets": 256,
        "max_position_embeddings": 512,
        "max_relative_positions": -1,
    }
    is_plain = not config.get("conv_kernel_size") and "embedding_size" not in config
    has_both_terms = all(term in config.get("pos_att_type", "") for term in ("c2p", "p2c"))
    return is_plain and has_both_terms and needed.items() <= config.items()


class QuantisedDeberta:
    def __init__(self, config: Mapping[str, Any], weights: Path) -> None:
        self._config = config
        with safe_open(weights, "numpy") as file:
            stored = {name.removeprefix("deberta."): name for name in file.keys()}  # noqa: SIM118
            self._tokens = file.get_tensor(stored["embeddings.word_embeddings.weight"])
            graph = Graph(config, lambda name: file.get_tensor(stored[name]).astype(np.float32))
            self._session = graph.session(_classifier(graph), _INDEXES)

    def logits(self, texts: Sequence[Sequence[int]]) -> Vectors:
        return run_in_batches(texts, len(self._config["id2label"]), self._run)

    def _run(self, ids: NDArray[np.int64]) -> Vectors:
        rows = _distance_rows(ids.shape[1], self._config)
        # A short text needs few of the distances, so the graph cuts its tables to these.
        first = rows.min()
        width = rows.max() + 1 - first
        starts = np.arange(len(rows)) * width - first
        inputs = {
            "embedded": self._tokens[ids].astype(np.float32),
            "first": np.array([first]),
            "last": np.array([first + width]),
            "by_query": rows + starts[:, None],
            "by_key": rows + starts[None, :],
        }
        return np.asarray(self._session.run(None, inputs)[0])


def _distance_rows(length: int, config: Mapping[str, Any]) -> NDArray[np.int64]:
    """For each two tokens, the row of their distance's vector. Far ones share rows."""
    buckets = config["position_buckets"]
    near = buckets // 2
    distance = np.subtract.outer(np.arange(length), np.arange(length))
    size = np.maximum(np.abs(distance), near)
    share = np.log(size / near) / np.log((config["max_position_embeddings"] - 1) / near)
    far = (np.ceil(share * (near - 1)).astype(np.int64) + near) * np.sign(distance)
    return np.asarray(np.clip(np.where(size > near, far, distance) + buckets, 0, 2 * buckets - 1))


def _classifier(graph: Graph) -> str:
    state = graph.norm("embedded", "embeddings")
    distances = _distance_vectors(graph)
    count = graph.config["num_hidden_layers"]
    for number in range(count):
        layer = f"encoder.layer.{number}"
        attended = _attention(graph, state, f"{layer}.attention.self", distances)
        if number == count - 1:
            # Only the first token is classified.
            attended = graph.op("Gather", attended, 0, axis=1)
            state = graph.op("Gather", state, 0, axis=1)
        state = graph.after_attention(attended, state, layer)
    pooled = graph.op("Gelu", _exact_linear(graph, state, "pooler.dense"), domain=CONTRIB)
    return _exact_linear(graph, pooled, "classifier")


def _distance_vectors(graph: Graph) -> Vectors:
    table = graph.weight("encoder.rel_embeddings.weight")
    spread = np.sqrt(table.var(axis=1, keepdims=True) + graph.config["layer_norm_eps"])
    normed = (table - table.mean(axis=1, keepdims=True)) / spread
    scaled = normed * graph.weight("encoder.LayerNorm.weight")
    return np.asarray(scaled + graph.weight("encoder.LayerNorm.bias"), np.float32)


def _attention(graph: Graph, state: str, name: str, distances: Vectors) -> str:
    """Plain attention, plus how each query meets the distance, and how each key does."""
    heads = graph.config["num_attention_heads"]
    scale = (3 * graph.config["hidden_size"] / heads) ** -0.5
    parts = [f"{name}.{part}_proj" for part in ("query", "key", "value")]
    query, key, value = graph.linear(state, *parts)

    def against_distances(tokens: str, projection: str, indexes: str) -> str:
        table = distances @ graph.weight(f"{projection}.weight").T
        table = (table + graph.weight(f"{projection}.bias")) * np.float32(scale)
        by_head = table.reshape(len(table), heads, -1).transpose(1, 2, 0)
        needed = graph.op("Slice", by_head, "first", "last", [2])
        split = graph.op("Reshape", tokens, [0, 0, heads, -1])
        scores = graph.op("MatMul", graph.op("Transpose", split, perm=[0, 2, 1, 3]), needed)
        return graph.op("Gather", graph.op("Reshape", scores, [0, 0, -1]), indexes, axis=2)

    bias = graph.op(
        "Add",
        against_distances(query, parts[1], "by_query"),
        against_distances(key, parts[0], "by_key"),
    )
    inputs = (query, key, value, "", "", bias)
    return graph.op("MultiHeadAttention", *inputs, domain=CONTRIB, num_heads=heads, scale=scale)


def _exact_linear(graph: Graph, state: str, name: str) -> str:
    weight, bias = (graph.weight(f"{name}.{part}") for part in ("weight", "bias"))
    return graph.op("Gemm", state, weight, bias, transB=1)
