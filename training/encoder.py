"""DeBERTa-v3 in torch. `memories/embeddings/onnx_deberta.py` is the same network as Brain runs it."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from graph.extraction import tokens
from memories.embeddings.hub import Checkpoint, Tensors
from memories.embeddings.onnx_bert import FEATURES
from memories.embeddings.onnx_deberta import DISTANCES, FURTHEST, NEAR_ROWS

WORDS = "embeddings.word_embeddings.weight"
DROPOUT = 0.1
# It doubles the speed of matrix products where the processor has it, and slows everything else.
_HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()


class Encoder(nn.Module):
    def __init__(self, checkpoint: Checkpoint, weights: Tensors) -> None:
        super().__init__()
        self.checkpoint = checkpoint
        # Word vectors stay frozen: words that the corpus lacks must not fall behind those that it has.
        self.register_buffer("words", torch.tensor(weights[WORDS]), persistent=False)
        self.tensors = nn.ParameterDict(
            {
                name.replace(".", "/"): nn.Parameter(torch.tensor(value))
                for name, value in weights.items()
                if name.startswith(("encoder.", "embeddings.LayerNorm."))
            }
        )
        self.features = nn.ParameterList(
            torch.zeros(count, checkpoint.dimensions)
            for count in (tokens.CASES, tokens.GAPS, tokens.HINTS, tokens.PARTS)
        )

    def _get(self, name: str) -> Tensor:
        return self.tensors[name.replace(".", "/")]

    def _linear(self, x: Tensor, name: str) -> Tensor:
        return functional.linear(x, self._get(f"{name}.weight"), self._get(f"{name}.bias"))

    def _norm(self, x: Tensor, name: str) -> Tensor:
        gain, shift = self._get(f"{name}.LayerNorm.weight"), self._get(f"{name}.LayerNorm.bias")
        return functional.layer_norm(x, gain.shape, gain, shift, 1e-12)

    def _output(self, x: Tensor, skip: Tensor, name: str) -> Tensor:
        return self._norm(skip + functional.dropout(self._linear(x, f"{name}.dense"), DROPOUT, self.training), name)

    def _feature_table(self) -> Tensor:
        case, gap, hint, part = self.features
        # Scaled to the size of the word vectors, which are small.
        return 0.1 * (case[:, None, None, None] + gap[:, None, None] + hint[:, None] + part).flatten(0, 3)

    def _by_head(self, x: Tensor, name: str) -> Tensor:
        return self._linear(x, name).unflatten(-1, (self.checkpoint.heads, -1)).transpose(-3, -2)

    def _attention(self, x: Tensor, name: str, vectors: Tensor, distances: Tensor, padding: Tensor) -> Tensor:
        query, key, value = (self._by_head(x, f"{name}.{part}_proj") for part in ("query", "key", "value"))
        queries, keys = (self._by_head(vectors, f"{name}.{part}_proj") for part in ("query", "key"))
        scores = query @ key.mT + (query @ keys.mT).gather(3, distances)
        scores = scores + (key @ queries.flip(1).mT).gather(3, distances).mT
        shares = (scores / math.sqrt(3 * query.shape[-1])).masked_fill(padding, -1e4).softmax(3)
        return (shares @ value).transpose(1, 2).flatten(2)

    def forward(self, ids: Tensor, features: Tensor) -> Tensor:
        """An id of 0 is padding."""
        places = torch.arange(ids.shape[1])
        distances = (places[:, None] - places + FURTHEST).clamp(0, 2 * FURTHEST)
        distances = distances.expand(len(ids), self.checkpoint.heads, -1, -1)
        vectors, padding = self._norm(self._get(DISTANCES)[NEAR_ROWS], "encoder"), ids[:, None, None] == 0
        x = self.get_buffer("words")[ids] + functional.embedding(features, self._feature_table())
        x = functional.dropout(self._norm(x, "embeddings"), DROPOUT, self.training)
        with torch.autocast("cpu", enabled=_HAS_BFLOAT16):
            for number in range(self.checkpoint.layers):
                name = f"encoder.layer.{number}"
                attended = self._attention(x, f"{name}.attention.self", vectors, distances, padding)
                x = self._output(attended, x, f"{name}.attention.output")
                x = self._output(functional.gelu(self._linear(x, f"{name}.intermediate.dense")), x, f"{name}.output")
        return x

    def tuned_weights(self) -> Tensors:
        tuned = {name.replace("/", "."): value for name, value in self.tensors.items()}
        return {name: value.numpy(force=True) for name, value in (tuned | {FEATURES: self._feature_table()}).items()}
