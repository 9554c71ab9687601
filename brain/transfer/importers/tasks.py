"""Reads uploads in the background. Progress is stored in the database, so a lost or doubled task is safe."""

import logging
import time
from datetime import timedelta
from uuid import UUID

from django.db.models import F
from django.utils import timezone
from django_q.tasks import async_task

from accounts.common.outages import outage_behind
from brain.transfer.importers import chunks
from brain.transfer.importers.batches import BatchResult
from brain.transfer.importers.options import Run
from brain.transfer.sources import runner
from brain.transfer.sources.identity import uploads_source
from memories.background import alone_with, or_disconnect, until_outage
from memories.imports.models import FileState, Import, SameName

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 5
# After this long a task starts no more batches, and goes to the back of the line: other work gets its turn.
TURN_SECONDS = 10
ANSWER_WITHIN = timedelta(days=1)
_BROKEN = "The worker failed each time that it tried this file; the server's log may say why."


def nudge(import_id: UUID) -> None:
    async_task(f"{__name__}.read_upload", import_id, save=False)


def sweep() -> None:
    """Picks up the uploads whose worker died, and ends those whose files or answer never came."""
    for import_id in Import.objects.filter(due_at__isnull=False).values_list("id", flat=True):
        nudge(import_id)
    for upload in Import.objects.filter(expires_at__lt=timezone.now()):
        if upload.same_name == SameName.ASK:
            upload.delete()
        else:
            runner.abandon(upload)
            runner.finish(upload)


def stop(import_id: UUID) -> None:
    """Stops an import. A worker that is reading it still finishes its current turn."""
    runner.abandon(Import.objects.get(id=import_id), "An operator stopped the import.")
    nudge(import_id)


def _claim(import_id: UUID) -> Import | None:
    """Counts the attempt before the work starts, so that a crash counts too."""
    if Import.objects.filter(id=import_id, due_at__isnull=False).update(attempts=F("attempts") + 1):
        return Import.objects.select_related("membership__workspace", "membership__user", "token").get(id=import_id)
    return None


def _take_turn(upload: Import) -> None:
    rows = list(upload.files.all())
    run = Run.of(upload, [chunks.file_of(row) for row in rows if not row.is_gone])
    waiting = [row for row in rows if row.state == FileState.WAITING]
    if waiting and upload.attempts > MAX_ATTEMPTS:
        runner.record(upload, waiting.pop(0), BatchResult(is_last=True, problems=[_BROKEN]))
    runner.begin(run, rows)
    deadline = None
    for row in waiting:
        for _ in runner.read_row(run, row):
            # Counted from the first batch, or finding the place in a long file could use up every turn.
            deadline = deadline or time.monotonic() + TURN_SECONDS
            if time.monotonic() > deadline:
                return


def _try_turn(upload: Import) -> None:
    try:
        _take_turn(upload)
    except Exception as error:
        if outage_behind(error):
            with or_disconnect():
                Import.objects.filter(id=upload.id).update(attempts=max(upload.attempts - 1, 0))
            raise
        # Only the kind: an error's text may quote the file.
        logger.error("Could not read import %s: %s", upload.id, type(error).__name__)


@until_outage()
def read_upload(import_id: UUID) -> None:
    """The task. A source takes one import at a time, and the sweep comes back to one that had to wait."""
    due = Import.objects.filter(id=import_id, due_at__isnull=False).first()
    if due is None:
        return
    if due.source is None and not due.dry_run:
        # Version 0.1 queued it.
        due.source = uploads_source(due.target_layer, project=due.project)
        due.save(update_fields=["source"])
    with alone_with(due.source_id or due.id) as is_alone:
        if not is_alone or (upload := _claim(import_id)) is None:
            return
        _try_turn(upload)
        if upload.files.filter(state=FileState.WAITING).exists():
            Import.objects.filter(id=import_id).update(due_at=timezone.now())
        elif upload.same_name == SameName.ASK:
            Import.objects.filter(id=import_id).update(due_at=None, expires_at=timezone.now() + ANSWER_WITHIN)
        else:
            runner.finish(upload)
    # The one that has waited longest for this source, which may be this one again.
    for following in Import.objects.filter(source=due.source, due_at__isnull=False).order_by("due_at")[:1]:
        nudge(following.id)
