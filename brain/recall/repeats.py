"""Handles candidates on the same subject: repeats count once, and the later of two statements comes first."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from brain.recall.candidates import Candidate, vectors_of
from brain.recall.parsing import FIRST_PERSON
from brain.recall.question import Question
from brain.recall.signals import Column, Signals

# So many of the best candidates are compared with each other.
COMPARED = 8
# Cosines: above RELATED two memories may have the same subject, and above SAME_SUBJECT they do.
RELATED, SAME_SUBJECT = 0.82, 0.92
# In between, they do if each has at most this many words that the other lacks, or the later one reports a change.
OWN_WORDS = 2
# A reported change counts only in a text of at most this many words. In a longer one it could be about anything.
SHORT = 20
_CHANGE = re.compile(
    r"\b(now|no longer|any ?more|instead|from today|new|took over|(mov|chang|switch|replac|renam|updat|extend|shorten"
    r"|rais|lower|increas|reduc|postpon|reschedul|migrat)ed)\b",
    re.IGNORECASE,
)
# The earlier memory must match this share of the query's words, so that its subject is the one asked about.
ON_THE_QUERY = 0.6
# A later statement moves up by this many points at most.
REACH = 3.0
# A later statement does not overtake one that leads it by this many points for trust (see `beliefs`).
BETTER_FOUNDED = 0.5
# Seconds. Passages of one import differ slightly in time, which does not make one the later statement.
ONE_SITTING = 3_600


def _statement(memory: Candidate) -> tuple[object, ...]:
    """A key that is equal for repeats. The same words under another heading, or with another "I", are no repeat."""
    speaker = memory.author if FIRST_PERSON.search(memory.text) else None
    return memory.heading, memory.digest or " ".join(memory.text.casefold().split()).rstrip(".!"), speaker


def without_repeats(candidates: Sequence[Candidate], order: list[int], limit: int) -> dict[int, int]:
    """The first `limit` indexes in `order` that are no repeats, each with how many candidates say the same."""
    counts: dict[int, int] = {}
    said_by: dict[object, int] = {}
    for place in order:
        memory = candidates[place]
        keys = [_statement(memory), memory.id, *memory.corroborates]
        first = next((said_by[key] for key in keys if key in said_by), place)
        if first == place and len(counts) == limit:
            break
        counts[first] = counts.get(first, 0) + 1
        said_by |= dict.fromkeys(keys, first)
    return counts


def _is_restated(earlier: Candidate, later: Candidate, cosine: float) -> bool:
    if earlier.speaker != later.speaker or _statement(earlier) == _statement(later):
        return False
    if cosine >= SAME_SUBJECT:
        return True
    if later.digest or earlier.heading != later.heading:
        return False
    old, new = earlier.text_words, later.text_words
    return max(len(old - new), len(new - old)) <= OWN_WORDS or (len(new) <= SHORT and bool(_CHANGE.search(later.text)))


def restatements(
    question: Question, candidates: Sequence[Candidate], signals: Signals, scores: Column
) -> Iterator[tuple[int, int]]:
    """(Later, earlier) pairs of candidates' indexes where the later restates the earlier. Oldest pair first."""
    if question.time.past or question.time.stretches:
        return
    best = [place for place in np.argsort(-scores)[:COMPARED].tolist() if candidates[place].vector]
    if len(best := sorted(best, key=lambda place: candidates[place].at)) < 2:
        return
    vectors = vectors_of([candidates[place] for place in best])
    cosines = vectors @ vectors.T
    for first, second in np.argwhere(np.triu(cosines >= RELATED, 1)).tolist():
        old, new = best[first], best[second]
        earlier, later = candidates[old], candidates[new]
        if (
            later.at - earlier.at > (ONE_SITTING if later.episode and earlier.episode else 0)
            and set() < set(earlier.words).intersection(question.words) <= set(later.words)
            and signals["words"][old] >= ON_THE_QUERY
            and scores[old] - scores[new] < REACH
            and signals["beliefs"][old] - signals["beliefs"][new] < BETTER_FOUNDED
            and signals["mine"][new] >= signals["mine"][old]
            and _is_restated(earlier, later, cosines[first, second])
        ):
            yield new, old
