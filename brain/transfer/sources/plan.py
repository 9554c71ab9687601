"""Compares a listing with what is stored. Each file that is new, changed, renamed or gone gets a row in the import."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, replace
from datetime import timedelta
from pathlib import PurePosixPath

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from accounts.actor import Actor
from accounts.common.validation import validate
from accounts.visibility import Layer, lock_workspace
from brain.transfer.importers.options import Options, read_with
from brain.transfer.importers.readers import SUFFIXES, git_log
from brain.transfer.sources import undo
from brain.transfer.sources.identity import find_source
from brain.transfer.sources.listing import ListedFile, SourceListing
from memories.imports.models import FileState, Import, ImportFile, UndoStep
from memories.sources.models import Document, Source, SourceKind

# How long an import waits for its next file, or for the command that reads it to go on.
PATIENCE = timedelta(hours=1)
OLDER = "Brain has a newer edition. To go back to this one, import it with --force."

# The suffixes that walking a folder finds. Any other file was named by the user, so its absence from a listing does not
# mean that it was deleted.
_WALKED = set(SUFFIXES) - {git_log.SUFFIX}

StoredFiles = dict[str, list[Document]]


def new_import(actor: Actor, options: Options) -> Import:
    actor.require_write()
    upload = Import(membership=actor.membership, token=actor.token, **Layer.of(actor).columns, **asdict(options))
    upload.due_at, upload.expires_at = None, timezone.now() + PATIENCE
    upload.save()
    return upload


def stored_files(upload: Import, source: Source) -> StoredFiles:
    found = defaultdict(list)
    for document in source.documents.filter(upload.layer.visible, removed_at=None):
        found[document.file].append(document)
    return dict(found)


def row_for(upload: Import, file: ListedFile) -> ImportFile:
    fields = asdict(file)
    row = ImportFile(upload=upload, name=fields.pop("path"), **fields)
    if file.size > settings.MAX_IMPORT_BYTES:
        row.problems = [f"A file may have {settings.MAX_IMPORT_BYTES:,} bytes at most (BRAIN_MAX_IMPORT_BYTES)."]
        row.state, row.problem_count = FileState.FAILED, 1
    return row


def gone_row(upload: Import, name: str) -> ImportFile:
    return ImportFile(upload=upload, name=name, size=0, is_gone=True)


def leave_out(row: ImportFile, cause: str) -> None:
    row.state, row.notes = FileState.LEFT_OUT, [cause]


def size_of(documents: Iterable[Document]) -> int:
    return sum(document.size for document in documents)


def is_unchanged(documents: list[Document], digest: str, upload: Import, source: Source) -> bool:
    options = read_with(upload, source)
    return bool(documents) and not upload.force and all((d.digest, d.read_with) == (digest, options) for d in documents)


def files_by_digest(documents: Iterable[Document]) -> dict[str, list[Document]]:
    """For each digest, the documents of one file that has it."""
    found = defaultdict(list)
    for document in documents:
        found[document.digest, document.source_id, document.file].append(document)
    return {digest: same_file for (digest, *_), same_file in found.items()}


def _uploaded(source: Source, listing: SourceListing) -> dict[str, list[Document]]:
    """Earlier uploads with the same content as a listed file, by digest. They move into this source."""
    uploads = Source.objects.in_layer(source.layer).filter(kind=SourceKind.UPLOADS).exclude(id=source.id)
    documents = Document.objects.in_layer(source.layer).filter(source__in=uploads, removed_at=None)
    return files_by_digest(documents.filter(digests__0__in=[file.digest for file in listing.files]))


def _rename(upload: Import, source: Source, row: ImportFile, documents: list[Document]) -> None:
    """Moves documents to a renamed file. The file is still read again, since its name can give a title or a date."""
    how = "Renamed from" if documents[0].source_id == source.id else "It was uploaded before, as"
    row.notes = [f"{how} {documents[0].file}."]
    UndoStep.objects.bulk_create(undo.document_step(upload, document) for document in documents)
    for document in documents:
        document.path = row.name + document.path.removeprefix(document.file)
        document.source, document.file, document.read_with = source, row.name, None
    Document.objects.bulk_update(documents, ["source", "path", "file", "read_with"])
    if upload.dry_run:
        row.state, row.known = FileState.READ, size_of(documents)


def _older(source: Source, listing: SourceListing, stored: StoredFiles, *, is_behind: bool) -> set[str]:
    """The listed files of which Brain already has a newer version."""
    current = {documents[0].digest for documents in stored.values()}
    # An older clone also holds the files that were removed or renamed since.
    had = source.documents.values_list("digests", flat=True) if is_behind else ()
    past = {digest for editions in had for digest in editions}

    def is_older(file: ListedFile) -> bool:
        if file.path not in stored:
            return file.digest in past
        document = stored[file.path][0]
        # In a work tree, discarding an edit makes a file older. Moving one file over another does so anywhere.
        goes_by_time = source.kind != SourceKind.REPOSITORY and file.digest not in current
        return file.digest != document.digest and (
            is_behind or (goes_by_time and file.modified_at < document.modified_at)
        )

    return {file.path for file in listing.files if is_older(file)}


def _rows(upload: Import, source: Source, listing: SourceListing) -> list[ImportFile]:
    stored = stored_files(upload, source)
    is_behind = listing.is_copy or bool(source.edition and listing.edition and listing.edition < source.edition)
    is_behind = is_behind and not upload.force
    listed = {file.path for file in listing.files}
    missing = [name for name in stored.keys() - listed if PurePosixPath(name).suffix.lower() in _WALKED]
    gone = dict.fromkeys(sorted(name for name in missing if listing.would_list(name) and not is_behind))
    gone_by_digest = defaultdict(list)
    for name in gone:
        gone_by_digest[stored[name][0].digest].append(name)
    older = set() if upload.force else _older(source, listing, stored, is_behind=is_behind)
    rows, uploaded = [], _uploaded(source, listing)
    for file in listing.files:
        documents = stored.get(file.path, [])
        if is_unchanged(documents, file.digest, upload, source):
            upload.unchanged_files += 1
            upload.unchanged_memories += size_of(documents)
            continue
        rows.append(row := row_for(upload, file))
        if file.path in older:
            leave_out(row, OLDER)
        elif not documents and gone_by_digest[file.digest]:
            del gone[name := gone_by_digest[file.digest].pop(0)]
            _rename(upload, source, row, stored[name])
        elif not documents and file.digest in uploaded:
            _rename(upload, source, row, uploaded.pop(file.digest))
    if not is_behind:
        source.edition = listing.edition or source.edition
    source.problems = {k: v for k, v in source.problems.items() if k in listed or not listing.would_list(k)}
    source.save()
    return rows + [gone_row(upload, name) for name in gone]


def _within_source(listing: SourceListing, prefix: str) -> SourceListing:
    files = [replace(file, path=prefix + file.path) for file in listing.files]
    whole, unread = ([(prefix + path).rstrip("/") for path in paths] for paths in (listing.whole, listing.unread))
    return replace(listing, files=files, whole=whole, unread=unread)


@transaction.atomic
def plan_import(*, actor: Actor, listing: SourceListing, options: Options) -> tuple[Import, str]:
    """Creates the import, not yet read. Also returns the prefix that turns a listed path into its row's name."""
    upload = new_import(actor, options)
    validate(Source(name=listing.name or "-", kind=listing.kind), field="source")
    lock_workspace(actor.workspace.id)
    with transaction.atomic():
        source, prefix = find_source(upload.target_layer, listing)
        rows = _rows(upload, source, _within_source(listing, prefix))
        transaction.set_rollback(upload.dry_run)
    upload.source = Source.objects.filter(id=source.id).first()
    upload.save()
    ImportFile.objects.bulk_create(rows)
    return upload, prefix
