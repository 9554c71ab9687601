"""Fills a store far faster than the pipeline would. docs/operating/scale.md says which parts of it are real."""

import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import islice, pairwise
from pathlib import Path
from uuid import UUID

import numpy as np
from django.db import transaction
from django.utils import timezone
from django_q.models import OrmQ

from accounts.actor import Actor
from accounts.services import ensure_actor
from benchmarks.scale.bulk_copy import copying, execute, indexes_afterwards
from benchmarks.scale.notes import AUTHORS, Note, notes
from benchmarks.scale.vectors import Vectors
from graph import evidence
from graph.extraction.findings import Findings, PassageInContext
from graph.extraction.rules import apply_rules
from graph.models import Entity
from memories import search_index
from memories.edges import detection
from memories.edges.storage import between
from memories.embeddings import embedder
from memories.embeddings.hub import E5_SMALL
from memories.models import Edge, EdgeType, Embedding, Kind, Memory, Strength
from themes import dreams
from themes.models import Dream, DreamStatus, Stage, Topic
from themes.review.models import Comparison
from themes.topics import packed
from training.findings import findings_of

LARGE, SMALL = "large", "small"
# The small workspace beside the large one has this share of its size.
SMALL_SHARE = 0.04
CHUNK = 1_000
# Edges join a memory to the nearest of this many before it.
WINDOW = 10_000
HISTORY = timedelta(days=3 * 365)
# Such mentions go to a name of their own, so a hub has more names than one.
UNSURE_SHARE = 0.1


def member(number: int = 0, workspace: str = LARGE) -> Actor:
    """The first owns the workspace, writes most, and has the most private notes."""
    return ensure_actor(workspace=workspace, user=f"member-{number}")


def _findings(note: Note, memory: Memory, rng: random.Random) -> Findings:
    found = findings_of(note.labelled, memory.occurred_at)
    for mention in found.mentions:
        mention.type_confidence = 0.7 if rng.random() < UNSURE_SHARE else 1
    return apply_rules(found, PassageInContext(memory.text, memory.occurred_at))


class _Loader:
    def __init__(self, workspace: str, size: int, source: Vectors) -> None:
        self.name, self.size, self.source = workspace, size, source
        self.members = [member(number, workspace) for number in range(AUTHORS)]
        self.workspace, self.rng, self.began = self.members[0].workspace, random.Random(0), timezone.now() - HISTORY
        self.loaded = 0
        self.memories: list[Memory] = []
        self.vectors: list[embedder.Vector] = []
        self.edge_counts: Counter[UUID] = Counter()

    def _memory(self, number: int, note: Note) -> Memory:
        labels, user, at = note.labels, self.members[note.author].user, self.began + HISTORY * number / self.size
        del labels["scope"]
        kind = self.rng.choices([Kind.FACT, Kind.DECISION, Kind.STATUS], [85, 10, 5])[0]
        owner = {"workspace": self.workspace, "author": user, "private_to": user if note.is_private else None}
        return Memory(text=note.text, kind=kind, occurred_at=at, created_at=at, **owner, **labels)

    def _edges(self, count: int) -> Iterator[Edge]:
        memories, vectors = self.memories, np.array(self.vectors)
        is_private = np.array([memory.private_to_id is not None for memory in memories])
        for row, cosines in enumerate(vectors[-count:] @ vectors.T, len(memories) - count):
            earlier = np.where(is_private[:row], 0, cosines[:row])
            related = np.flatnonzero(earlier >= detection.RELATED)
            for other in related[np.argsort(-earlier[related])[: detection.TOPICAL_EDGES]]:
                if self.edge_counts[memories[other].id] < 2 * detection.TOPICAL_EDGES:
                    self.edge_counts.update((memories[row].id, memories[other].id))
                    yield between(memories[row], memories[other], EdgeType.TOPICAL, detection.closeness(earlier[other]))
        for first, second in pairwise(memories[-count:]):
            if first.episode and first.episode == second.episode:
                yield between(second, first, EdgeType.EPISODIC)

    @transaction.atomic
    def _load(self, chunk: Sequence[Note]) -> None:
        read = self.source.of(chunk)
        chunk = chunk[: self.size - self.loaded]
        memories = [self._memory(number, note) for number, note in enumerate(chunk, self.loaded)]
        embeddings = [
            Embedding(memory=memory, model=E5_SMALL.name, vector=vector, word_bits=bits, **memory.layer.columns)
            for memory, (vector, bits) in zip(memories, read, strict=False)
        ]
        Memory.objects.bulk_create(memories)
        Strength.objects.bulk_create(Strength(memory=memory, workspace=self.workspace) for memory in memories)
        search_index.index(memories, embeddings)
        # Stand-ins of the right size, since reading a million would take hours.
        Topic.objects.bulk_create(
            Topic(memory=row.memory, vector=packed(np.tile(row.vector, 2)), **row.memory.layer.columns)
            for row in embeddings
        )
        found = {memory: _findings(note, memory, self.rng) for note, memory in zip(chunk, memories, strict=True)}
        evidence.add(found)
        self.loaded += len(memories)
        self.memories = [*self.memories, *memories][-WINDOW:]
        self.vectors = [*self.vectors, *(embedding.vector for embedding in embeddings)][-WINDOW:]
        Edge.objects.bulk_create(self._edges(len(memories)))
        compared = {"workspace": self.workspace, "began_at": timezone.now()}
        Comparison.objects.bulk_create(Comparison(memory=memory, area=memory.area, **compared) for memory in memories)

    def load(self) -> None:
        stream = notes(self.name)
        while self.loaded < self.size:
            self._load(list(islice(stream, CHUNK)))
            sys.stderr.write(f"Loaded {self.loaded:,} of {self.size:,}\n")


def load(size: int, cache: Path, embedded: int) -> None:
    with copying(), indexes_afterwards():
        _Loader(LARGE, size, Vectors(cache, embedded)).load()
        _Loader(SMALL, round(size * SMALL_SHARE), Vectors(cache, embedded)).load()


def derive() -> None:
    for workspace in (member(0, name).workspace for name in (LARGE, SMALL)):
        if not Entity.objects.filter(workspace=workspace).exists():
            with copying():
                evidence.resolve_again(workspace.id)
            execute("VACUUM ANALYZE")


def dream_first() -> None:
    """From grouping on: the stages before it only add edges, and the loader has stood in for that."""
    workspace = member().workspace
    if not workspace.dreams.exists():
        running = {"status": DreamStatus.RUNNING, "stage": Stage.GROUPING, "started_at": timezone.now()}
        Dream.objects.create(workspace=workspace, **running)
    while dreams.take_turn(workspace.id):
        pass
    OrmQ.objects.all().delete()
    execute("VACUUM ANALYZE")
