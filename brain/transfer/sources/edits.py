"""Changes to stored memories that keep their ids, and with them their readings, fixes and edges."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db import connection, transaction

from accounts.visibility import lock_workspace
from memories import queue, search_index
from memories.edges import storage, succession
from memories.models import BELIEVED_STATUSES, Edge, EdgeType, Embedding, Memory

EDITED = "Its document was edited."
_INDEXED = {"text", "heading", "occurred_at", "metadata"}
_ONLY_LABELS = {"source", "external_id", "passage_id", "importance"}


def apply(memory: Memory, values: Mapping[str, Any]) -> dict[str, Any]:
    """Sets the values, and returns the old ones that changed. Needs the lock. Call `embed` after the transaction."""
    before = {name: getattr(memory, name) for name, value in values.items() if getattr(memory, name) != value}
    for name in before:
        setattr(memory, name, values[name])
    memory.save(update_fields=list(before))
    if before.keys() & _INDEXED:
        search_index.unindex(memory)
        search_index.index([memory], [])
    if before.keys() - _ONLY_LABELS and memory.status in BELIEVED_STATUSES:
        queue.enqueue([memory])
    return before


def embed(memory_ids: Collection[UUID]) -> None:
    """Recomputes the vectors that `apply` deleted. It runs outside the lock, since the model is slow."""
    memories = list(Memory.objects.filter(id__in=memory_ids, embeddings=None))
    if embeddings := search_index.try_embedding(memories):
        with transaction.atomic():
            lock_workspace(memories[0].workspace_id)
            changed = storage.changed_since_read([memory for memory in memories if memory.status in BELIEVED_STATUSES])
            left = set(Memory.objects.filter(id__in=memory_ids).values_list("id", flat=True)) - changed
            Embedding.objects.bulk_create((e for e in embeddings if e.memory_id in left), ignore_conflicts=True)


def place(passage_ids: Sequence[int], positions: Sequence[int]) -> None:
    """One statement, since a row added at the top of a long table moves all the others."""
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE memories_passage p SET position = new.position"
            " FROM unnest(%s::bigint[], %s::integer[]) AS new(id, position) WHERE p.id = new.id",
            [list(passage_ids), list(positions)],
        )


def settle(passage_ids: Collection[int]) -> None:
    """Under the lock: the memories of these passages end or hold again, as the passages now say."""
    ids = list(Memory.objects.filter(passage__in=passage_ids).values_list("id", flat=True))
    Edge.objects.filter(
        type=EdgeType.SUPERSEDES, reason=EDITED, target__in=ids, target__passage__is_present=True
    ).delete()
    succession.settle(ids)
