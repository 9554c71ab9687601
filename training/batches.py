"""Examples as the padded tensors that one step of training takes."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from graph import ontology
from graph.extraction.decoding import PHASES, RELATION_LABELS, SPAN_LABELS
from graph.extraction.tokens import WE, Tokens, tokenize
from training.augment import Augmenter
from training.labels import PRODUCT_KEY, Example, LabelledSpan

Batch = dict[str, Tensor]
# The pair head's cost grows with the cube of this.
MOST_SPANS = 28
FORGET_HINTS = 0.2
UNKNOWN = -1
# Where a clause starts and ends is debatable, so spans that nearly match it share some of its label.
CLAUSE_SMOOTHING = 0.15


def _inputs(tokens: Tokens) -> dict[str, np.ndarray]:
    return {"ids": tokens.ids, "features": tokens.features, "marks": tokens.marks, "candidates": tokens.candidates}


def _locate(example: Example, tokens: Tokens) -> dict[LabelledSpan, int]:
    """Each labelled span's place among the candidates. One that cuts a word or is too long has none."""
    places = {
        (tokens.offsets[first][0], tokens.offsets[last][1]): index
        for index, (first, last) in enumerate(tokens.candidates.tolist())
    }
    return {span: places[span.start, span.end] for span in example.spans if (span.start, span.end) in places}


def _span_targets(found: dict[LabelledSpan, int], tokens: Tokens) -> dict[str, np.ndarray]:
    wanted = np.zeros((len(tokens.candidates), len(SPAN_LABELS)), dtype=np.float32)
    inside = np.zeros((len(tokens.ids), len(SPAN_LABELS)), dtype=np.float32)
    for span, place in found.items():
        if span.type in ontology.CLAUSES:
            near = np.abs(tokens.candidates - tokens.candidates[place]).sum(1) <= 2
            wanted[near, SPAN_LABELS.index(span.type)] = CLAUSE_SMOOTHING / near.sum()
    for span, place in found.items():
        (first, last), label = tokens.candidates[place], SPAN_LABELS.index(span.type)
        wanted[place] = 0
        wanted[place, label] = 1 - CLAUSE_SMOOTHING * (span.type in ontology.CLAUSES)
        inside[first : last + 1, label] = 1
    wanted[:, 0] = 1 - wanted.sum(1)
    return {"wanted": wanted, "inside": inside}


def _must(must: bool | None) -> int:
    return UNKNOWN if must is None else must


def _pair_targets(example: Example, keys: list[str]) -> dict[str, np.ndarray]:
    """`stated` has a row for each pair of mentions of a relation: its number, the pair, label, phase and `must`."""
    mentions = defaultdict(list)
    for index, key in enumerate(keys):
        mentions[key].append(index)
    unrelated = np.zeros((MOST_SPANS, MOST_SPANS), dtype=bool)
    judged = slice(0 if example.product else 1, len(keys))
    unrelated[judged, judged] = True
    np.fill_diagonal(unrelated, val=False)
    related = {(each.source, each.target) for each in example.relations}
    related |= {(each.target, each.source) for each in example.relations if each.type in ontology.SYMMETRIC}
    for source, target in related | example.unjudged:
        unrelated[np.ix_(mentions[source], mentions[target])] = False
    stated: list[tuple[int, ...]] = []
    for number, relation in enumerate(example.relations, 1):
        pairs = list(product(mentions[relation.source], mentions[relation.target]))
        label = RELATION_LABELS.index("depends_on" if relation.type in ontology.NEEDS else relation.type)
        # A product that is named carries the relation itself, since a workspace may not know its product.
        pairs = [pair for pair in pairs if 0 not in pair] or pairs
        stated += [(number, *pair, label, PHASES.index(relation.phase), _must(relation.must)) for pair in pairs]
    return {"unrelated": unrelated, "stated": np.array(stated, dtype=np.int64).reshape(-1, 6)}


def _targets(example: Example, tokens: Tokens) -> dict[str, np.ndarray]:
    found = _locate(example, tokens)
    kept = list(found)[: MOST_SPANS - 1]
    # The product comes first. Each row is a span's first and last token, its candidate, its label and `must`.
    spans: list[tuple[int, ...]] = [(WE, WE, 0, SPAN_LABELS.index("Product"), UNKNOWN)]
    spans += [(*tokens.candidates[found[s]], found[s], SPAN_LABELS.index(s.type), _must(s.must)) for s in kept]
    pairs = _pair_targets(example, [PRODUCT_KEY, *(span.key for span in kept)])
    return _span_targets(found, tokens) | pairs | {"spans": np.array(spans, dtype=np.int64)}


def epoch(
    examples: list[Example], share: Callable[[Example], float], size: int, rng: random.Random
) -> list[list[Example]]:
    """Batches of `size` characters. A batch's texts are of roughly even length, which wastes less on padding."""

    def cut(drawn: list[Example]) -> Iterator[list[Example]]:
        start = filled = 0
        for end, example in enumerate(drawn, 1):
            if (filled := filled + len(example.text)) >= size or end == len(drawn):
                yield drawn[start:end]
                start, filled = end, 0

    drawn = [example for example in examples if rng.random() < share(example)]
    batches = list(cut(sorted(drawn, key=lambda example: len(example.text) * rng.uniform(0.7, 1.3))))
    rng.shuffle(batches)
    return batches


def varied_batch(examples: list[Example], tokenizer: Tokenizer, augmenter: Augmenter) -> Batch:
    rows = []
    for example in map(augmenter.vary, examples):
        tokens = tokenize(tokenizer, example.text, example.product, lambda: augmenter.rng.random() < FORGET_HINTS)
        rows.append(_inputs(tokens) | _targets(example, tokens))
    return {name: pad_sequence([torch.from_numpy(row[name]) for row in rows], batch_first=True) for name in rows[0]}
