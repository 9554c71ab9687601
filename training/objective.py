"""What the network is asked to get right, as a loss for one batch."""

import torch
from torch import Tensor
from torch.nn import functional

from graph.extraction.decoding import SPAN_LABELS
from training.batches import UNKNOWN, Batch
from training.network import Network, rows_at

PAIR_WEIGHT = 1.3
SALIENCE_WEIGHT = 0.3
INSIDE_WEIGHT = 0.15


def _cost(logits: Tensor, wanted: Tensor) -> Tensor:
    return -(wanted * logits.log_softmax(-1)).sum(-1)


def _binary_cost(logits: Tensor, wanted: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, wanted.float(), reduction="none")


def _salience_cost(logits: Tensor, must: Tensor) -> Tensor:
    return SALIENCE_WEIGHT * _binary_cost(logits, must.clamp(min=0)) * (must != UNKNOWN)


def _guessed_labels(scores: Tensor, places: Tensor, spans: Tensor) -> Tensor:
    """What the pair head is told at run time: each span's likely labels, given that it is something."""
    labels = functional.pad(rows_at(scores.detach(), places)[..., 1:].softmax(2), (1, 0))
    labels[:, 0] = 0
    labels[:, 0, SPAN_LABELS.index("Product")] = 1
    return labels * (spans[..., :1] > 0)


def _stated_cost(stated: Tensor, relations: Tensor, phases: Tensor, salience: Tensor) -> Tensor:
    """Labels relate things, not mentions, so only the likeliest pair of mentions is scored for each relation."""
    number, source, target, label, phase, must = stated.unbind(2)
    pair = torch.arange(len(stated))[:, None], source, target
    costs = functional.cross_entropy(relations[pair].mT, label, reduction="none")
    rivals = costs.detach()[:, None].masked_fill(number[:, :, None] != number[:, None], torch.inf)
    is_best = (number > 0) & (costs.detach()[..., None] <= rivals).all(2)
    costs = costs + functional.cross_entropy(phases[pair].mT, phase, reduction="none")
    return ((costs + _salience_cost(salience[pair], must)) * is_best).sum()


def loss(network: Network, batch: Batch) -> Tensor:
    states = network.states(batch["ids"], batch["features"])
    scores, salience = network.spans(states, batch["candidates"])
    spans, (places, types, must) = batch["spans"][..., :2], batch["spans"][..., 2:].unbind(2)
    is_span = spans[..., 0] > 0
    total = _cost(scores, batch["wanted"]).sum() + (_salience_cost(salience.gather(1, places), must) * is_span).sum()
    inside = _binary_cost(network.inside(states) - 4, batch["inside"]).sum(2)
    total = total + INSIDE_WEIGHT * (inside * (batch["ids"] > 0)).sum()

    known = functional.one_hot(types, len(SPAN_LABELS)) * is_span[..., None]
    is_told = torch.rand_like(states[:, :1, :1]) < 0.5
    labels = torch.where(is_told, known, _guessed_labels(scores, places, spans))
    relations, phases, salience = network.pairs(states, batch["marks"], spans, labels)
    count = spans.shape[1]
    unrelated = -(relations.log_softmax(3)[..., 0] * batch["unrelated"][:, :count, :count]).sum()
    return total + PAIR_WEIGHT * (unrelated + _stated_cost(batch["stated"], relations, phases, salience))
