"""A cross-encoder, which reads a query and a text together and scores how well the text fits the query."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
from django.conf import settings

from accounts.errors import UnavailableError
from brain.recall.excerpts import matched_span
from brain.recall.passages import passages_among
from brain.recall.ranking import Ranking
from memories.embeddings.embedder import embedder
from memories.embeddings.hub import Checkpoint, Tensors, open_session

logger = logging.getLogger(__name__)

MS_MARCO = Checkpoint(
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    layers=6,
    heads=12,
    dimensions=384,
    checksums={
        "model.safetensors": "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
        "tokenizer.json": "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
    },
)
# Longer queries and texts are cut, which bounds the time.
QUERY_TOKENS, TEXT_TOKENS = 48, 160
# The part that matched is judged as well as the whole text, in less time.
EXCERPT_CHARACTERS, HEADING_CHARACTERS = 240, 120
# What a point of recall's score is worth beside the reranker's.
RECALL_WEIGHT = 1.6
# Of recall's best TIED_AMONG, passages within TIED_WITHIN points of the first are read, if there are FEWEST_TIED.
TIED_AMONG, TIED_WITHIN, FEWEST_TIED = 5, 4, 4
# Also on two cores, where three texts then take the time of one and a half, and not of two.
MAX_THREADS = 4

Item = TypeVar("Item")
Result = TypeVar("Result")


def _with_segments(weights: Tensors) -> Tensors:
    """The graph's `features` then tell the text's tokens (1) from the query's (0)."""
    from memories.embeddings.onnx_bert import FEATURES

    segments = weights["embeddings.token_type_embeddings.weight"]
    return {**weights, FEATURES: segments - segments[0]}


def reranker_graph(models: Path) -> Path:
    return MS_MARCO.graph("reranker", models, _with_segments)


class Reranker:
    def __init__(self, models: Path) -> None:
        # The two checkpoints have the same tokenizer.
        self.tokenizer = embedder().tokenizer
        self.session = open_session(reranker_graph(models))

    def score(self, query: str, text: str, heading: str = "") -> float:
        """From about -11 for an unrelated text to 10 for a plain answer. Scores of two queries can be compared."""
        text = f"{heading}: {text}" if heading else text
        opening, *asked, closing = self.tokenizer.encode(query).ids
        first = [opening, *asked[:QUERY_TOKENS], closing]
        ids = np.array([[*first, *self.tokenizer.encode(text, add_special_tokens=False).ids[:TEXT_TOKENS], closing]])
        positions = np.arange(ids.size)[None]
        inputs = {"ids": ids, "positions": positions, "features": (positions >= len(first)).astype(np.int64)}
        return float(self.session.run(None, inputs)[0][0, 0, 0])


@cache
def reranker() -> Reranker:
    return Reranker(settings.MODELS_DIR)


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The models run outside Python's lock. Load one before, or each thread would load its own."""
    with ThreadPoolExecutor(MAX_THREADS) as threads:
        return list(threads.map(work, items))


def fits(ranking: Ranking, places: Sequence[int]) -> list[float]:
    """The reranker's score of each of those candidates. None is read twice for one ranking."""

    def read(place: int) -> float:
        memory = ranking.pool.candidates[place]
        start, end = matched_span(ranking.question, memory.text, EXCERPT_CHARACTERS) or (0, None)
        return model.score(ranking.question.query.text, memory.text[start:end], memory.heading[-HEADING_CHARACTERS:])

    if unread := [place for place in places if place not in ranking.fits]:
        model = reranker()
        ranking.fits.update(zip(unread, in_threads(read, unread), strict=True))
    return [ranking.fits[place] for place in places]


def break_ties(ranking: Ranking) -> Ranking:
    """Reads a document's passages that recall cannot tell apart, and deals their scores out again by how they fit."""
    passages = set(passages_among(ranking.pool.candidates))
    # The later of two statements stays above the earlier.
    passages -= {place for pair in (*ranking.replacements, *ranking.restatements) for place in pair}
    best, scores = list(ranking.best(TIED_AMONG)) if passages else [], ranking.scores.copy()
    tied = np.array([place for place in best if place in passages and scores[place] > scores[best[0]] - TIED_WITHIN])
    if len(tied) < FEWEST_TIED:
        return ranking
    try:
        read = fits(ranking, tied.tolist()) + RECALL_WEIGHT * scores[tied]
    except UnavailableError:
        logger.exception("Could not load the reranker; passages stay in recall's order")
        return ranking
    scores[tied[np.argsort(-read, kind="stable")]] = ranking.scores[tied]
    return replace(ranking, scores=scores)
