"""What the network is asked to get right, as a loss for one example."""

import random
from collections import defaultdict
from itertools import product

import torch
from torch import Tensor
from torch.nn import functional

from graph import ontology
from graph.extraction.decoding import PHASES, PRODUCT_SPAN, RELATION_LABELS, SPAN_LABELS
from graph.extraction.tokens import WE, Tokens
from training.labels import PRODUCT_KEY, Example, LabelledSpan
from training.network import Network

IGNORED = -100
# Where a clause starts and ends is debatable, so spans that nearly match it share some of its label.
CLAUSE_SMOOTHING = 0.15
PAIR_WEIGHT = 1.3


def _locate(example: Example, tokens: Tokens) -> dict[LabelledSpan, int]:
    """Each labelled span's place among the candidates. One that cuts a word or is too long has none."""
    places = {
        (tokens.offsets[first][0], tokens.offsets[last][1]): index
        for index, (first, last) in enumerate(tokens.candidates.tolist())
    }
    return {span: places[span.start, span.end] for span in example.spans if (span.start, span.end) in places}


def _span_targets(found: dict[LabelledSpan, int], candidates: Tensor) -> Tensor:
    targets = torch.zeros(len(candidates), len(SPAN_LABELS))
    for span, place in found.items():
        if span.type in ontology.CLAUSES:
            near = (candidates - candidates[place]).abs().sum(1) <= 2
            targets[near, SPAN_LABELS.index(span.type)] = CLAUSE_SMOOTHING / near.sum()
    for span, place in found.items():
        targets[place] = 0
        targets[place, SPAN_LABELS.index(span.type)] = 1 - CLAUSE_SMOOTHING * (span.type in ontology.CLAUSES)
    targets[:, 0] = 1 - targets.sum(1)
    return targets


def _pair_loss(example: Example, spans: list[LabelledSpan], relations: Tensor, phases: Tensor) -> Tensor:
    """Labels relate things, not mentions, so only the likeliest pair of mentions is scored for each relation."""
    mentions = defaultdict(list)
    for index, span in enumerate(spans):
        mentions[span.key].append(index)
    wanted = torch.zeros(len(spans), len(spans), dtype=torch.long).fill_diagonal_(IGNORED)
    if not example.product:
        wanted[0] = wanted[:, 0] = IGNORED
    for source, target in {*example.unjudged, *((relation.source, relation.target) for relation in example.relations)}:
        for pair in product(mentions[source], mentions[target]):
            wanted[pair] = IGNORED
    wanted_phases = torch.full_like(wanted, IGNORED)
    doubt = torch.zeros(wanted.shape)
    likelihood = relations.detach().log_softmax(2).numpy()
    for relation in example.relations:
        pairs = list(product(mentions[relation.source], mentions[relation.target]))
        if relation.type in ontology.SYMMETRIC:
            for first, second in pairs:
                wanted[second, first] = IGNORED
        if pairs:
            label = RELATION_LABELS.index("depends_on" if relation.type in ontology.NEEDS else relation.type)
            # A product that is named carries the relation itself, since a workspace may not know its product.
            best = max(pairs, key=lambda pair: (0 not in pair, likelihood[pair][label]))
            wanted[best], wanted_phases[best] = label, PHASES.index(relation.phase)
            doubt[best] = 1 - relation.certainty

    def cost(guessed: Tensor, labels: Tensor) -> Tensor:
        return functional.cross_entropy(guessed.permute(0, 2, 1), labels, reduction="none")

    of_relations = (1 - doubt) * cost(relations, wanted) + doubt * cost(relations, torch.zeros_like(wanted))
    return PAIR_WEIGHT * (of_relations + cost(phases, wanted_phases)).sum()


def loss(network: Network, example: Example, tokens: Tokens, states: Tensor, rng: random.Random) -> Tensor:
    candidates, found = torch.from_numpy(tokens.candidates), _locate(example, tokens)
    states = functional.dropout(states, 0.1, network.training)
    scores = network.spans(states, candidates)
    total = functional.cross_entropy(scores, _span_targets(found, candidates), reduction="sum")

    inside = torch.zeros(len(states), len(SPAN_LABELS))
    for span, place in found.items():
        first, last = tokens.candidates[place]
        inside[first : last + 1, SPAN_LABELS.index(span.type)] = 1
    total = total + 0.15 * functional.binary_cross_entropy_with_logits(
        network.inside(states) - 4, inside, reduction="sum"
    )

    if not found:
        return total
    places = torch.tensor(list(found.values()))
    labels = functional.one_hot(torch.tensor([SPAN_LABELS.index(span.type) for span in found]), len(SPAN_LABELS))
    if rng.random() < 0.5:
        # At run time the pair head also gets the span head's doubtful spans, so train it on those too.
        labels = functional.pad(scores[places, 1:].detach().softmax(1), (1, 0))
    ends = torch.cat([torch.tensor([[WE, WE]]), candidates[places]])
    labels = torch.cat([torch.from_numpy(PRODUCT_SPAN.labels)[None], labels.float()])
    relations, phases = network.pairs(states, torch.from_numpy(tokens.marks), ends, labels)
    return total + _pair_loss(example, [LabelledSpan(0, 0, "Product", PRODUCT_KEY), *found], relations, phases)
