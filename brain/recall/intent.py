"""What an English query asks for, in the ontology's terms. A linear model reads it from its words and vector.

`training/intent` holds the examples that it learnt from.
"""

from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from graph.ontology import NEEDS
from memories.embeddings.embedder import Vector
from memories.text.words import tokens_of

WEIGHTS_FILE = Path(__file__).with_name("intent.npz")
# A label counts from this probability on.
LIKELY = 0.3
# A wrong kind of answer does more harm than none, so these need more.
LIKELY_ANSWER, LIKELY_TIME = 0.5, 0.65
# Further on, a query is a pasted task, which has the words of every topic.
READ_CHARACTERS = 300

# The types of relation that each topic is about.
TOPICS: dict[str, set[str]] = {
    "breaks": {*NEEDS, "part_of", "includes"},
    "dependents": {*NEEDS},
    "needs": {*NEEDS},
    "risks": {"threatens", "mitigates"},
    "reasons": {"chosen_over", "supersedes", "informs", "affects"},
    "replaced": {"supersedes", "chosen_over"},
    "competes": {"competes_with"},
    "parts": {"part_of"},
    "whole": {"part_of"},
    **{name: {name} for name in "owns works_at requests uses includes introduced measures targets acquires".split()},
    "none": set(),
}
# The types of entity that each kind of answer may have.
ANSWERS: dict[str, set[str]] = {
    "Person": {"Person", "Organization"},
    "Team": {"Organization"},
    "Customer": {"Organization", "Segment", "Person"},
    "Feature": {"Feature", "Product"},
    "Vendor": {"Integration", "Technology"},
    **{name: {name} for name in "Component Technology Segment Plan Competitor Metric Risk Channel Decision".split()},
    "none": set(),
}


@dataclass(frozen=True)
class Intent:
    # The likeliest of `TOPICS`.
    topic: str = "none"
    relations: frozenset[str] = frozenset()
    answers: frozenset[str] = frozenset()
    # "named" if it asks for all that a named thing is related to, and "ours" if for all of a kind that the team has.
    scope: str = "none"
    # The probability of both the topic and the scope.
    sureness: float = 0
    # The probability of each form of answer: "number" (a count, price or version), "time", "explanation" and "other".
    forms: dict[str, float] = field(default_factory=dict)
    asks_when: bool = False


@cache
def _weights() -> dict[str, Any]:
    with np.load(WEIGHTS_FILE) as arrays:
        return dict(arrays)


def _likely(head: str, inputs: Vector, least: float = LIKELY) -> dict[str, float]:
    """Labels with their probabilities, the likeliest first."""
    weights, labels = _weights()[head], _weights()[f"{head}_labels"]
    scores = inputs @ weights[:-1] + weights[-1]
    chances = np.exp(scores - np.logaddexp.reduce(scores))
    return {str(labels[n]): float(chances[n]) for n in np.argsort(-chances) if chances[n] >= least} or {"none": 0}


@cache
def set_words() -> frozenset[str]:
    """The words in which the examples ask for a set."""
    return frozenset(_weights()["set_words"].tolist())


def phrases_of(query: str) -> set[str]:
    """Its words, and each two that follow one another."""
    tokens = tokens_of(query[:READ_CHARACTERS])
    return {*tokens, *map(" ".join, pairwise(tokens))}


def intent_of(query: str, vector: Vector) -> Intent:
    """`vector` is the default embedding model's."""
    tokens = phrases_of(query)
    inputs = np.r_[vector, [word in tokens for word in _weights()["vocabulary"].tolist()]]
    topics, scopes, forms = _likely("topic", inputs), _likely("scope", inputs), _likely("form", inputs, least=0)
    topic, scope, asks_when = next(iter(topics)), next(iter(scopes)), forms["time"] >= LIKELY_TIME
    # "When did she join?" has the words of a question for a person.
    answers = {} if asks_when else _likely("answer", inputs, LIKELY_ANSWER)
    relations = frozenset(kind for each in topics for kind in TOPICS[each])
    types = frozenset(kind for each in answers for kind in ANSWERS[each])
    return Intent(topic, relations, types, scope, topics[topic] * scopes[scope], forms, asks_when)
