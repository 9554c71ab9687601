"""How likely the network is to be right: two logistic regressions over its scores, which the trainer fits."""

import math
from dataclasses import dataclass

from graph import ontology
from graph.extraction.decoding import SPAN_LABELS, ScoredRelation
from graph.extraction.predictor import Prediction

# Taken from a mention's log-odds, since a wrong entity does more harm than a missing one.
CAUTION = 1


def _log_odds(share: float) -> float:
    return math.log((share + 1e-3) / (1 - share + 1e-3))


def mention_signals(prediction: Prediction, index: int) -> list[float]:
    span = prediction.spans[index]
    return [
        1.0,
        _log_odds(span.confidence),
        _log_odds(float(span.labels.max())),
        _log_odds(span.salience),
        prediction.places[index][0] < prediction.body_start,
        *(span.label == label for label in SPAN_LABELS[1:]),
    ]


def relation_signals(prediction: Prediction, relation: ScoredRelation) -> list[float]:
    indexes = relation.source, relation.target
    ends = [prediction.spans[index] for index in indexes]
    of_product = 0 in indexes
    return [
        1.0,
        _log_odds(relation.score),
        sum(math.log(end.confidence) for end in ends),
        sum(math.log(end.labels.max()) for end in ends),
        not of_product and prediction.sentences[relation.source] != prediction.sentences[relation.target],
        of_product,
        of_product and relation.type in ontology.NEEDS,
        prediction.body_start > 0,
        relation.type in ontology.WEIGHED,
        any(end.label in ontology.CLAUSES for end in ends),
        math.log(len(prediction.spans)),
        math.log(relation.salience + 0.02),
    ]


def _likelihood(weights: list[float], signals: list[float], caution: float = 0) -> float:
    return 1 / (1 + math.exp(caution - sum(a * b for a, b in zip(weights, signals, strict=True))))


@dataclass(frozen=True)
class Calibration:
    """A weight for each signal."""

    mentions: list[float]
    relations: list[float]

    def of_mention(self, prediction: Prediction, index: int) -> float:
        """In a document, where the network is too sure of itself."""
        return _likelihood(self.mentions, mention_signals(prediction, index), CAUTION)

    def of_relation(self, prediction: Prediction, relation: ScoredRelation) -> float:
        return _likelihood(self.relations, relation_signals(prediction, relation))
