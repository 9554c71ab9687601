"""Imports a folder of this machine straight into the database, with no worker."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath

from accounts.actor import Actor
from brain.transfer.importers.files import File
from brain.transfer.importers.options import Options, Run
from brain.transfer.sources import runner
from brain.transfer.sources.listing import SourceListing, vanished
from brain.transfer.sources.plan import plan_import
from brain.transfer.sources.services import own_folders
from memories.background import alone_with, or_disconnect
from memories.imports.models import FileState, Import, ImportFile

_PAUSE_SECONDS = 0.5

# Called after each batch, with the file's row, its number and the number of rows.
Progress = Callable[[ImportFile, int, int], None]


def _read(run: Run, progress: Progress) -> None:
    rows = list(run.upload.files.all())
    runner.begin(run, rows)
    for number, row in enumerate(rows, 1):
        for _ in runner.read_row(run, row) if row.state == FileState.WAITING else [None]:
            progress(row, number, len(rows))
    runner.finish(run.upload)


def import_listing(
    *,
    actor: Actor,
    listing: SourceListing,
    files: dict[str, File],
    options: Options,
    progress: Progress = lambda *_: None,
) -> Import:
    listing = replace(listing, vanished=vanished(own_folders(actor=actor)))
    upload, prefix = plan_import(actor=actor, listing=listing, options=options)
    within = [replace(file, path=PurePosixPath(prefix + name)) for name, file in files.items()]
    try:
        while True:
            with alone_with(upload.source_id or upload.id) as is_alone:
                if is_alone:
                    _read(Run.of(upload, within), progress)
                    return upload
            time.sleep(_PAUSE_SECONDS)
    except BaseException:
        with or_disconnect():
            runner.abandon(upload)
            runner.finish(upload)
        raise
