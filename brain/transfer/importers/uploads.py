"""Taking uploads, and telling how far they have got."""

from collections.abc import Sequence
from itertools import chain, count
from pathlib import PurePosixPath
from uuid import UUID

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import OuterRef, QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.common.validation import validate
from accounts.errors import ConflictError, InvalidError, NotFoundError
from brain.transfer.importers import chunks, tasks
from brain.transfer.importers.batches import COUNTS, PLACE
from brain.transfer.importers.files import printable
from brain.transfer.importers.options import Options
from brain.transfer.importers.readers import SUFFIXES
from brain.transfer.sources import plan
from brain.transfer.sources.identity import uploads_source
from brain.transfer.sources.ignore_rules import IgnoreRules, is_hidden_path
from brain.transfer.sources.listing import ListedFile, SourceListing, digest_of
from brain.transfer.sources.services import count_of
from memories.imports.models import FileState, Import, ImportFile, SameName
from memories.models import Pending
from memories.sources.models import Document, Source, SourceKind

_GITIGNORE_BYTES = 100_000


def too_many_files() -> InvalidError:
    limit = f"{settings.DATA_UPLOAD_MAX_NUMBER_FILES} files at most (BRAIN_MAX_UPLOAD_FILES)"
    return InvalidError(f"An upload may have {limit}: send the rest in another.", field="files")


def _by_path(files: Sequence[UploadedFile], paths: Sequence[str]) -> list[tuple[PurePosixPath, UploadedFile]]:
    """A browser sends only a file's name, so the paths within a folder come beside the files."""
    if paths and len(paths) != len(files):
        raise InvalidError("Give one path for each file, in the same order.", field="paths")
    names = (printable(name)[-1000:].split("/") for name in paths or [file.name or "" for file in files])
    cleaned = (PurePosixPath(*([part for part in parts if part.strip(".")] or ["file"])) for parts in names)
    return sorted(zip(cleaned, files, strict=True), key=lambda pair: pair[0])


def _other_names(name: str) -> "chain[str]":
    path = PurePosixPath(name)
    return chain([name], (str(path.with_name(f"{path.stem} ({number}){path.suffix}")) for number in count(2)))


def _start(upload: Import) -> None:
    upload.due_at, upload.expires_at = timezone.now(), None
    upload.save()
    tasks.nudge(upload.id)


def _settle_names(upload: Import, stored: plan.StoredFiles, rows: list[ImportFile]) -> None:
    """Unless told otherwise, an upload replaces one's own of that name, and stands beside somebody else's."""

    def is_free(name: str) -> bool:
        is_own = name not in stored or stored[name][0].imported_by_id == upload.private_to_id
        return name not in stored if upload.same_name == SameName.KEEP_BOTH else is_own or bool(upload.same_name)

    taken = set[str]()
    for row in rows:
        name = next(name for name in _other_names(row.name) if name not in taken and is_free(name))
        if name != row.name:
            row.name, row.notes = name, [f"Another document is called {row.name}, and both are kept."]
        taken.add(name)
        editions = stored[name][0].digests if name in stored else []
        if row.digest in editions[1:] and not (upload.force or upload.same_name == SameName.REPLACE):
            if upload.same_name == SameName.ASK:
                row.notes = ["This is an earlier edition than the one that Brain has."]
            else:
                plan.leave_out(row, "Brain has a newer edition. To go back to this one, choose to replace it.")


def _note_copies(upload: Import, source: Source, stored: plan.StoredFiles, rows: list[ImportFile]) -> None:
    """A file that Brain has already, under any name and in any source, is not read again."""
    documents = Document.objects.seen_from(upload.layer).filter(source__private_to=source.private_to_id)
    documents = documents.filter(removed_at=None, digests__0__in=[row.digest for row in rows], read_with__isnull=False)
    copies = plan.files_by_digest(documents.select_related("source"))
    for row in rows:
        if plan.is_unchanged(stored.get(row.name, []), row.digest, upload, source):
            row.state, row.known = FileState.READ, plan.size_of(stored[row.name])
        elif row.name not in stored and (copy := copies.get(row.digest)) and not (upload.force or upload.shared):
            row.state, row.known = FileState.READ, plan.size_of(copy)
            row.notes = [f"Brain has it already, as {copy[0].file} in {copy[0].source.name}."]


@transaction.atomic
def start_import(
    *, actor: Actor, files: Sequence[UploadedFile], options: Options, paths: Sequence[str] = (), source: str = ""
) -> Import:
    upload = plan.new_import(actor, options)
    if not files:
        raise InvalidError("Choose at least one file.", field="files")
    validate(Source(name=source or "-", kind=SourceKind.UPLOADS), field="source")
    upload.source = target = uploads_source(upload.target_layer, name=source, project=upload.project)
    stored, named = plan.stored_files(upload, target), _by_path(files, paths)
    gitignores = {path: file.read(_GITIGNORE_BYTES) for path, file in named if path.name == ".gitignore"}
    rules, rows, contents = IgnoreRules(lambda path: gitignores.get(path, b"")), [], []
    for path, file in named:
        in_folder = len(path.parts) > 1
        if is_hidden_path(path.parts[1:]):
            continue
        file.seek(0)
        facts = {"size": file.size or 0, "digest": digest_of(file), "modified_at": upload.created_at}
        rows.append(row := plan.row_for(upload, ListedFile(path=str(path), is_incidental=in_folder, **facts)))  # type: ignore[arg-type]
        contents.append(file)
        if in_folder and rules.covers(path):
            plan.leave_out(row, "A .gitignore names it.")
        elif in_folder and path.suffix.lower() not in SUFFIXES:
            plan.leave_out(row, "Brain does not read its format.")
    kept = [(row, file) for row, file in zip(rows, contents, strict=True) if row.state == FileState.WAITING]
    _note_copies(upload, target, stored, [row for row, _ in kept])
    _settle_names(upload, stored, [row for row in rows if row.state == FileState.WAITING])
    if upload.same_name in (SameName.ASK, SameName.REPLACE):
        folders = SourceListing(
            kind=target.kind, whole=list({path.parts[0] for path, _ in named if len(path.parts) > 1})
        )
        gone = stored.keys() - {row.name for row in rows}
        rows += [plan.gone_row(upload, name) for name in sorted(gone) if folders.would_list(name)]
    if upload.same_name == SameName.ASK and not any(r.name in stored and r.state == FileState.WAITING for r in rows):
        upload.same_name = ""
    if upload.same_name == SameName.ASK and upload.dry_run:
        upload.same_name = SameName.REPLACE
    ImportFile.objects.bulk_create(rows)
    for row, file in kept:
        chunks.keep(row, file)
    _start(upload)
    return get_import(actor=actor, import_id=upload.id)


def _locked(actor: Actor, import_id: UUID) -> Import:
    actor.require_write()
    get_import(actor=actor, import_id=import_id)
    return Import.objects.select_for_update().get(id=import_id)


@transaction.atomic
def answer(*, actor: Actor, import_id: UUID, same_name: str) -> Import:
    """Imports for real what was previewed. With no choice, the upload is dropped."""
    upload = _locked(actor, import_id)
    if upload.same_name != SameName.ASK or upload.due_at or not upload.source:
        raise ConflictError("This import waits for no answer.")
    if not same_name:
        upload.delete()
        return upload
    upload.same_name = same_name
    if same_name == SameName.KEEP_BOTH:
        upload.files.filter(is_gone=True).delete()
    previewed = upload.files.exclude(preview={})
    previewed.update(state=FileState.WAITING, problem_count=0, problems=[], **dict.fromkeys(PLACE + COUNTS, 0))
    previewed.update(notes=[], preview={})
    rows = list(upload.files.filter(state=FileState.WAITING))
    _settle_names(upload, plan.stored_files(upload, upload.source), rows)
    ImportFile.objects.bulk_update(rows, ["name", "notes"])
    _start(upload)
    return get_import(actor=actor, import_id=import_id)


@transaction.atomic
def start_listing(*, actor: Actor, listing: SourceListing, options: Options) -> tuple[Import, dict[str, int]]:
    """For a folder on another machine. Gives the listed paths whose bytes Brain needs, each with its row's id."""
    upload, prefix = plan.plan_import(actor=actor, listing=listing, options=options)
    wanted = upload.files.filter(state=FileState.WAITING, is_gone=False)
    if not wanted.update(is_awaited=True):
        _start(upload)
    return upload, {name.removeprefix(prefix): row_id for name, row_id in wanted.values_list("name", "id")}


@transaction.atomic
def receive(*, actor: Actor, import_id: UUID, files: Sequence[UploadedFile], ids: Sequence[int]) -> int:
    """Takes files that a listing's import waits for, and says how many are left. After the last, it is read."""
    upload = _locked(actor, import_id)
    rows = upload.files.filter(is_awaited=True).in_bulk(ids)
    if not len(rows) == len(ids) == len(files):
        raise InvalidError("Give the id of one awaited file for each file, in the same order.", field="ids")
    for row, file in zip((rows[each] for each in ids), files, strict=True):
        row.size, row.digest, row.is_awaited = file.size or 0, digest_of(file), False
        row.save()
        chunks.keep(row, file)
    if left := upload.files.filter(is_awaited=True).count():
        Import.objects.filter(id=import_id).update(expires_at=timezone.now() + plan.PATIENCE)
    else:
        _start(upload)
    return left


def list_imports(*, actor: Actor) -> QuerySet[Import]:
    """One's own, newest first, each with the counts of its memories that are `pending` and `failed`."""

    queued = Pending.objects.visible_to(actor).filter(memory__imports=OuterRef("id"))
    found = Import.objects.visible_to(actor).select_related("source").prefetch_related("files")
    counts = {"pending": count_of(queued.filter(failed=False)), "failed": count_of(queued.filter(failed=True))}
    return found.annotate(**counts)


def get_import(*, actor: Actor, import_id: UUID) -> Import:
    upload = list_imports(actor=actor).filter(id=import_id).first()
    if upload is None:
        raise NotFoundError("There is no such import.")
    return upload
