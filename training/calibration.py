"""Fits the relations' confidences: a logistic regression from the int8 network's signals, on teams it never saw."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from graph import ontology
from graph.extraction.predictor import Prediction, Predictor
from graph.extraction.weights import Weights
from training.documents import certainty
from training.labels import PRODUCT_KEY, Example
from training.scoring import overlap, triple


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


def _judged_relations(predictor: Predictor, example: Example) -> Iterator[tuple[list[float], float]]:
    prediction = predictor.predict(example.text, example.product)
    keys = list(_keys(example, prediction))
    wanted = {
        triple(relation.source, relation.type, relation.target): relation.certainty for relation in example.relations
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
            # What the document states elsewhere is true, though this passage may only imply it.
            elsewhere = certainty(source, kind, must=False) * ((source, target) in example.unjudged)
            yield prediction.signals(relation), wanted.get(triple(source, kind, target), elsewhere)


def calibrate(weights: Weights, models: Path, examples: list[Example]) -> None:
    predictor = Predictor(weights, models)
    rows = [row for example in examples for row in _judged_relations(predictor, example)]
    signals, right = np.array([row[0] for row in rows]), np.array([row[1] for row in rows])
    coefficients = np.zeros(signals.shape[1])
    for _ in range(25):
        guess = 1 / (1 + np.exp(-signals @ coefficients))
        curvature = (signals.T * (guess * (1 - guess))) @ signals + np.eye(len(coefficients))
        coefficients += np.linalg.solve(curvature, signals.T @ (right - guess) - coefficients)
    weights.calibration.write_text(json.dumps(coefficients.round(3).tolist()) + "\n", encoding="utf-8")
