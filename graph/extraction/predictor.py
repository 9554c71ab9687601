"""Runs the trained network over one window of text."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession

from graph.extraction.decoding import PRODUCT_SPAN, ScoredRelation, ScoredSpan, pick_relations, pick_spans
from graph.extraction.tokens import load_tokenizer, tokenize
from graph.extraction.weights import Weights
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


def _run(session: InferenceSession, **inputs: np.ndarray) -> list[np.ndarray]:
    """The graphs take batches, and this is a batch of one."""
    return [output[0] for output in session.run(None, {name: value[None] for name, value in inputs.items()})]


class Predictor:
    def __init__(self, weights: Weights, models: Path) -> None:
        self.tokenizer = load_tokenizer(models)
        self.encoder = open_session(weights.encoder(models))
        self.span_head = open_session(weights.span_head)
        self.pair_head = open_session(weights.pair_head)

    def predict(self, text: str, product: str = "") -> Prediction:
        tokens = tokenize(self.tokenizer, text, product)
        spans = [PRODUCT_SPAN]
        relations: list[ScoredRelation] = []
        if len(tokens.candidates):
            positions = np.arange(len(tokens.ids))
            (states,) = _run(self.encoder, ids=tokens.ids, positions=positions, features=tokens.features)
            scores, salience = _run(self.span_head, states=states, spans=tokens.candidates)
            spans += pick_spans(tokens.candidates, scores, salience, SPAN_FLOOR)
        if len(spans) > 1:
            ends = np.array([(span.first, span.last) for span in spans], dtype=np.int64)
            labels = np.stack([span.labels for span in spans])
            scores, phases, salience = _run(
                self.pair_head, states=states, marks=tokens.marks, spans=ends, labels=labels
            )
            relations += pick_relations(spans, scores, phases, salience, RELATION_FLOOR)
        places = [(tokens.offsets[span.first][0], tokens.offsets[span.last][1]) for span in spans]
        sentences = [int(tokens.marks[: span.first + 1, 0].sum()) for span in spans]
        return Prediction(spans, places, sentences, relations, split_context(text).end())
