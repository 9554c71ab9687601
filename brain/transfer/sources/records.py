"""Ties a source's superseded decision records to their successors, in whichever import those came."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import PurePosixPath
from typing import TypedDict
from uuid import UUID

from django.db import transaction

from accounts.visibility import lock_workspace
from brain.transfer.importers.decisions.keys import answers_to
from brain.transfer.sources import edits
from memories.models import Memory
from memories.sources.models import Document, Source


class StoredRecord(TypedDict, total=False):
    """`Document.record`"""

    # The record's key in the graph. It is unique across sources, and survives a rename.
    key: str
    # What a link to it gives, such as "15-use-lucene".
    slug: str
    # The slug, number or title of its successor.
    wanted: str
    # What the record says of its end, for as long as the successor is not there.
    text: str
    ended: str


def awaited_key(wanted: str, source_id: UUID) -> str:
    return f"{wanted}~{source_id.hex[:8]}"


def _successor(document: Document, wanted: str, records: Sequence[Document]) -> Document | None:
    found = [each for each in records if each != document and answers_to((each.record or {})["slug"], wanted)]
    folder = PurePosixPath(document.path).parent
    near = [each for each in found if each.file == document.file and PurePosixPath(each.path).parent == folder]
    near = near or [each for each in found if PurePosixPath(each.path).parent == folder]
    # Every project has a record 15, so a bare number means the one in the same folder, or the only one.
    return next(iter(near or ([] if wanted.isdecimal() and len(found) > 1 else found)), None)


def _link(document: Document, record: StoredRecord, successor: Document | None) -> list[UUID]:
    key, text = awaited_key(record["wanted"], document.source_id), record["text"]
    ended = datetime.fromisoformat(record["ended"])
    if successor:
        key = (successor.record or {})["key"]
        if Memory.objects.filter(passage__document=successor, private_to=successor.private_to_id).exists():
            text = f"Superseded by {successor.title}"
        ended = successor.date if successor.date and successor.date > (document.date or ended) else ended
    present = document.passages.filter(is_present=True)
    if moved := list(present.exclude(ended_at=None).exclude(ended_at=ended).values_list("id", flat=True)):
        present.filter(id__in=moved).update(ended_at=ended)
        edits.settle(moved)
    changed = []
    for memory in Memory.objects.filter(passage__in=present, record__part="status"):
        values = {"record": (memory.record or {}) | {"successor": key}, "occurred_at": ended}
        is_rewritten = memory.previous_id or memory.updated_at
        if edits.apply(memory, values if is_rewritten else values | {"text": text}):
            changed.append(memory.id)
    return changed


def link(source: Source) -> list[UUID]:
    """Returns the memories that it changed, for `edits.embed`."""
    changed = []
    with transaction.atomic():
        lock_workspace(source.workspace_id)
        records = list(source.documents.filter(record__isnull=False, removed_at=None, private_to=source.private_to_id))
        for document in records:
            if document.record and (wanted := document.record.get("wanted")):
                changed += _link(document, document.record, _successor(document, wanted, records))
    return changed
