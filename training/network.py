"""The extractor's network in torch: a BERT encoder, a head that scores spans and a head that scores pairs of them."""

from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from graph.extraction import tokens
from graph.extraction.decoding import PHASES, RELATION_LABELS, SPAN_LABELS
from memories.embeddings.hub import Checkpoint
from memories.embeddings.onnx_bert import FEATURES

WIDTH = 192
DROPOUT = 0.1
# It doubles the speed of matrix products where the processor has it, and slows everything else.
_HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()


class Encoder(nn.Module):
    """BERT over a batch laid end to end. Only attention is padded, which saves a third of the time on a CPU."""

    def __init__(self, checkpoint: Checkpoint, weights: Mapping[str, NDArray[np.float32]]) -> None:
        super().__init__()
        self.checkpoint = checkpoint
        # Word and position vectors stay frozen: words that the corpus lacks must not fall behind those that it has.
        self.tensors = nn.ParameterDict(
            {
                name.replace(".", "/"): nn.Parameter(torch.tensor(value), requires_grad="_embeddings" not in name)
                for name, value in weights.items()
            }
        )
        self.features = nn.ParameterList(
            torch.zeros(count, checkpoint.dimensions)
            for count in (tokens.CASES, tokens.GAPS, tokens.HINTS, tokens.PARTS)
        )

    def _get(self, name: str) -> Tensor:
        return self.tensors[name.replace(".", "/")]

    def _linear(self, x: Tensor, name: str) -> Tensor:
        with torch.autocast("cpu", enabled=_HAS_BFLOAT16):
            return functional.linear(x, self._get(f"{name}.weight"), self._get(f"{name}.bias")).float()

    def _norm(self, x: Tensor, name: str) -> Tensor:
        gain, shift = self._get(f"{name}.LayerNorm.weight"), self._get(f"{name}.LayerNorm.bias")
        return functional.layer_norm(x, gain.shape, gain, shift, 1e-12)

    def _output(self, x: Tensor, skip: Tensor, name: str) -> Tensor:
        return self._norm(skip + functional.dropout(self._linear(x, f"{name}.dense"), DROPOUT, self.training), name)

    def _feature_table(self) -> Tensor:
        case, gap, hint, part = self.features
        return (case[:, None, None, None] + gap[:, None, None] + hint[:, None] + part).flatten(0, 3)

    def forward(self, batch: list[tokens.Tokens]) -> tuple[Tensor, ...]:
        lengths = torch.tensor([len(text.ids) for text in batch])
        real = torch.arange(int(lengths.max()))[None] < lengths[:, None]
        padded = (real.flatten().cumsum(0) - 1).clamp(min=0)
        unpadded = real.flatten().nonzero()[:, 0]
        x = self._get("embeddings.word_embeddings.weight")[np.concatenate([text.ids for text in batch])]
        x = x + self._get("embeddings.position_embeddings.weight")[real.nonzero()[:, 1]]
        x = x + self._get("embeddings.token_type_embeddings.weight")[0]
        x = x + self._feature_table()[np.concatenate([text.features for text in batch])]
        x = functional.dropout(self._norm(x, "embeddings"), DROPOUT, self.training)
        for number in range(self.checkpoint.layers):
            name = f"encoder.layer.{number}"
            query, key, value = (
                self._linear(x, f"{name}.attention.self.{part}")
                .index_select(0, padded)
                .view(*real.shape, self.checkpoint.heads, -1)
                .transpose(1, 2)
                for part in ("query", "key", "value")
            )
            attended = functional.scaled_dot_product_attention(query, key, value, real[:, None, None])
            attended = attended.transpose(1, 2).reshape(real.numel(), -1).index_select(0, unpadded)
            x = self._output(attended, x, f"{name}.attention.output")
            x = self._output(functional.gelu(self._linear(x, f"{name}.intermediate.dense")), x, f"{name}.output")
        return x.split(lengths.tolist())

    def tuned_weights(self) -> dict[str, NDArray[np.float32]]:
        tuned = {name.replace("/", "."): value for name, value in self.tensors.items() if value.requires_grad}
        return {name: value.detach().numpy() for name, value in (tuned | {FEATURES: self._feature_table()}).items()}


class SpanVectors(nn.Module):
    """A span's vector, from its first and last tokens, their outer neighbours, its mean and its length."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.parts = nn.Linear(dimensions, 5 * WIDTH)
        self.length = nn.Embedding(24, WIDTH)
        nn.init.normal_(self.length.weight, std=0.1)

    def forward(self, states: Tensor, spans: Tensor) -> Tensor:
        first, last = spans[:, 0], spans[:, 1]
        opening, closing, before, after, inside = self.parts(states).split(WIDTH, dim=1)
        running = inside.cumsum(0)
        mean = (running.index_select(0, last) - running.index_select(0, first - 1)) / (last - first + 1)[:, None]
        edges = opening.index_select(0, first) + closing.index_select(0, last)
        outside = before.index_select(0, first - 1) + after.index_select(0, last + 1)
        return edges + outside + mean + self.length((last - first).clamp(max=23))


class SpanHead(nn.Module):
    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.reader = SpanVectors(dimensions)
        self.score = nn.Sequential(nn.GELU(), nn.Linear(WIDTH, len(SPAN_LABELS)))
        # Nearly every span is nothing; starting from there saves the first epoch.
        self.score[1].bias.data[0] = 7.0

    def forward(self, states: Tensor, spans: Tensor) -> Tensor:
        return self.score(self.reader(states, spans))


class Between(nn.Module):
    """What lies between each two spans: how far it is, its words, its punctuation and its other spans."""

    WORDS = 64

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.distance = nn.Embedding(14, WIDTH)
        self.words = nn.Linear(dimensions, self.WORDS)
        self.mix = nn.Linear(2 * (self.WORDS + 2 * tokens.MARK_KINDS + len(SPAN_LABELS) + 3), WIDTH)
        nn.init.normal_(self.distance.weight, std=0.3)

    def forward(self, states: Tensor, marks: Tensor, spans: Tensor, labels: Tensor) -> Tensor:
        first, last = spans[:, 0], spans[:, 1]
        leads = (first[:, None] < first[None]) | ((first[:, None] == first[None]) & (last[:, None] > last[None]))
        left = torch.minimum(last[:, None], last[None])[..., None]
        right = torch.maximum(first[:, None], first[None])[..., None]
        places = torch.arange(states.shape[0])
        inside = ((places > left) & (places <= right)).float()
        words = (inside[..., None] * functional.relu(self.words(states))).amax(2)
        others = ((first > left) & (last < right)).float() @ labels
        rivals = [(others * labels[:, None]).sum(2), (others * labels[None]).sum(2), others.sum(2) / 2]
        counts = torch.cat([inside @ marks, inside @ marks - 1, others, torch.stack(rivals, dim=2)], dim=2)
        found = torch.cat([words, 2 * counts.clamp(0, 1)], dim=2)
        # The same words mean other things when the source comes second.
        directed = torch.cat([found * leads[..., None], found * ~leads[..., None]], dim=2)
        steps = (right - left > torch.tensor([0, 1, 2, 4, 8, 16])).sum(2)
        return self.mix(directed) + self.distance(steps + 7 * leads.long())


class PairHead(nn.Module):
    """Scores every ordered pair of spans. A pair attends to the text, then sees what else its two ends are part of."""

    GLANCES = 4
    DETOUR = 48

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.reader = SpanVectors(dimensions)
        self.typed = nn.Linear(len(SPAN_LABELS), WIDTH)
        self.ends = nn.Sequential(nn.LayerNorm(WIDTH), nn.Dropout(DROPOUT), nn.Linear(WIDTH, 4 * WIDTH))
        self.between = Between(dimensions)
        self.context = nn.Linear(dimensions, 2 * WIDTH)
        self.query = nn.Linear(WIDTH, WIDTH)
        # Each attention head starts out preferring a region (before both spans, between, after both), and words near
        # them.
        self.region = nn.Parameter(2 * torch.eye(3, self.GLANCES))
        self.reach = nn.Parameter(torch.tensor([1.0, 0.3, 1.0, 0.3]))
        self.mix = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.GELU())
        self.neighbours = nn.Linear(WIDTH, 3 * WIDTH + 2 * self.DETOUR)
        self.detour = nn.Linear(self.DETOUR, WIDTH)
        self.score = nn.Sequential(nn.GELU(), nn.Dropout(DROPOUT), nn.Linear(WIDTH, len(RELATION_LABELS) + len(PHASES)))
        nn.init.normal_(self.typed.weight, std=0.5)

    def _glance(self, pairs: Tensor, states: Tensor, spans: Tensor) -> Tensor:
        keys, values = self.context(states).view(-1, 2, self.GLANCES, WIDTH // self.GLANCES).unbind(1)
        query = self.query(pairs).view(pairs.shape[0], pairs.shape[1], self.GLANCES, -1)
        places = torch.arange(states.shape[0])[None]
        passed = (places > spans[:, :1]).long()
        away = torch.maximum(spans[:, :1] - places, places - spans[:, 1:]).clamp(min=1).float().log()
        bias = self.region[passed[:, None] + passed[None]]
        bias = bias - torch.minimum(away[:, None], away[None])[..., None] * self.reach
        scores = torch.einsum("abgd,tgd->abtg", query, keys) / 7 + bias
        return torch.einsum("abtg,tgd->abgd", scores.softmax(2), values).flatten(2)

    def forward(self, states: Tensor, marks: Tensor, spans: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        source, target, left, right = self.ends(self.reader(states, spans) + self.typed(labels)).split(WIDTH, dim=1)
        pairs = source[:, None] + target[None] + left[:, None] * right[None]
        pairs = functional.gelu(pairs + self.between(states, marks, spans, labels))
        pairs = pairs + self.mix(torch.cat([pairs, self._glance(pairs, states, spans)], dim=2))
        row, column, back, there, onward = self.neighbours(pairs).split([WIDTH] * 3 + [self.DETOUR] * 2, dim=2)
        # By way of a third span: the members of a list share their relations.
        detour = self.detour(torch.minimum(there[:, :, None], onward[None]).amax(1))
        scores = self.score(pairs + row.amax(1)[:, None] + column.amax(0)[None] + back.transpose(0, 1) + detour)
        return scores[..., : len(RELATION_LABELS)], scores[..., len(RELATION_LABELS) :]


class Network(nn.Module):
    def __init__(self, checkpoint: Checkpoint, weights: Mapping[str, NDArray[np.float32]]) -> None:
        super().__init__()
        self.encoder = Encoder(checkpoint, weights)
        self.spans = SpanHead(checkpoint.dimensions)
        self.pairs = PairHead(checkpoint.dimensions)
        # Only for training: asking each token what it is inside of teaches the encoder faster than spans alone.
        self.inside = nn.Linear(checkpoint.dimensions, len(SPAN_LABELS))
