"""Reading and removing sources."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from accounts.actor import Actor
from accounts.errors import ConflictError, ForbiddenError, NotFoundError
from accounts.visibility import lock_workspace
from memories import revisions
from memories.background import alone_with
from memories.models import Memory, MemoryQuerySet, Status
from memories.sources.models import Document, Passage, Source, SourceKind

_ERASED_AT_ONCE = 200


def count_of(rows: QuerySet[Any]) -> Coalesce:
    return Coalesce(Subquery(rows.order_by().values("workspace").annotate(count=Count("id")).values("count")), 0)


def _active(actor: Actor) -> MemoryQuerySet:
    return Memory.objects.visible_to(actor).filter(status=Status.ACTIVE)


def _documents(actor: Actor) -> QuerySet[Document]:
    """Even a title can tell too much, so only its importer sees a document of which they can read nothing."""
    readable = Memory.objects.visible_to(actor).filter(passage__document=OuterRef("id"))
    return Document.objects.visible_to(actor).filter(Q(imported_by=actor.user) | Exists(readable))


def list_sources(*, actor: Actor) -> QuerySet[Source]:
    """Each with `document_count` and `memory_count`. One that holds only somebody's private chats is theirs alone."""
    documents = _documents(actor).filter(source=OuterRef("id"))
    return (
        Source.objects.visible_to(actor)
        .filter(Exists(documents) | ~Q(problems={}))
        .annotate(
            document_count=count_of(documents.filter(removed_at=None)),
            memory_count=count_of(_active(actor).filter(passage__document__source=OuterRef("id"))),
        )
    )


def own_folders(*, actor: Actor) -> list[str]:
    """Where the plain folders that the actor imported lay, so that the command can tell which have been moved."""
    own = Document.objects.visible_to(actor).filter(source=OuterRef("id"), imported_by=actor.user)
    found = Source.objects.visible_to(actor).filter(Exists(own), kind__in=(SourceKind.FOLDER, SourceKind.FILES))
    return list(found.values_list("folder", flat=True))


def get_source(*, actor: Actor, source_id: UUID) -> Source:
    source = list_sources(actor=actor).filter(id=source_id).first()
    if source is None:
        raise NotFoundError("There is no such source.")
    return source


def list_documents(*, actor: Actor, source: Source, words: str = "") -> QuerySet[Document]:
    """Each with `memory_count`. Those that were removed come last."""
    found = _documents(actor).filter(source=source).select_related("source")
    if words:
        found = found.filter(Q(path__icontains=words) | Q(title__icontains=words))
    counted = found.annotate(memory_count=count_of(_active(actor).filter(passage__document=OuterRef("id"))))
    return counted.order_by(F("removed_at").desc(nulls_first=True), "path", "id")


def get_document(*, actor: Actor, document_id: UUID) -> Document:
    document = _documents(actor).select_related("source").filter(id=document_id).first()
    if document is None:
        raise NotFoundError("There is no such document.")
    return document


def memories_of(*, actor: Actor, document: Document) -> MemoryQuerySet:
    """In the order written, and then its history."""
    found = Memory.objects.visible_to(actor).filter(passage__document=document).for_display()
    return found.order_by("status", "passage__position", "created_at")


def _held_by(actor: Actor, source: Source) -> MemoryQuerySet:
    """The source's memories, without those that their authors have since made private."""
    found = Memory.objects.visible_to(actor).filter(passage__document__source=source)
    return found.filter(Q(private_to=None) | Q(passage__is_private=True))


def may_remove(actor: Actor, source: Source) -> bool:
    if not actor.can_write or actor.is_owner:
        return actor.can_write
    by_others = _held_by(actor, source).exclude(author=actor.user)
    return not by_others.exists() and not source.documents.exclude(imported_by=actor.user).exists()


def require_removing(actor: Actor, source: Source) -> None:
    actor.require_write()
    if not may_remove(actor, source):
        raise ForbiddenError("Others have imported into this source or corrected it, so only an owner may remove it.")


def remove_source(*, actor: Actor, source_id: UUID) -> None:
    """Deletes its memories, with their history. The lock is let go between batches, so other work gets its turn."""
    source = get_source(actor=actor, source_id=source_id)
    require_removing(actor, source)
    with alone_with(source.id) as is_alone:
        if not is_alone:
            raise ConflictError("This source is being imported: remove it when that has ended.")
        # If this is cut short, the next import must not take the files for unchanged and their passages for deleted.
        source.documents.update(read_with=None)
        while True:
            with transaction.atomic():
                lock_workspace(actor.workspace.id)
                if not (memories := list(_held_by(actor, source)[:_ERASED_AT_ONCE])):
                    source.delete()
                    return
                revisions.erase(memories)
                Passage.objects.filter(id__in=[m.passage_id for m in memories if m.passage_id], memories=None).delete()
