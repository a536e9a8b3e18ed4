"""Running a BERT checkpoint on the processor with ONNX Runtime, in 8-bit integers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from benchwright.embedding.checkpoint import TOKEN_TABLE, Checkpoint
from benchwright.embedding.graph import CONTRIB, Graph, run_in_batches
from benchwright.embedding.vectors import Vectors


class QuantisedBert:
    def __init__(self, checkpoint: Checkpoint) -> None:
        weights = checkpoint.weights
        self._tokens = weights[TOKEN_TABLE]
        self._positions = (
            weights["embeddings.position_embeddings.weight"]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )
        graph = Graph(checkpoint.config, weights.__getitem__)
        state = graph.norm("embedded", "embeddings")
        for number in range(checkpoint.config["num_hidden_layers"]):
            state = _layer(graph, state, f"encoder.layer.{number}")
        self._session = graph.session(graph.op("ReduceMean", state, axes=[1], keepdims=0))

    def encode(self, texts: Sequence[Sequence[int]]) -> Vectors:
        """The mean of each text's last layer."""
        return run_in_batches(texts, self._tokens.shape[1], self._run)

    def _run(self, ids: NDArray[np.int64]) -> Vectors:
        embedded = self._tokens[ids] + self._positions[: ids.shape[1]]
        return np.asarray(self._session.run(None, {"embedded": embedded})[0])


def _layer(graph: Graph, state: str, name: str) -> str:
    parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
    attended = graph.op(
        "MultiHeadAttention",
        *graph.linear(state, *parts),
        domain=CONTRIB,
        num_heads=graph.config["num_attention_heads"],
    )
    return graph.after_attention(attended, state, name)
