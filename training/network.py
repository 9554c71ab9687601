"""The extractor's network in torch: an encoder, a head that scores spans and a head that scores pairs of them.

Every tensor's first axis is the batch. A span of (0, 0) is padding.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from graph.extraction import tokens
from graph.extraction.decoding import PHASES, RELATION_LABELS, SPAN_LABELS
from memories.embeddings.hub import Checkpoint, Tensors
from training.encoder import DROPOUT, Encoder

WIDTH = 192
_NEVER = -1e4


def rows_at(table: Tensor, places: Tensor) -> Tensor:
    """For each text of the batch, its own rows of the table."""
    starts = torch.arange(table.shape[0])[:, None] * table.shape[1]
    return table.flatten(0, 1).index_select(0, (places + starts).flatten()).view(*places.shape, table.shape[2])


class SpanVectors(nn.Module):
    """A span's vector, from its first and last tokens, their outer neighbours, its mean and its length."""

    LENGTHS = 24

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.parts = nn.Linear(dimensions, 5 * WIDTH)
        self.length = nn.Embedding(self.LENGTHS, WIDTH)
        nn.init.normal_(self.length.weight, std=0.1)

    def forward(self, states: Tensor, spans: Tensor) -> Tensor:
        first, last = spans.clamp(min=1).unbind(2)
        opening, closing, before, after, inside = self.parts(states).split(WIDTH, dim=2)
        running = inside.cumsum(1)
        mean = (rows_at(running, last) - rows_at(running, first - 1)) / (last - first + 1)[..., None]
        edges = rows_at(opening, first) + rows_at(closing, last) + rows_at(before, first - 1) + rows_at(after, last + 1)
        return edges + mean + self.length((last - first).clamp(max=self.LENGTHS - 1))


class SpanHead(nn.Module):
    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.vectors = SpanVectors(dimensions)
        self.score = nn.Linear(WIDTH, len(SPAN_LABELS) + 1)
        # Nearly every span is nothing; starting from there saves the first epoch.
        self.score.bias.data[0] = 7.0

    def forward(self, states: Tensor, spans: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of each span's label, and of its salience."""
        scores = self.score(functional.gelu(self.vectors(states, spans)))
        return scores[..., :-1], scores[..., -1]


class Between(nn.Module):
    """What lies between each two spans: how far it is, its punctuation and its other spans."""

    def __init__(self) -> None:
        super().__init__()
        self.distance = nn.Embedding(14, WIDTH)
        self.mix = nn.Linear(2 * (2 * tokens.MARK_KINDS + len(SPAN_LABELS) + 3), WIDTH)
        self.register_buffer("steps", torch.tensor([0, 1, 2, 4, 8, 16]), persistent=False)
        nn.init.normal_(self.distance.weight, std=0.3)

    def forward(self, marks: Tensor, spans: Tensor, labels: Tensor) -> Tensor:
        first, last = spans[:, None, :, 0], spans[:, None, :, 1]
        first_down, last_down = first.transpose(1, 2), last.transpose(1, 2)
        leads = ((first_down < first) | ((first_down == first) & (last_down > last)))[..., None]
        left, right = torch.minimum(last_down, last)[..., None], torch.maximum(first_down, first)[..., None]
        places = torch.arange(marks.shape[1])
        passed = ((places > left) & (places <= right)).float() @ marks[:, None]
        others = ((first[:, None] > left) & (last[:, None] < right)).float() @ labels[:, None]
        rivals = [(others * labels[:, :, None]).sum(3), (others * labels[:, None]).sum(3), others.sum(3) / 2]
        found = 2 * torch.cat([passed, passed - 1, others, torch.stack(rivals, dim=3)], dim=3).clamp(0, 1)
        # The same marks mean other things when the source comes second.
        directed = torch.cat([found * leads, found * ~leads], dim=3)
        steps = (right - left > self.get_buffer("steps")).sum(3)
        return self.mix(directed) + self.distance(steps + 7 * leads[..., 0].long())


class PairHead(nn.Module):
    """Scores every ordered pair of spans. A pair attends to the text, then sees what else its two ends are part of."""

    GLANCES = 4
    DETOUR = 48

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.vectors = SpanVectors(dimensions)
        self.typed = nn.Linear(len(SPAN_LABELS), WIDTH)
        self.ends = nn.Sequential(nn.LayerNorm(WIDTH), nn.Dropout(DROPOUT), nn.Linear(WIDTH, 4 * WIDTH))
        self.between = Between()
        self.context = nn.Linear(dimensions, 2 * WIDTH)
        self.query = nn.Linear(WIDTH, WIDTH)
        # Each attention head starts out preferring a region (before both spans, between, after both), and words near
        # them.
        self.region = nn.Parameter(2 * torch.eye(3, self.GLANCES))
        self.reach = nn.Parameter(torch.tensor([1.0, 0.3, 1.0, 0.3]))
        self.mix = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.GELU())
        self.neighbours = nn.Linear(WIDTH, 3 * WIDTH + 2 * self.DETOUR)
        self.detour = nn.Linear(self.DETOUR, WIDTH)
        outputs = len(RELATION_LABELS) + len(PHASES) + 1
        self.score = nn.Sequential(nn.GELU(), nn.Dropout(DROPOUT), nn.Linear(WIDTH, outputs))
        nn.init.normal_(self.typed.weight, std=0.5)

    def _glance(self, pairs: Tensor, states: Tensor, spans: Tensor) -> Tensor:
        size = WIDTH // self.GLANCES
        keys, values = self.context(states).view(states.shape[0], -1, 2, self.GLANCES, size).unbind(2)
        query = self.query(pairs).view(pairs.shape[0], pairs.shape[1], pairs.shape[2], self.GLANCES, size)
        places = torch.arange(states.shape[1])
        passed = (places > spans[..., :1]).float()
        passed = (passed[:, :, None] + passed[:, None])[..., None]
        away = torch.maximum(spans[..., :1] - places, places - spans[..., 1:]).clamp(min=1).float().log()
        bias = (passed == torch.arange(3)).float() @ self.region
        bias = bias - torch.minimum(away[:, :, None], away[:, None])[..., None] * self.reach
        bias = bias + _NEVER * (states[:, None, None, :, :1] == 0)
        scores = torch.einsum("nabgd,ntgd->nabtg", query, keys) / 7 + bias
        return torch.einsum("nabtg,ntgd->nabgd", scores.softmax(3), values).flatten(3)

    def forward(self, states: Tensor, marks: Tensor, spans: Tensor, labels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logits of each pair's relation, its phase and its salience."""
        source, target, left, right = self.ends(self.vectors(states, spans) + self.typed(labels)).split(WIDTH, dim=2)
        pairs = source[:, :, None] + target[:, None] + left[:, :, None] * right[:, None]
        pairs = functional.gelu(pairs + self.between(marks, spans, labels))
        pairs = pairs + self.mix(torch.cat([pairs, self._glance(pairs, states, spans)], dim=3))
        row, column, back, there, onward = self.neighbours(pairs).split([WIDTH] * 3 + [self.DETOUR] * 2, dim=3)
        absent = _NEVER * (spans[..., :1] == 0)
        across = (row + absent[:, None]).amax(2)[:, :, None] + (column + absent[:, :, None]).amax(1)[:, None]
        # By way of a third span: the members of a list share their relations.
        detour = self.detour(torch.minimum((there + absent[:, None])[:, :, :, None], onward[:, None]).amax(2))
        scores = self.score(pairs + across + back.transpose(1, 2) + detour)
        return scores[..., : len(RELATION_LABELS)], scores[..., len(RELATION_LABELS) : -1], scores[..., -1]


class Network(nn.Module):
    def __init__(self, checkpoint: Checkpoint, weights: Tensors) -> None:
        super().__init__()
        self.encoder = Encoder(checkpoint, weights)
        self.spans = SpanHead(checkpoint.dimensions)
        self.pairs = PairHead(checkpoint.dimensions)
        # Only for training: asking each token what it is inside of teaches the encoder faster than spans alone.
        self.inside = nn.Linear(checkpoint.dimensions, len(SPAN_LABELS))

    def states(self, ids: Tensor, features: Tensor) -> Tensor:
        """Each token's vector, which is all zeros for padding."""
        return self.encoder(ids, features) * (ids > 0)[..., None]
