"""Runs the trained network over one window of text."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from graph import ontology
from graph.extraction.decoding import PRODUCT_SPAN, ScoredRelation, ScoredSpan, pick_relations, pick_spans
from graph.extraction.tokens import tokenize
from graph.extraction.weights import BASE, Weights
from graph.extraction.windows import Place, split_context
from memories.embeddings.hub import open_session

# Doubtful mentions are kept: one counts where other memories name the same thing.
SPAN_FLOOR = 0.2
RELATION_FLOOR = 0.05


@dataclass(frozen=True)
class Prediction:
    # The first is the product, which has no place in the text.
    spans: list[ScoredSpan]
    places: list[Place]
    # The number of each span's sentence.
    sentences: list[int]
    relations: list[ScoredRelation]
    body_start: int

    def signals(self, relation: ScoredRelation) -> list[float]:
        """What a relation's confidence is worked out from. The trainer fits a weight to each."""
        indexes = relation.source, relation.target
        ends = [self.spans[index] for index in indexes]
        of_product = 0 in indexes
        return [
            1.0,
            math.log((relation.score + 1e-3) / (1 - relation.score + 1e-3)),
            sum(math.log(end.confidence) for end in ends),
            sum(math.log(end.labels.max()) for end in ends),
            not of_product and self.sentences[relation.source] != self.sentences[relation.target],
            of_product,
            of_product and relation.type in ontology.NEEDS,
            self.body_start > 0,
            relation.type in {"chosen_over", "supersedes"},
            any(end.label in ontology.CLAUSES for end in ends),
            math.log(len(self.spans)),
        ]


def _softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


class Predictor:
    def __init__(self, weights: Weights, models: Path) -> None:
        self.tokenizer = BASE.tokenizer(models)
        self.encoder = open_session(weights.encoder(models))
        self.span_head = open_session(weights.span_head)
        self.pair_head = open_session(weights.pair_head)

    def predict(self, text: str, product: str = "") -> Prediction:
        tokens = tokenize(self.tokenizer, text, product)
        spans = [PRODUCT_SPAN]
        relations: list[ScoredRelation] = []
        if len(tokens.candidates):
            inputs = {"ids": tokens.ids, "positions": np.arange(len(tokens.ids)), "features": tokens.features}
            states = self.encoder.run(None, {name: row[None] for name, row in inputs.items()})[0][0]
            (scores,) = self.span_head.run(None, {"states": states, "spans": tokens.candidates})
            spans += pick_spans(tokens.candidates, _softmax(scores), SPAN_FLOOR)
        if len(spans) > 1:
            ends = np.array([(span.first, span.last) for span in spans], dtype=np.int64)
            labels = np.stack([span.labels for span in spans])
            asked = {"states": states, "marks": tokens.marks, "spans": ends, "labels": labels}
            pair_scores, phases = self.pair_head.run(None, asked)
            relations += pick_relations(spans, _softmax(pair_scores), phases, RELATION_FLOOR)
        places = [(tokens.offsets[span.first][0], tokens.offsets[span.last][1]) for span in spans]
        sentences = [int(tokens.marks[: span.first + 1, 0].sum()) for span in spans]
        return Prediction(spans, places, sentences, relations, split_context(text).end())
