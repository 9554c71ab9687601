"""The memories nearest in meaning to a vector, at a cost that stays flat as a workspace grows."""

import time
from functools import lru_cache
from typing import Any
from uuid import UUID

import numpy as np
from django.db import connection, transaction
from django.db.models import Expression, F, Q, QuerySet, Value
from django.db.models.functions import Cast
from pgvector import HalfVector
from pgvector.django import HalfVectorField, MaxInnerProduct

from accounts.visibility import Layer
from memories.embeddings.choice import Model
from memories.embeddings.embedder import Vector
from memories.models import Embedding

_INDEXES = """
FROM pg_index JOIN pg_class ON oid = indexrelid
WHERE indrelid = 'memories_embedding'::regclass AND indpred IS NOT NULL AND reltuples > 16000
"""
# Up to here a scan is as quick as the index, and cannot be crowded out by a larger workspace's vectors.
EXACT_UP_TO = 3_000
# The most vectors to scan exactly. It grows with the index, which is slow and misses rows when a workspace is only a
# small part of it.
SCAN_LIMIT = f"SELECT greatest(%(exact_up_to)s, least(coalesce(max(reltuples) / 16, 0), 12000))::int {_INDEXES}"
# How many candidates a search of 100,000 vectors keeps, and the most that pgvector allows. A larger index needs more.
BREADTH, WIDEST = 200, 1_000


def as_text(vector: Vector) -> str:
    """As a query's parameter. Five digits tell all half-precision numbers apart."""
    return f"[{','.join(['%.5g'] * len(vector))}]" % tuple(vector.astype(np.float16).tolist())


@lru_cache(maxsize=1)
def _indexed(period: float) -> float:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT coalesce(max(reltuples), 0) {_INDEXES}")
        return float(cursor.fetchone()[0])


def index_options() -> str:
    """Without them the index stops at its first 40 rows, however few pass the filters, and misses one in ten."""
    growth = max(_indexed(time.monotonic() // 600) / 100_000, 1) ** (1 / 3)
    breadth = min(round(BREADTH * growth), WIDEST)
    return f"SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL hnsw.ef_search = {breadth:d}"


def by_distance(rows: QuerySet[Embedding], vector: Expression, model: Model, *, exact: bool) -> QuerySet[Any]:
    """Nearest first, each with its `distance`. Unless `exact`, the rows must be shared, and `index_options` set."""
    sized = HalfVectorField(dimensions=model.dimensions)
    # The cast is the index's own expression, and adding 0 hides it from the planner.
    measured = rows.annotate(distance=MaxInnerProduct(Cast("vector", sized), Cast(vector, sized)))
    return measured.order_by(F("distance") + 0, "memory_id") if exact else measured.order_by("distance")


def _closest(rows: QuerySet[Embedding], vector: str, model: Model, count: int, *, exact: bool) -> dict[UUID, float]:
    found = by_distance(rows, Value(vector), model, exact=exact).values_list("memory_id", "distance")[:count]
    if exact:
        return {memory_id: -distance for memory_id, distance in found}
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        cursor.execute(index_options())
        return {memory_id: -distance for memory_id, distance in found}


class Nearest:
    """Searches what a layer sees, any number of times. `among` filters embeddings: `Q(memory__status="active")`."""

    def __init__(self, layer: Layer, model: Model, among: Q | None = None) -> None:
        self.model = model
        vectors = Embedding.objects.filter(model=model.name)
        with connection.cursor() as cursor:
            cursor.execute(SCAN_LIMIT, {"exact_up_to": EXACT_UP_TO})
            self.is_small = not vectors.in_layer(layer.shared)[cursor.fetchone()[0] :].exists()
        vectors = vectors.filter(among or Q())
        self.scanned = vectors.seen_from(layer) if self.is_small else vectors.in_layer(layer)
        self.indexed = None if self.is_small else vectors.in_layer(layer.shared)
        # The index holds shared rows only, so the reader's private rows are scanned and merged into its results.
        self.scans = self.is_small or layer.user_id is not None

    def to(self, vector: Vector | HalfVector, count: int) -> dict[UUID, float]:
        """Memories' ids with their cosines, nearest first."""
        text = vector.to_text() if isinstance(vector, HalfVector) else as_text(np.asarray(vector))
        found = _closest(self.scanned, text, self.model, count, exact=True) if self.scans else {}
        if self.indexed is not None:
            found |= _closest(self.indexed, text, self.model, count, exact=False)
        return dict(sorted(found.items(), key=lambda item: (-item[1], item[0]))[:count])
