"""Turns the network's scores into spans and relations. The trainer uses the same code."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from graph import ontology
from graph.extraction.tokens import WE

ROLE = "Role"
SPAN_LABELS = ("", *ontology.ENTITY_TYPES, ROLE)
# The three kinds of need are one label, since the ends' types settle which it is.
RELATION_LABELS = (
    "",
    *(name for name in ontology.RELATION_TYPES if name == "depends_on" or name not in ontology.NEEDS),
)
PHASES = ("holds", "began", "ended")
_IS_CLAUSE = np.array([label in ontology.CLAUSES for label in SPAN_LABELS])
_IS_NAME = np.array([bool(label) and label not in ontology.CLAUSES for label in SPAN_LABELS])

Scores = NDArray[np.float32]


@dataclass(frozen=True)
class ScoredSpan:
    first: int
    last: int
    confidence: float
    # How likely each of SPAN_LABELS is, given that the span is something.
    labels: NDArray[np.float32]
    # How likely it is that a member of the team would miss it.
    salience: float = 1

    @property
    def label(self) -> str:
        return SPAN_LABELS[int(self.labels.argmax())]


PRODUCT_SPAN = ScoredSpan(WE, WE, 1.0, np.array([label == "Product" for label in SPAN_LABELS], dtype=np.float32))


@dataclass(frozen=True)
class ScoredRelation:
    source: int
    type: str
    target: int
    score: float
    phase: str
    salience: float


def _layer(candidates: NDArray[np.int64], scores: Scores, salience: Scores, floor: float) -> list[ScoredSpan]:
    """Picks the likeliest spans. Near-equal ones pool their scores: doubt about an edge is no doubt about the thing."""
    likely = np.flatnonzero(scores.sum(axis=1) > 0.01)
    candidates, scores, salience = candidates[likely], scores[likely], salience[likely]
    own, (firsts, lasts) = scores.sum(axis=1), candidates.T
    free = np.ones(len(own), dtype=bool)
    spans = []
    for index in np.argsort(-own, kind="stable"):
        if not free[index]:
            continue
        first, last = candidates[index]
        shared = np.minimum(lasts, last) - np.maximum(firsts, first) + 1
        joined = np.maximum(lasts, last) - np.minimum(firsts, first) + 1
        nested = (joined == last - first + 1) | (shared == last - first + 1)
        # "CFO of Stemwell" is a person and holds an organization.
        apart = nested & (own > 0.5) & (scores.argmax(axis=1) != scores[index].argmax())
        rivals = free & (shared > 0) & ~apart
        pooled = scores[rivals & (shared >= 0.4 * joined)].sum(axis=0)
        if pooled.sum() >= floor:
            confidence = min(float(pooled.sum()), 1.0)
            spans.append(ScoredSpan(int(first), int(last), confidence, pooled / pooled.sum(), float(salience[index])))
            free &= ~rivals
    return spans


def pick_spans(candidates: NDArray[np.int64], scores: Scores, salience: Scores, floor: float) -> list[ScoredSpan]:
    spans = [span for kind in (_IS_NAME, _IS_CLAUSE) for span in _layer(candidates, scores * kind, salience, floor)]
    return sorted(spans, key=lambda span: (span.first, -span.last))


def pick_relations(
    spans: list[ScoredSpan], scores: Scores, phases: Scores, salience: Scores, floor: float
) -> Iterator[ScoredRelation]:
    """For each ordered pair of spans, its likeliest relation. The ontology is applied later, to the settled types."""
    best = scores[:, :, 1:].argmax(axis=2) + 1
    for source, target in np.argwhere(scores[:, :, 1:].max(axis=2) >= floor).tolist():
        if source != target and ROLE not in (spans[source].label, spans[target].label):
            pair = source, target
            kind, score = RELATION_LABELS[best[pair]], float(scores[pair][best[pair]])
            yield ScoredRelation(source, kind, target, score, PHASES[int(phases[pair].argmax())], float(salience[pair]))
