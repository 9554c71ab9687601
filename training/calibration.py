"""Fits the confidences of `graph.extraction.confidence` to the int8 network, on teams that it never saw."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from graph import ontology
from graph.extraction.confidence import mention_signals, relation_signals
from graph.extraction.predictor import Prediction, Predictor
from graph.extraction.weights import Weights
from training.labels import PRODUCT_KEY, Example
from training.scoring import overlap, triple

# What a relation is worth that a team would not miss, or that the document states in another passage.
MERELY_TRUE = 0.5

# Signals, and how right the finding was.
Row = tuple[list[float], float]


def _keys(example: Example, prediction: Prediction) -> Iterator[str]:
    """The key of the label that each found span matches, if any does."""
    yield PRODUCT_KEY
    for (start, end), span in zip(prediction.places[1:], prediction.spans[1:], strict=True):
        scores = [
            (overlap(example.text[start:end], example.text[label.start : label.end]), label.key)
            for label in example.spans
            if (label.type in ontology.CLAUSES) == (span.label in ontology.CLAUSES)
        ]
        score, key = max(scores, default=(0, ""))
        yield key if score >= 0.5 else ""


def _judged_mentions(example: Example, prediction: Prediction) -> Iterator[Row]:
    for index, (start, end) in enumerate(prediction.places[1:], 1):
        kind = prediction.spans[index].label
        is_right = any(
            overlap(example.text[start:end], example.text[label.start : label.end]) >= 0.5
            for label in example.spans
            if label.start < end and start < label.end and (kind == label.type or {kind, label.type} <= ontology.STACK)
        )
        yield mention_signals(prediction, index), is_right


def _judged_relations(example: Example, prediction: Prediction) -> Iterator[Row]:
    keys = list(_keys(example, prediction))
    worth = {
        triple(each.source, each.type, each.target): MERELY_TRUE if each.must is False else 1
        for each in example.relations
    }
    for relation in prediction.relations:
        source, target = keys[relation.source], keys[relation.target]
        kind = ontology.fit(
            relation.type, prediction.spans[relation.source].label, prediction.spans[relation.target].label
        )
        if (
            kind
            and (example.product or 0 not in (relation.source, relation.target))
            and not (source and source == target)
        ):
            elsewhere = MERELY_TRUE * ((source, target) in example.unjudged)
            yield relation_signals(prediction, relation), worth.get(triple(source, kind, target), elsewhere)


def _fit(rows: list[Row], damping: float) -> list[float]:
    signals, right = np.array([row[0] for row in rows]), np.array([row[1] for row in rows])
    weights = np.zeros(signals.shape[1])
    for _ in range(25):
        guess = 1 / (1 + np.exp(-signals @ weights))
        curvature = (signals.T * (guess * (1 - guess))) @ signals + damping * np.eye(len(weights))
        weights += np.linalg.solve(curvature, signals.T @ (right - guess) - damping * weights)
    return list(weights.round(3).tolist())


def calibrate(weights: Weights, models: Path, invented: list[Example], real: list[Example]) -> None:
    predictor = Predictor(weights, models)
    read = [(example, predictor.predict(example.text, example.product)) for example in (*real, *invented)]
    fitted = {
        # Damped more, since each type has a weight of its own and some types are rare.
        "mentions": _fit([row for each in read[: len(real)] for row in _judged_mentions(*each)], damping=5),
        "relations": _fit([row for each in read for row in _judged_relations(*each)], damping=1),
    }
    weights.calibration.write_text(json.dumps(fitted) + "\n", encoding="utf-8")
