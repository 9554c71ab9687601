"""Makes a file's stored documents agree with it. The command and the upload task both go through here."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain, count, islice
from pathlib import PurePosixPath

from django.conf import settings
from django.utils import timezone
from django.utils.module_loading import import_string

from brain.transfer.importers.batches import UNREADABLE, BatchResult, cause_of, in_batches
from brain.transfer.importers.contents import (
    DocumentDraft,
    ForeignError,
    MemberEnd,
    Note,
    PassageDraft,
    Problem,
    ReaderContext,
)
from brain.transfer.importers.files import File
from brain.transfer.importers.options import Run, read_with
from brain.transfer.importers.readers import is_export, read_file
from brain.transfer.sources import date_order, removals, threads
from brain.transfer.sources.documents import DocumentSync
from brain.transfer.sources.passages import Identified
from memories.imports.models import ImportFile, SameName
from memories.models import Memory
from memories.sources.models import Document, SourceKind

_EDITIONS_KEPT = 50
# How many passages of a file are compared with the imported memories that belong to no source.
_COMPARED = 1_000


def _new_document(run: Run, path: str, draft: DocumentDraft) -> tuple[Document, DocumentDraft]:
    is_private = draft.is_personal and not run.upload.shared
    document = Document(source=run.source, path=path, **(run.upload.layer if is_private else run.source.layer).columns)
    # Old imports stored all records of a decision log under the file's name.
    whole_path = f"{run.source.folder}/{path.partition('#')[0]}".lstrip("/")
    if run.orphans.has_namesake(whole_path):
        rest = iter(draft.passages)
        opening = list(islice(rest, _COMPARED))
        draft = replace(draft, passages=chain(opening, rest))
        texts = [each.text for each in opening if isinstance(each, PassageDraft)]
        document.episode = run.orphans.episode_of(whole_path, texts)
        parts = Memory.objects.filter(id__in=run.orphans.of_episode(document.episode).filter(record__isnull=False))
        if record := parts.values_list("record", flat=True).first():
            document.record = {"key": record["key"]}
    return document, draft


def _document(run: Run, path: str, draft: DocumentDraft) -> tuple[Document, DocumentDraft]:
    """Finds or creates the document. A shared one stays shared. A private chat that is now shared gets a new one."""
    stored = Document.objects.seen_from(run.upload.layer).filter(source=run.source.id, path=path)
    if not draft.is_personal or run.upload.shared:
        stored = stored.filter(private_to=run.source.private_to_id)
    if document := min(stored, key=lambda each: bool(each.removed_at), default=None):
        document.source = run.source
        return document, draft
    return _new_document(run, path, draft)


def _is_older_upload(run: Run, document: Document, draft: DocumentDraft) -> bool:
    """Whether an upload is older than the stored document, going by the date that it states.

    A person may overrule it.
    """
    is_decided = run.upload.force or run.upload.same_name in (SameName.ASK, SameName.REPLACE)
    is_earlier = bool(draft.date and document.date and draft.date < document.date)
    return run.source.kind == SourceKind.UPLOADS and is_earlier and not is_decided and not document.removed_at


def _by_member(documents: Iterable[Document]) -> dict[str, list[Document]]:
    """A zip's file that holds several documents gives them paths such as "wiki.zip/issues.json#42"."""
    found = defaultdict(list)
    for document in documents:
        for end in re.finditer("#|$", document.path):
            found[document.path[: end.start()]].append(document)
    return found


def _remove(run: Run, documents: Iterable[Document]) -> BatchResult:
    return sum((removals.remove_document(run, each, timezone.now()) for each in documents), BatchResult())


def _mark_read(documents: list[Document], file: File, row: ImportFile, run: Run) -> None:
    for document in documents:
        document.digests = list(dict.fromkeys([row.digest, *document.digests]))[:_EDITIONS_KEPT]
        document.modified_at = file.modified_at
        # Leave a file with a problem marked as unread, so that every import reads it again and reports the problem.
        document.read_with = None if row.problem_count else read_with(run.upload, run.source)
    Document.objects.bulk_update(documents, ["digests", "modified_at", "read_with"], batch_size=500)


def _store(
    sync: DocumentSync, entries: list[Identified | Problem], size: int, row: ImportFile, *, is_last: bool
) -> Iterator[BatchResult]:
    batch = BatchResult()
    for some in sync.store_waiting() if is_last else ():
        batch += some
        # A turn may end only where the next would get further.
        if some.added and not sync.run.upload.is_preview:
            yield batch
            batch = BatchResult()
    batch += sync.store(entries) + BatchResult(size)
    moment = min(sync.file.modified_at, timezone.now())
    yield batch + sync.finish(moment, has_failed=bool(row.problem_count)) if is_last else batch


def _context(file: File, row: ImportFile, run: Run, earlier: dict[str, list[Document]]) -> ReaderContext:
    def note_gone(paths: Iterable[PurePosixPath]) -> None:
        still_there = {each.id for path in paths for each in earlier.get(str(path), ())}
        run.gone_members |= {each.id for some in earlier.values() for each in some} - still_there

    order = run.upload.date_order or cache(partial(date_order.settled, file, run))
    return ReaderContext(order, run.all_files, partial(threads.stored_text, run), note_gone, row.members_read)


def _sync(file: File, row: ImportFile, run: Run) -> Iterator[BatchResult]:
    """A file is cut into the same batches at each reading, so a later turn skips those that are stored.

    Of a zip, it does not even read the files that are stored.
    """
    skip = row.position - row.member_start
    has_failed, members = bool(row.members_read and row.problem_count), count(1)
    seen, left_alone = dict[str, Document](), set[str]()
    stored = Document.objects.seen_from(run.upload.layer).filter(source=run.source.id, file=row.name, removed_at=None)
    earlier = _by_member(stored if file.path.suffix.lower() == ".zip" else ())
    context = _context(file, row, run, earlier)
    for content in read_file(file, context):
        date_order.learn(run, context.orders_seen)
        if isinstance(content, MemberEnd):
            unseen = [each for each in earlier[str(content.path)] if each.path not in seen]
            seen |= {each.path: each for each in unseen}
            if next(members) > context.members_read:
                yield BatchResult(1, ends_member=True) + _remove(run, () if has_failed else unseen)
            continue
        if not isinstance(content, DocumentDraft):
            has_failed |= isinstance(content, Problem)
            if (skip := skip - 1) < 0:
                messages = [content.message]
                yield BatchResult(1, notes=messages) if isinstance(content, Note) else BatchResult(1, problems=messages)
            continue
        paths = chain([str(content.path)], (f"{content.path} ({number})" for number in count(2)))
        path = next(path for path in paths if path not in seen)
        seen[path], draft = _document(run, path, content)
        if _is_older_upload(run, seen[path], draft):
            left_alone.add(path)
            yield BatchResult(notes=[f"{path} was left out: Brain has an edition of a later date."])
            continue
        sync = DocumentSync(run, file, draft, seen[path])
        for entries, is_last in in_batches(draft.passages):
            identified, size = sync.identify(entries), len(entries) + is_last
            if (skip := skip - size) < 0:
                yield from _store(sync, identified, size, row, is_last=is_last)

    ids = [document.id for document in seen.values()]
    batch = _remove(run, () if has_failed else stored.exclude(id__in=ids))
    if not run.upload.is_preview:
        _mark_read(list(stored.filter(id__in=ids).exclude(path__in=left_alone)), file, row, run)
    yield batch + BatchResult(is_last=True)


def sync_file(row: ImportFile, run: Run) -> Iterator[BatchResult]:
    """Stores a batch at each step. Whatever is wrong with the file is among the batches' problems."""
    run.actor.require_write()
    if row.is_gone:
        stored = Document.objects.seen_from(run.upload.layer).filter(source=run.source.id, file=row.name)
        for document in stored.filter(removed_at=None):
            yield removals.remove_document(run, document, timezone.now())
        yield BatchResult(is_last=True)
        return
    file = run.file(row)
    try:
        # An export also holds the rows of the packages above this one.
        yield from (
            import_string(settings.RESTORER)(file, run, row.position) if is_export(file) else _sync(file, row, run)
        )
    except UNREADABLE as error:
        if isinstance(error, ForeignError) and file.is_incidental:
            yield BatchResult(is_last=True, notes=[cause_of(error)], is_left_out=True)
        else:
            yield BatchResult(is_last=True, problems=[cause_of(error)])
