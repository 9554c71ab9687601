"""Keeps what an import changed, and takes it back."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db import models, transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.errors import ConflictError, NotFoundError
from accounts.visibility import lock_workspace
from brain.transfer.sources import edits, records
from memories import revisions
from memories.edges import succession
from memories.imports.models import Import, UndoStep
from memories.models import Edge, Memory, Scope
from memories.sources.models import Document, Passage, Source

KEPT_FOR = timedelta(days=30)
_OF_DOCUMENT = ("title", "date", "own_url", "record", "size", "digests", "read_with", "modified_at", "removed_at")
_OF_PASSAGE = ("document_id", "attributes", "position", "is_present", "is_private", "ended_at")


def document_step(upload: Import, document: Document) -> UndoStep:
    """Make it before the document is changed."""
    before = {name: getattr(document, name) for name in (*_OF_DOCUMENT, "source_id", "path", "file")}
    return UndoStep(upload=upload, document_id=document.id, before=None if document._state.adding else before)


def passage_step(upload: Import, passage: Passage, *, is_new: bool = False) -> UndoStep:
    before = None if is_new else {name: getattr(passage, name) for name in _OF_PASSAGE}
    return UndoStep(upload=upload, document_id=passage.document_id, passage=passage, before=before)


def row_step(upload: Import, added: models.Model) -> UndoStep:
    """For what an export added."""
    if isinstance(added, Memory):
        return UndoStep(upload=upload, memory=added)
    return UndoStep(upload=upload, before={"model": added._meta.label, "id": added.pk})


def forget_old_steps(source: Source) -> None:
    old = Import.objects.filter(source=source, created_at__lt=timezone.now() - KEPT_FOR)
    UndoStep.objects.filter(upload__in=old).delete()


def obstacle(upload: Import) -> str:
    """Why the import cannot be undone, or "" if it can."""
    if upload.due_at or upload.expires_at:
        return "This import has not ended yet."
    if upload.undone_at:
        return "This import has been undone already."
    if not upload.steps.exists():
        return f"This import changed nothing that can be undone, or is over {KEPT_FOR.days} days old."
    of_export = upload.steps.filter(document=None)
    if upload.updated and of_export.exists():
        return "This import carried an export's corrections and take-backs over to memories that were here before."
    later = UndoStep.objects.filter(upload__created_at__gt=upload.created_at)
    builders = Import.objects.filter(id__in=later.values("upload"), memories__in=of_export.values("memory"))
    if later.filter(document__in=upload.steps.values("document")).exists() or builders.exists():
        return "A later import changed the same documents: undo that one first."
    return ""


def _values(model: type[models.Model], before: Mapping[str, Any]) -> dict[str, Any]:
    fields = {field.attname: field for field in model._meta.concrete_fields}
    return {name: value if value is None else fields[name].to_python(value) for name, value in before.items()}


def _drop_new_passages(actor: Actor, steps: list[UndoStep]) -> None:
    """Deletes the passages that the import added. One that a person changed stays as history, to keep that change."""
    new = {step.passage_id for step in steps if step.passage_id and step.before is None}
    memories = Memory.objects.filter(passage__in=new).select_related("passage")
    erased, kept = [], new - {memory.passage_id for memory in memories}
    for memory in memories:
        is_as_imported = memory.passage and memory.passage.is_private == bool(memory.private_to_id)
        if is_as_imported and revisions.may_erase(actor, memory):
            erased.append(memory)
        elif memory.passage_id:
            kept.add(memory.passage_id)
    revisions.erase(erased)
    Passage.objects.filter(id__in=kept).update(is_present=False, ended_at=timezone.now())
    edits.settle(kept)
    Passage.objects.filter(id__in=new - kept).delete()


def _drop_exported(actor: Actor, steps: QuerySet[UndoStep]) -> None:
    """Deletes what an export added. A memory stays if somebody has since corrected it or made it private."""
    added = Memory.objects.visible_to(actor).filter(id__in=steps.values("memory"), passage=None)
    kept = set(added.exclude(correction=None).exclude(correction__in=added).values_list("id", flat=True))
    if not steps.filter(upload__private=True).exists():
        kept |= set(
            added.filter(exported_state__scope=Scope.SHARED).exclude(private_to=None).values_list("id", flat=True)
        )
    revisions.erase([memory for memory in added.exclude(id__in=kept) if revisions.may_erase(actor, memory)])
    for row in filter(None, steps.values_list("before", flat=True)):
        for each in apps.get_model(row["model"])._base_manager.filter(pk=row["id"]):
            each.delete()
            if isinstance(each, Edge):
                succession.settle([each.target_id])


def _restore(step: UndoStep) -> None:
    document = Document.objects.filter(id=step.document_id)  # type: ignore[misc]  # An export's steps never get here.
    if step.before is None:
        if not step.passage_id:
            document.filter(passages=None).delete()
            document.update(digests=[], read_with=None)
            document.exclude(passages__is_present=True).update(removed_at=timezone.now())
    elif step.memory_id:
        for memory in Memory.objects.filter(id=step.memory_id):
            edits.apply(memory, _values(Memory, step.before))
    elif step.passage_id:
        Passage.objects.filter(id=step.passage_id).update(**_values(Passage, step.before))
    elif "places" in step.before:
        edits.place(*step.before["places"])
    elif Source.objects.filter(id=step.before["source_id"]).exists():
        document.update(**_values(Document, step.before))


def undo_import(*, actor: Actor, import_id: UUID) -> None:
    """What it added is deleted, and what it replaced, retired or changed is as it was."""
    actor.require_write()
    with transaction.atomic():
        lock_workspace(actor.workspace.id)
        upload = Import.objects.visible_to(actor).filter(id=import_id).first()
        if upload is None:
            raise NotFoundError("There is no such import.")
        if cause := obstacle(upload):
            raise ConflictError(cause)
        _drop_exported(actor, upload.steps.filter(document=None))
        steps = list(upload.steps.exclude(document=None).order_by("-id"))
        _drop_new_passages(actor, steps)
        for step in steps:
            _restore(step)
        edits.settle({step.passage_id for step in steps if step.passage_id})
        upload.steps.all().delete()
        Import.objects.filter(id=upload.id).update(undone_at=timezone.now())
        # Forget the latest commit's date, or the older clone that Brain now matches would be refused as outdated.
        Source.objects.filter(imports=upload).update(edition=None)
    edits.embed([step.memory_id for step in steps if step.memory_id])
    if upload.source:
        edits.embed(records.link(upload.source))
