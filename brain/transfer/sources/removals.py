"""Ends the passages that a document no longer has. Their memories stay, as history."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from django.db import transaction

from accounts.visibility import lock_workspace
from brain.transfer.importers.batches import BatchResult
from brain.transfer.importers.options import Run
from brain.transfer.sources import edits, undo
from memories.edges.storage import between
from memories.imports.models import UndoStep
from memories.models import BELIEVED_STATUSES, Edge, EdgeType, Memory, Status
from memories.sources.models import Document, Passage
from memories.text.words import words_of

_AT_ONCE = 200
# How many new passages, nearest first, may be a paragraph's new wording.
_NEARBY = 50

# A passage that this import added, and its memory. In a dry run, neither is saved.
Added = tuple[Passage, Memory]


def _new_wordings(ended: Sequence[Memory], added: list[Added]) -> Iterator[tuple[Memory, Memory]]:
    """Pairs removed passages with their new wordings, to link them. A passage is retired with or without a pair."""
    rows = {passage.row: memory for passage, memory in added if passage.row}
    texts = [(passage.position, set(words_of(memory.text)), memory) for passage, memory in added if not passage.row]
    for old in ended:
        if old.passage and old.passage.row:
            yield from [(rows.pop(old.passage.row), old)] if old.passage.row in rows else []
        elif old.passage and texts:
            before, position = set(words_of(old.text)), old.passage.position
            near = sorted(texts, key=lambda each: abs(each[0] - position))[:_NEARBY]
            likeness, best = max(
                ((len(before & e[1]) / (len(before | e[1]) or 1), e) for e in near), key=lambda p: p[0]
            )
            if likeness >= 1 / 3:
                texts.remove(best)
                yield best[2], old


def _retire_some(run: Run, ids: Sequence[int], moment: datetime, added: list[Added]) -> BatchResult:
    passages = Passage.objects.filter(id__in=ids)
    believed = Memory.objects.visible_to(run.actor).filter(passage__in=ids, status__in=BELIEVED_STATUSES)
    ended = list(believed.select_related("passage").order_by("passage__position"))
    active = [memory for memory in ended if memory.status == Status.ACTIVE]
    pairs = list(_new_wordings(active, added))
    used = {new.id for new, _ in pairs}
    added[:] = [each for each in added if each[1].id not in used]
    if not run.upload.is_preview:
        UndoStep.objects.bulk_create(undo.passage_step(run.upload, passage) for passage in passages)
        passages.filter(ended_at=None).update(ended_at=moment)
        passages.update(is_present=False)
        # One that was taken back or deleted since it was added replaces nothing.
        still = set(Memory.objects.filter(id__in=used).values_list("id", "private_to"))
        edges = [between(new, old, EdgeType.SUPERSEDES) for new, old in pairs if (new.id, old.private_to_id) in still]
        for edge in edges:
            edge.reason, edge.author, edge.token = edits.EDITED, run.actor.user, run.actor.token
        Edge.objects.bulk_create(edges, ignore_conflicts=True)
        edits.settle(ids)
    return BatchResult(superseded=len(active), replaced=len(pairs), old_texts=[memory.text for memory in active])


def retire(run: Run, ids: Sequence[int], moment: datetime, added: list[Added]) -> BatchResult:
    batch, ids = BatchResult(), [each for each in ids if each not in run.moved]
    for start in range(0, len(ids), _AT_ONCE):
        with transaction.atomic():
            lock_workspace(run.actor.workspace.id)
            batch += _retire_some(run, ids[start : start + _AT_ONCE], moment, added)
    return batch


def remove_document(run: Run, document: Document, moment: datetime) -> BatchResult:
    batch = retire(run, list(document.passages.filter(is_present=True).values_list("id", flat=True)), moment, [])
    if not run.upload.is_preview:
        with transaction.atomic():
            undo.document_step(run.upload, document).save()
            Document.objects.filter(id=document.id).update(removed_at=moment, read_with=None)
    return batch
