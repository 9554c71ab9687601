"""What speaks for each candidate. A signal is a number for each of them, and `ranking` weighs the signals."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from brain.recall.beliefs import belief_points
from brain.recall.candidates import Candidate, Pool, StatedRelation, vectors_of
from brain.recall.parsing import FIRST_PERSON, Asker
from brain.recall.question import Question
from graph.ontology import CLAUSES
from memories.text.words import words_of

Column = NDArray[np.float64]
Signals = dict[str, Column]

# The model's cosines lie close together: 0.7 for unrelated texts, 0.9 for a paraphrase.
UNRELATED, RELATED = 0.7, 0.9
# The likeness of two words that have nothing in common, and of a word with itself.
UNLIKE, ALIKE = 0.15, 0.62
# How much of a query word's weight goes only to that very word, and not to its like.
EXACT_SHARE = 0.2
# How much of a neighbour's words count as a memory's own, by its place in the episode. A question's count in full.
NEIGHBOURS = {-2: 0.8, -1: 0.7, 1: 0.7, 2: 0.6}
# An anchor that is this many points behind the best passes on about a third as much.
ANCHOR_DOUBT = 2


def _column(values: Iterable[float]) -> Column:
    return np.fromiter(values, np.float64)


@lru_cache(maxsize=10_000)
def _name_words(name: str) -> frozenset[str]:
    return frozenset(words_of(name))


def named_entities(question: Question, candidates: Sequence[Candidate]) -> set[str]:
    """The entities that the query names, whole or by a capitalised word."""
    words, capitalised = set(question.words), {term.word for term in question.terms if term.source.is_name}
    matched = (each for each in candidates if not words.isdisjoint(each.words))
    things = {thing for each in matched for thing in each.things if thing.type not in CLAUSES}
    whole = {thing for thing in things if words >= _name_words(thing.name) > set()}
    # With "Alex Petrov" found whole, "Alex" is no reason to think of Alex Lindqvist.
    capitalised -= {word for thing in whole for word in _name_words(thing.name)}
    return {thing.id for thing in things if thing in whole or capitalised & _name_words(thing.name)}


def word_matches(question: Question, candidates: Sequence[Candidate]) -> Column:
    """From 0 to 1 for each candidate and each term: whether it has that word, or one like it."""
    words = question.words
    exact = np.array([[word in each.words for word in words] for each in candidates], dtype=bool)
    alike = np.array([each.likeness for each in candidates])[:, [term.place for term in question.terms]]
    return np.where(exact, 1.0, (1 - EXACT_SHARE) * ((alike - UNLIKE) / (ALIKE - UNLIKE)).clip(0, 1))


def _whose(asker: Asker | None, memory: Candidate) -> float:
    """1 if it names the one who asks, 0.5 if they wrote it, and -1 if it is someone else's "I"."""
    if asker is None:
        return 0
    if asker.mention.search(memory.text):
        return 1
    if memory.author is None or memory.speaker:
        return 0
    return 0.5 if memory.author == asker.id else -bool(FIRST_PERSON.search(memory.text))


def _with_neighbours(candidates: Sequence[Candidate], matches: Column) -> Column:
    """A reply seldom repeats the words of the question that it answers."""
    places, widened = {each.id: n for n, each in enumerate(candidates)}, matches.copy()
    for steps in (1, 2):
        pairs = [
            (places[each.before[steps - 1]], n)
            for n, each in enumerate(candidates)
            if len(each.before) >= steps and each.before[steps - 1] in places
        ]
        if pairs:
            earlier, later = np.array(pairs).T
            onward = _column(1 if steps == 1 and candidates[n].asks else NEIGHBOURS[-steps] for n in earlier)
            widened[later] = np.maximum(widened[later], onward[:, None] * matches[earlier])
            widened[earlier] = np.maximum(widened[earlier], NEIGHBOURS[steps] * matches[later])
    return widened


def conversations(candidates: Sequence[Candidate]) -> set[str]:
    """The episodes that are no documents. Under a heading, a label such as "Cost:" is a speaker only if it recurs."""
    turns = Counter((each.episode, *each.speaker) for each in candidates if each.speaker)
    recurring = {turn[0] for turn, times in turns.items() if times > 1}
    return recurring | {each.episode for each in candidates if not each.heading}


def _behind_episode(candidates: Sequence[Candidate], spoken: set[str], scores: Column) -> Column:
    """A conversation keeps to one subject. The sections of a document do not."""
    best: dict[str, float] = {}
    for each, score in zip(candidates, scores.tolist(), strict=True):
        best[each.episode] = max(score, best.get(each.episode, score))
    return _column(
        best[each.episode] - score if each.episode and each.episode in spoken else 0
        for each, score in zip(candidates, scores, strict=True)
    )


def _unusual(candidates: Sequence[Candidate]) -> Column:
    """A bland text is close to every query and to every other candidate, so closeness to them all is marked down."""
    found = np.zeros(len(candidates))
    if embedded := {n: each for n, each in enumerate(candidates) if each.vector}:
        vectors = vectors_of(list(embedded.values()))
        typical = np.einsum("ij,j", vectors, vectors.mean(axis=0))
        found[list(embedded)] = (typical.mean() - typical) / (RELATED - UNRELATED)
    return found


def likeness_signals(question: Question, candidates: Sequence[Candidate]) -> Signals:
    matches = word_matches(question, candidates)
    cosines = np.array([each.cosine for each in candidates], dtype=np.float64)
    words = matches @ question.weights
    # Until a memory is embedded, its words are the best guess at its meaning.
    meaning = np.where(np.isnan(cosines), words, (cosines - UNRELATED) / (RELATED - UNRELATED))
    spoken = conversations(candidates)
    said_by = [each.speaker if each.episode in spoken else [] for each in candidates]
    speakers = {word for speaker in said_by for word in speaker}
    asked = [word for word in question.words if word in speakers]
    return {
        "meaning": meaning,
        "unusual": _unusual(candidates),
        "words": words,
        "neighbours": _with_neighbours(candidates, matches) @ question.weights - words,
        "episode": _behind_episode(candidates, spoken, meaning + words / 2),
        # Of two people in a question, the first is mostly the one whom it is about.
        "speaker": _column(0 if set(asked).isdisjoint(each) else 1 if asked[0] in each else 0.5 for each in said_by),
        "mine": _column(_whose(question.query.asker, each) for each in candidates),
        "length": np.log1p(np.minimum([each.length for each in candidates], 40)),
        "detail": np.log1p([len(set(each.names) - speakers) for each in candidates]),
        "beliefs": _column(map(belief_points, candidates)),
    }


def time_signals(question: Question, candidates: Sequence[Candidate]) -> Signals:
    time, moments = question.time, _column(each.at for each in candidates)
    fits = [_column(stretch.fit(each.at, each.periods) for each in candidates) for stretch in time.stretches]
    return {
        "time": np.max([np.zeros(len(candidates)), *fits], axis=0),
        "dated": _column(question.intent.asks_when and bool(each.periods) for each in candidates),
        "recent": time.present * (moments - moments.min()) / (np.ptp(moments) or 1),
    }


def bearing(question: Question, claim: StatedRelation, named: set[str]) -> int:
    """How much a stated relation has to do with the query."""
    return (claim.source in named) + (claim.target in named) + (claim.type in question.intent.relations)


def graph_signals(question: Question, candidates: Sequence[Candidate], named: set[str]) -> Signals:
    asked, answers = question.intent.relations, question.intent.answers
    relation, answer = np.zeros((2, len(candidates)))
    relation[[n for n, each in enumerate(candidates) for claim in each.claims if claim.type in asked]] = 1
    things = ((n, thing) for n, each in enumerate(candidates) for thing in each.things)
    answer[[n for n, thing in things if thing.type in answers and thing.id not in named]] = 1
    return {"relation": relation, "answer": answer}


def connection_signals(question: Question, pool: Pool, direct: Column) -> tuple[Signals, dict[int, str]]:
    """A memory that is connected to an anchor closes some of the gap to it, and more when it has what is asked for.

    Also gives, for each candidate that a bridge leads to, the phrase of its strongest one.
    """
    candidates, intent, scores, top = pool.candidates, question.intent, direct.tolist(), direct.max()
    places = {each.id: n for n, each in enumerate(candidates)}
    best = np.zeros((3, len(candidates)))
    strongest: dict[int, tuple[float, str]] = {}
    for bridge in pool.bridges:
        anchor = places[bridge.anchor]
        sure = math.exp((scores[anchor] - top) / ANCHOR_DOUBT)
        known = {thing.id for thing in candidates[anchor].things}
        for n in (places[id_] for id_ in bridge.members if id_ in places):
            memory, gap = candidates[n], sure * max(scores[anchor] - scores[n], 0)
            relates = any(c.type in intent.relations and bridge.entity in (c.source, c.target) for c in memory.claims)
            answers = any(thing.type in intent.answers and thing.id not in known for thing in memory.things)
            values = (gap * bridge.strength, gap * relates * bridge.strength**0.5, gap * answers * bridge.strength)
            best[:, n] = np.maximum(best[:, n], values)
            strongest[n] = max(strongest.get(n, (0, "")), (sum(values), bridge.why))
    signals = dict(zip(("connection", "onward relation", "onward answer"), best, strict=True))
    return signals, {n: why for n, (_, why) in strongest.items()}
