"""Whether the best sentences answer the question, or only speak of its subject.

The weights come from a logistic regression on the questions of `benchmarks/answers`, rounded.
"""

from collections.abc import Sequence
from statistics import mean, median

import numpy as np

from brain.recall.answers.amounts import amount_missing
from brain.recall.answers.quotes import Excerpt, ScoredQuote
from brain.recall.ranking import Ranking
from brain.recall.signals import word_matches
from graph.ontology import CLAUSES
from memories.text.words import with_parts, words_of

WEIGHTS = {
    "odds": 0.13,
    "fit": 0.13,
    "stands out": 0.28,
    "least known word": 2.2,
    "explains": 1.9,
    "echo": -2,
    "amount missing": -3.5,
    "name missing": -1.4,
    "names nothing": -1.1,
}
# From this sum on, Brain answers. It declines four in five of the unanswerable questions there.
ENOUGH = 0.3
# In a small workspace all the other memories are unrelated, which says little for the best one.
MOST_AHEAD = 6
# A longer answer is no amount, even if a number stands in it.
AMOUNT_WORDS = 12


def evidence(
    ranking: Ranking, excerpts: Sequence[Excerpt], quotes: Sequence[ScoredQuote], product: str
) -> dict[str, float]:
    question, candidates, found = ranking.question, ranking.pool.candidates, quotes[0].found.text
    matches, best = word_matches(question, candidates), candidates[quotes[0].excerpt.recalled.place]
    # A document calls its own product "we".
    matches[:, np.isin(question.words, words_of(with_parts(product)))] = 1
    # A document says what it is about once, and not in each of its paragraphs.
    in_document = matches[[each is best or "" != each.episode == best.episode for each in candidates]].max(axis=0)
    top = max(each.recalled.score for each in excerpts)
    behind = [top - each.recalled.score for each in excerpts] + [MOST_AHEAD] * (4 - len(excerpts))
    return {
        "odds": max(each.found.odds for each in quotes),
        "fit": max(each.fit for each in quotes),
        "stands out": min(median(behind), MOST_AHEAD),
        "least known word": min(matches.max(axis=0), default=0),
        # Such an answer is a clause or several, which the span finder underrates.
        "explains": question.intent.forms.get("explanation", 0),
        # Words that only repeat the question answer nothing.
        "echo": mean([word in question.words for word in words_of(found)] or [1]),
        "amount missing": amount_missing(question.intent, found if len(found.split()) <= AMOUNT_WORDS else ""),
        "name missing": any(term.source.is_name and in_document[n] < 1 for n, term in enumerate(question.terms)),
        # A person, a vendor or a plan was asked for, and those have names.
        "names nothing": bool(question.intent.answers - CLAUSES) and found.islower(),
    }


def is_enough(found: dict[str, float]) -> bool:
    return sum(WEIGHTS[name] * value for name, value in found.items()) >= ENOUGH
