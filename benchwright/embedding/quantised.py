"""Running a BERT checkpoint on the processor with ONNX Runtime, in 8-bit integers."""

import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from benchwright.embedding.checkpoint import TOKEN_TABLE, Checkpoint
from benchwright.embedding.vectors import Vectors

# Small enough for a batch's activations to stay in a core's cache.
_BATCH_TOKENS = 256
_CONTRIB = "com.microsoft"
# Processors without VNNI add products in 16 bits, which full 8-bit weights can overflow.
_WEIGHT_LIMIT = 63
_STEP = np.float32(1 / 127)
_ZERO = np.uint8(128)


class QuantisedBert:
    def __init__(self, checkpoint: Checkpoint) -> None:
        weights = checkpoint.weights
        self._tokens = weights[TOKEN_TABLE]
        self._positions = (
            weights["embeddings.position_embeddings.weight"]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )
        options = onnxruntime.SessionOptions()
        # One batch for each core is faster than all cores on one batch.
        options.intra_op_num_threads = 1
        # The higher levels fuse in a layer norm that is three times as slow.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(
            _Graph(checkpoint).build(), options, providers=["CPUExecutionProvider"]
        )

    def encode(self, texts: Sequence[Sequence[int]]) -> Vectors:
        """The mean of each text's last layer. Batches are of one length, so nothing is padded."""
        by_length = defaultdict(list)
        for row, ids in enumerate(texts):
            by_length[len(ids)].append(row)
        batches = []
        for length, rows in sorted(by_length.items(), reverse=True):
            size = max(1, _BATCH_TOKENS // length)
            batches += [rows[start : start + size] for start in range(0, len(rows), size)]
        vectors = np.empty((len(texts), self._tokens.shape[1]), np.float32)

        def run(rows: list[int]) -> None:
            ids = np.array([texts[row] for row in rows])
            embedded = self._tokens[ids] + self._positions[: ids.shape[1]]
            (vectors[rows],) = self._session.run(None, {"embedded": embedded})

        with ThreadPoolExecutor(_cores()) as pool:
            list(pool.map(run, batches))
        return vectors


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Graph:
    """Built from the weights in a second, where an export through torch needs a minute.

    ONNX Runtime's own quantiser scales a whole batch by its largest value, which makes a text's
    vector depend on its neighbours. Here each token has its own scale.
    """

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._weights = checkpoint.weights
        self._config = checkpoint.config
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def build(self) -> bytes:
        state = self._norm("embedded", "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            state = self._layer(state, f"encoder.layer.{number}")
        mean = self._op("ReduceMean", state, axes=[1], keepdims=0)
        shape = ["texts", "tokens", self._config["hidden_size"]]
        graph = helper.make_graph(
            self._nodes,
            "bert",
            [helper.make_tensor_value_info("embedded", TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(mean, TensorProto.FLOAT, None)],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        return bytes(model.SerializeToString())

    def _layer(self, state: str, name: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        attended = self._op(
            "MultiHeadAttention",
            *self._linear(state, *parts),
            domain=_CONTRIB,
            num_heads=self._config["num_attention_heads"],
        )
        state = self._output(attended, state, f"{name}.attention.output")
        wide = self._op("Gelu", *self._linear(state, f"{name}.intermediate.dense"), domain=_CONTRIB)
        return self._output(wide, state, f"{name}.output")

    def _output(self, change: str, state: str, name: str) -> str:
        return self._norm(self._op("Add", *self._linear(change, f"{name}.dense"), state), name)

    def _norm(self, state: str, name: str) -> str:
        scale, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        epsilon = self._config["layer_norm_eps"]
        return self._op("LayerNormalization", state, scale, bias, epsilon=epsilon)

    def _linear(self, state: str, *names: str) -> list[str]:
        largest = self._op("ReduceMax", self._op("Abs", state), axes=[-1])
        small = self._op("QuantizeLinear", self._op("Div", state, largest), _STEP, _ZERO)
        results = []
        for name in names:
            weight = self._weights[f"{name}.weight"].T
            scales = np.maximum(np.abs(weight).max(axis=0), 1e-12) / _WEIGHT_LIMIT
            rounded = np.ascontiguousarray(np.round(weight / scales), np.int8)
            product = self._op(
                "MatMulIntegerToFloat", small, rounded, _STEP, scales, _ZERO, domain=_CONTRIB
            )
            bias = self._weights[f"{name}.bias"]
            results.append(self._op("Add", self._op("Mul", product, largest), bias))
        return results

    def _op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
