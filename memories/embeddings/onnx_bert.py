"""Turns a BERT checkpoint's weights into an int8 ONNX graph, so that no torch is needed at run time."""

from collections.abc import Mapping

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Weights = Mapping[str, NDArray[np.float32]]
FEATURES = "embeddings.feature_embeddings.weight"
FUSED = "com.microsoft"
_EPSILON = 1e-12


class Graph:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: NDArray[np.generic]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def node(self, kind: str, *inputs: str, domain: str = "", **attributes: float | list[int]) -> str:
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], None, None, domain, None, **attributes))
        return output

    def lookup(self, table: str, ids: str) -> str:
        rows = self.node("Gather", self.constant(self.weights[table].astype(np.float16)), ids)
        return self.node("Cast", rows, to=TensorProto.FLOAT)

    def linear(self, x: str, name: str) -> str:
        matrix = self.weights[f"{name}.weight"].T
        # Seven bits: with eight, the sums overflow on processors without VNNI, and results differ between machines.
        scale = np.maximum(np.abs(matrix).max(axis=0), 1e-9) / 63
        steps = np.round(matrix / scale).astype(np.int8)
        bias = self.constant(self.weights[f"{name}.bias"])
        return self.node("DynamicQuantizeMatMul", x, self.constant(steps), self.constant(scale), "", bias, domain=FUSED)

    def add_and_normalise(self, x: str, skip: str, name: str) -> str:
        gain, shift = (self.constant(self.weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias"))
        return self.node("SkipLayerNormalization", x, skip, gain, shift, domain=FUSED, epsilon=_EPSILON)

    def layer(self, x: str, name: str, heads: int, *, first_token_only: bool) -> str:
        key, value = (self.linear(x, f"{name}.attention.self.{part}") for part in ("key", "value"))
        if first_token_only:
            x = self.node("Gather", x, self.constant(np.zeros(1, np.int64)), axis=1)
        query = self.linear(x, f"{name}.attention.self.query")
        attended = self.node("MultiHeadAttention", query, key, value, domain=FUSED, num_heads=heads)
        return self.after_attention(attended, x, name)

    def after_attention(self, attended: str, x: str, name: str) -> str:
        x = self.add_and_normalise(
            self.linear(attended, f"{name}.attention.output.dense"), x, f"{name}.attention.output"
        )
        wide = self.node("Gelu", self.linear(x, f"{name}.intermediate.dense"), domain=FUSED)
        return self.add_and_normalise(self.linear(wide, f"{name}.output.dense"), x, f"{name}.output")

    def head(self, x: str) -> str:
        """What a fine-tuned checkpoint has on top of its encoder, in full precision."""

        def dense(x: str, name: str) -> str:
            product = self.node("MatMul", x, self.constant(self.weights[f"{name}.weight"].T))
            return self.node("Add", product, self.constant(self.weights[f"{name}.bias"]))

        if "classifier.weight" in self.weights:
            return dense(self.node("Tanh", dense(x, "pooler.dense")), "classifier")
        return dense(x, "qa_outputs") if "qa_outputs.weight" in self.weights else x

    def serialise(self, inputs: list[str], output: str) -> bytes:
        proto = helper.make_graph(
            self.nodes,
            "encoder",
            [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in inputs],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, [1, None, None])],
            self.constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(proto, opset_imports=opsets, ir_version=8).SerializeToString()


def build(weights: Weights, *, layers: int, heads: int) -> bytes:
    """A graph from `ids` and `positions` (and `features`, if the weights have them) to each token's vector or scores.

    It reads one text a call. Without padding or batch-wide scales, a text reads the same alone and in company.
    """
    graph = Graph(weights)
    inputs = ["ids", "positions"]
    words = graph.lookup("embeddings.word_embeddings.weight", "ids")
    words = graph.node("Add", words, graph.constant(weights["embeddings.token_type_embeddings.weight"][0]))
    if FEATURES in weights:
        inputs.append("features")
        words = graph.node("Add", words, graph.lookup(FEATURES, "features"))
    x = graph.add_and_normalise(words, graph.lookup("embeddings.position_embeddings.weight", "positions"), "embeddings")
    # A classifier reads only the first token, so its last layer need not work out the others.
    classifies = "classifier.weight" in weights
    for number in range(layers):
        x = graph.layer(x, f"encoder.layer.{number}", heads, first_token_only=classifies and number == layers - 1)
    return graph.serialise(inputs, graph.head(x))
