"""Goes through an import's files and keeps its report, in a worker or in the command."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from django.db import transaction
from django.utils import timezone

from accounts.common.outages import outage_behind
from accounts.common.secrets import mask_notice, mask_secrets, masked_kinds
from accounts.errors import BrainError, ForbiddenError
from brain.transfer.importers.batches import COUNTS, PLACE, SHOWN, BatchResult
from brain.transfer.importers.options import Run
from brain.transfer.sources import date_order, edits, records, undo
from brain.transfer.sources.files import sync_file
from brain.transfer.sources.plan import PATIENCE
from memories.imports.models import FileState, Import, ImportChunk, ImportFile
from memories.models import Memory
from memories.sources.models import Source

_PREVIEW_CHARACTERS = 500


def _first(*texts: str) -> list[str]:
    return [mask_secrets(text.replace("\0", "").encode(errors="replace").decode()) for text in islice(texts, SHOWN)]


@transaction.atomic
def record(upload: Import, row: ImportFile, batch: BatchResult) -> None:
    # A worker that lost its lock finds that another has moved on, and counts nothing twice.
    unchanged = ImportFile.objects.filter(id=row.id, position=row.position, state=FileState.WAITING)
    row.position += batch.entries
    if batch.ends_member:
        row.members_read, row.member_start = row.members_read + 1, row.position
    for name in COUNTS:
        setattr(row, name, getattr(row, name) + getattr(batch, name))
    row.problems, row.notes = _first(*row.problems, *batch.problems), _first(*dict.fromkeys(row.notes + batch.notes))
    row.problem_count += len(batch.problems)
    for name, texts in (("added", batch.new_texts), ("superseded", batch.old_texts)) if upload.is_preview else ():
        row.preview[name] = [text[:_PREVIEW_CHARACTERS] for text in [*row.preview.get(name, ()), *texts][:SHOWN]]
    if batch.is_last:
        done = FileState.REMOVED if row.is_gone else FileState.LEFT_OUT if batch.is_left_out else FileState.READ
        row.state = FileState.FAILED if row.problem_count else done
    names = (*PLACE, *COUNTS, "problems", "problem_count", "notes", "preview", "state")
    if unchanged.update(**{name: getattr(row, name) for name in names}):
        if batch.memory_ids and not upload.is_preview:
            upload.memories.add(*Memory.objects.filter(id__in=batch.memory_ids).only("id"))
        upload.attempts, upload.expires_at = 0, upload.expires_at and timezone.now() + PATIENCE
        upload.save(update_fields=["attempts", "expires_at"])


def begin(run: Run, rows: list[ImportFile]) -> None:
    """Before the first file is read. A preview keeps nothing, so it does this at each turn."""
    upload, readable = run.upload, [row for row in rows if not row.is_gone and row.name in run.names]
    if upload.is_preview or not any(row.position for row in rows):
        afresh = not run.source._state.adding and not run.source.documents.exclude(file__in=run.names).exists()
        orders = (order for row in readable for order in date_order.shown_by(run.file(row)))
        date_order.learn(run, orders, afresh=afresh and not upload.unchanged_files)


def _with_mask_notices(batches: Iterator[BatchResult]) -> Iterator[BatchResult]:
    while True:
        # The block must not include the `yield`, during which the caller does other work.
        with masked_kinds() as kinds:
            batch = next(batches, None)
        if batch is None:
            return
        yield replace(batch, notes=[*batch.notes, mask_notice(kinds)]) if kinds else batch


def read_row(run: Run, row: ImportFile) -> Iterator[None]:
    """Stops after each batch, where the caller may leave off."""
    upload = run.upload
    try:
        if (upload.token and upload.token.revoked_at) or not run.actor.user.is_active:
            raise ForbiddenError("The uploader's access ended before this file was read.")
        for batch in _with_mask_notices(sync_file(row, run)):
            record(upload, row, batch)
            yield
    except BrainError as error:
        if outage_behind(error):
            raise
        record(upload, row, BatchResult(is_last=True, problems=[str(error)]))
        yield


def finish(upload: Import) -> None:
    """After the last file."""
    if upload.source and not upload.is_preview:
        edits.embed(records.link(upload.source))
        undo.forget_old_steps(upload.source)
    with transaction.atomic():
        for source in (
            Source.objects.select_for_update(of=["self"]).filter(imports=upload) if not upload.is_preview else ()
        ):
            problems = source.problems | dict(upload.files.values_list("name", "problems"))
            source.problems = {name: found[:3] for name, found in problems.items() if found}
            source.imported_at = timezone.now()
            source.save(update_fields=["problems", "imported_at"])
        Import.objects.filter(id=upload.id).update(due_at=None, expires_at=None)
        # The uploaded bytes are kept until now, because reading one file may need another.
        ImportChunk.objects.filter(file__upload=upload).delete()


def abandon(upload: Import, cause: str = "The import was stopped before this file was read.") -> None:
    """Gives up on the files that are not read yet. Their memories so far stay."""
    with transaction.atomic():
        for row in upload.files.select_for_update().filter(state=FileState.WAITING):
            row.state, row.problem_count, row.is_awaited = FileState.FAILED, row.problem_count + 1, False
            row.problems = [cause, *row.problems][:SHOWN]
            row.save()
