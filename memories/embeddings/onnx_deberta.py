"""Turns a DeBERTa-v3 encoder's weights into an int8 ONNX graph. It is a BERT whose attention weighs distances."""

import math

import numpy as np
from numpy.typing import NDArray

from memories.embeddings.onnx_bert import FEATURES, FUSED, Graph, Weights

DISTANCES = "encoder.rel_embeddings.weight"
# Tokens that are further apart count as this far. The checkpoint tells 256 apart, at four times the cost.
FURTHEST = 63
# The rows of DISTANCES that are used. Its middle row is for a token and itself.
NEAR_ROWS = slice(256 - FURTHEST, 256 + FURTHEST + 1)


class _RelativeGraph(Graph):
    def _numbers(self, *values: int) -> str:
        return self.constant(np.array(values, dtype=np.int64))

    def distances(self, heads: int) -> str:
        """For each head and each two tokens, the index of the first's position less the second's."""
        rows = self.node("Transpose", "positions")
        apart = self.node("Add", self.node("Sub", rows, "positions"), self._numbers(FURTHEST))
        limits = (self.constant(np.array(limit, dtype=np.int64)) for limit in (0, 2 * FURTHEST))
        return self.node("Expand", self.node("Clip", apart, *limits), self._numbers(1, heads, 1, 1))

    def _distance_vectors(self) -> NDArray[np.float32]:
        rows = self.weights[DISTANCES][NEAR_ROWS]
        rows = (rows - rows.mean(axis=1, keepdims=True)) / rows.std(axis=1, keepdims=True)
        return rows * self.weights["encoder.LayerNorm.weight"] + self.weights["encoder.LayerNorm.bias"]

    def _against_distances(self, x: str, table: NDArray[np.floating], distances: str, heads: int) -> str:
        by_head = self.node("Transpose", self.node("Reshape", x, self._numbers(1, 0, heads, -1)), perm=[0, 2, 1, 3])
        columns = np.ascontiguousarray(table.reshape(len(table), heads, -1).transpose(1, 2, 0))
        return self.node("GatherElements", self.node("MatMul", by_head, self.constant(columns)), distances, axis=3)

    def attention(self, x: str, name: str, distances: str, heads: int) -> str:
        vectors = self._distance_vectors()
        scale = 1 / math.sqrt(3 * vectors.shape[1] / heads)
        query, key, value = (self.linear(x, f"{name}.{part}_proj") for part in ("query", "key", "value"))
        queries, keys = (
            scale * (vectors @ self.weights[f"{name}.{part}_proj.weight"].T + self.weights[f"{name}.{part}_proj.bias"])
            for part in ("query", "key")
        )
        # A key sees each distance from the other side, so its table is reversed and its scores are transposed.
        of_keys = self.node(
            "Transpose", self._against_distances(key, queries[::-1], distances, heads), perm=[0, 1, 3, 2]
        )
        bias = self.node("Add", self._against_distances(query, keys, distances, heads), of_keys)
        return self.node(
            "MultiHeadAttention", query, key, value, "", "", bias, domain=FUSED, num_heads=heads, scale=scale
        )


def build(weights: Weights, *, layers: int, heads: int) -> bytes:
    """A graph from one text's `ids`, `positions` and `features` to each token's vector."""
    graph = _RelativeGraph(weights)
    words = graph.lookup("embeddings.word_embeddings.weight", "ids")
    x = graph.add_and_normalise(words, graph.lookup(FEATURES, "features"), "embeddings")
    distances = graph.distances(heads)
    for number in range(layers):
        name = f"encoder.layer.{number}"
        x = graph.after_attention(graph.attention(x, f"{name}.attention.self", distances, heads), x, name)
    return graph.serialise(["ids", "positions", "features"], x)
