"""What the 8-bit ONNX graphs of transformers have in common, and running them on the processor."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from benchwright.embedding.vectors import Vectors

CONTRIB = "com.microsoft"

# Small enough for a batch's activations to stay in a core's cache.
_BATCH_TOKENS = 256
# Processors without VNNI add products in 16 bits, which full 8-bit weights can overflow.
_WEIGHT_LIMIT = 63
_STEP = np.float32(1 / 127)
_ZERO = np.uint8(128)


def run_in_batches(
    texts: Sequence[Sequence[int]], width: int, run: Callable[[NDArray[np.int64]], Vectors]
) -> Vectors:
    """A row of `width` numbers for each text. Batches are of one length, so nothing is padded."""
    by_length = defaultdict(list)
    for row, ids in enumerate(texts):
        by_length[len(ids)].append(row)
    batches = []
    for length, rows in sorted(by_length.items(), reverse=True):
        size = max(1, _BATCH_TOKENS // length)
        batches += [rows[start : start + size] for start in range(0, len(rows), size)]
    results = np.empty((len(texts), width), np.float32)

    def fill(rows: list[int]) -> None:
        results[rows] = run(np.array([texts[row] for row in rows]))

    with ThreadPoolExecutor(_cores()) as pool:
        list(pool.map(fill, batches))
    return results


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Graph:
    """Built from the weights in seconds, where an export through torch needs minutes.

    ONNX Runtime's own quantiser scales a whole batch by its largest value, which makes a text's
    result depend on its neighbours. Here each token has its own scale.
    """

    def __init__(self, config: Mapping[str, Any], weight: Callable[[str], Vectors]) -> None:
        self.config = config
        self.weight = weight
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def session(self, output: str, index_inputs: Sequence[str] = ()) -> Any:
        """Its inputs are `embedded`, and these lists of integers."""
        shape = ["texts", "tokens", self.config["hidden_size"]]
        inputs = [helper.make_tensor_value_info("embedded", TensorProto.FLOAT, shape)]
        for name in index_inputs:
            inputs.append(helper.make_tensor_value_info(name, TensorProto.INT64, None))
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "model", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        options = onnxruntime.SessionOptions()
        # One batch for each core is faster than all cores on one batch.
        options.intra_op_num_threads = 1
        # The higher levels fuse in a layer norm that is three times as slow.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        onnxruntime.disable_telemetry_events()
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def after_attention(self, attended: str, state: str, layer: str) -> str:
        """The rest of a layer."""
        state = self._output(attended, state, f"{layer}.attention.output")
        wide = self.op("Gelu", *self.linear(state, f"{layer}.intermediate.dense"), domain=CONTRIB)
        return self._output(wide, state, f"{layer}.output")

    def norm(self, state: str, name: str) -> str:
        scale, bias = (self.weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        epsilon = self.config["layer_norm_eps"]
        return self.op("LayerNormalization", state, scale, bias, epsilon=epsilon)

    def linear(self, state: str, *names: str) -> list[str]:
        largest = self.op("ReduceMax", self.op("Abs", state), axes=[-1])
        small = self.op("QuantizeLinear", self.op("Div", state, largest), _STEP, _ZERO)
        results = []
        for name in names:
            weight = self.weight(f"{name}.weight").T
            scales = np.maximum(np.abs(weight).max(axis=0), 1e-12) / _WEIGHT_LIMIT
            rounded = np.ascontiguousarray(np.round(weight / scales), np.int8)
            product = self.op(
                "MatMulIntegerToFloat", small, rounded, _STEP, scales, _ZERO, domain=CONTRIB
            )
            bias = self.weight(f"{name}.bias")
            results.append(self.op("Add", self.op("Mul", product, largest), bias))
        return results

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input is the name of an earlier result, or a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _output(self, change: str, state: str, name: str) -> str:
        return self.norm(self.op("Add", *self.linear(change, f"{name}.dense"), state), name)

    def _constant(self, value: Any) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
