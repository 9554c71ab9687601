"""The memories that retrieval found for a query, with all that the ranking needs to know of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from brain.recall.parsing import ParsedQuery
from memories.embeddings.embedder import Vector, likeness
from memories.text.words import words_of


class MentionedEntity(NamedTuple):
    """An entity as one memory mentions it."""

    id: str
    type: str
    name: str


class StatedRelation(NamedTuple):
    """A relation as one memory states it."""

    source: str
    type: str
    target: str
    ends: bool


@dataclass
class Candidate:
    id: str
    at: float
    episode: str
    # The two memories before it in its episode, the nearest first.
    before: list[str]
    heading: str
    # The start of the text. If the text is longer, `digest` is a hash of all of it.
    text: str
    digest: str | None
    # Who "I" means in the text. None for an imported memory.
    author: int | None
    # Earlier memories that say the same in other words.
    corroborates: list[str]
    importance: float
    confidence: float
    basis: str
    authority: str
    strength: float
    superseded: bool
    # Similarity to the query. None until the memory is embedded.
    cosine: float | None
    # Big-endian float16.
    vector: bytes | None
    word_bits: bytes | None
    # The query's words that the memory contains, and the memory's total number of words.
    words: list[str]
    length: int
    speaker: list[str]
    names: list[str]
    asks: bool
    periods: list[list[float]]
    things: list[MentionedEntity]
    claims: list[StatedRelation]
    # For each of the query's words, its cosine with the most similar word in the memory.
    likeness: Vector

    @cached_property
    def text_words(self) -> set[str]:
        return set(words_of(self.text))

    @classmethod
    def all_of(cls, rows: list[tuple[Any, ...]], query: ParsedQuery) -> list["Candidate"]:
        """From the rows of `sql.DESCRIBE`."""
        alike, found = np.zeros((len(rows), len(query.words)), np.float32), []
        for (*plain, periods, things, claims), own in zip(rows, alike, strict=True):
            stated = [StatedRelation(source, kind, target, end == "true") for source, kind, target, end in claims or ()]
            mentioned = [MentionedEntity(*each) for each in things or ()]
            found.append(cls(*plain, periods or [], mentioned, stated, own))  # type: ignore[call-arg]
        vectors = {n: word.vector for n, word in enumerate(query.words) if word.vector is not None}
        bits = {n: each.word_bits for n, each in enumerate(found) if each.word_bits}
        if vectors and bits:
            alike[np.ix_(list(bits), list(vectors))] = likeness(np.array(list(vectors.values())), list(bits.values()))
        return found


def vectors_of(embedded: Sequence[Candidate]) -> Vector:
    joined = b"".join(each.vector or b"" for each in embedded)
    return np.frombuffer(joined, ">f2").astype(np.float32).reshape(len(embedded), -1)


@dataclass(frozen=True)
class Bridge:
    """Joins a top match (`anchor`) to other memories (`members`) through something that the query did not name."""

    anchor: str
    members: list[str]
    # From 0 to 1: higher when fewer memories share it.
    strength: float
    why: str
    entity: str = ""


class Ended(NamedTuple):
    """A relation that no longer holds, with the memories that told of it."""

    source: str
    target: str
    type: str
    since: float
    until: float
    memories: list[str]


@dataclass
class Pool:
    candidates: list[Candidate]
    bridges: list[Bridge] = field(default_factory=list)
    ended: list[Ended] = field(default_factory=list)
