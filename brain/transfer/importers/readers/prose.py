"""Documents, decision records among them."""

import io
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from itertools import groupby
from pathlib import PurePosixPath

from django.conf import settings

from accounts.errors import InvalidError
from brain.transfer.importers import dates
from brain.transfer.importers.contents import Content, DocumentDraft, Note, PassageDraft, ReaderContext
from brain.transfer.importers.decisions.drafts import record_document
from brain.transfer.importers.decisions.layout import Record, find_records
from brain.transfer.importers.documents import basic_memory
from brain.transfer.importers.documents.parser import ParsedDocument, read_document
from brain.transfer.importers.documents.passages import DocumentPassage, cut, grouped
from brain.transfer.importers.files import File
from memories.imports.models import DateOrder


def _passages(document: ParsedDocument) -> Iterator[DocumentPassage]:
    for are_items, blocks in groupby(document.blocks, key=partial(basic_memory.lists_items, document)):
        if are_items:
            yield from (passage for block in blocks for passage in basic_memory.passages(document, block))
        else:
            yield from (passage for group in grouped(blocks) for passage in cut(group, settings.PASSAGE_CHARACTERS))


def _plain_drafts(document: ParsedDocument, order: dates.Order) -> Iterator[PassageDraft]:
    passages = list(_passages(document))
    if not passages and document.title and not document.blocks:
        passages = [DocumentPassage(document.title, ())]
    title = () if document.date else (document.title,)
    date_of = cache(partial(dates.heading_date, order=order))
    for passage, draft in zip(passages, document.drafts(passages, title=document.subject), strict=True):
        # A journal or a changelog dates each section.
        stated = filter(None, map(date_of, reversed((*title, *passage.headings))))
        yield replace(draft, occurred_at=next(stated, None))


def read(file: File, context: ReaderContext) -> Iterator[Content]:
    order = context.date_order
    document = read_document(file, context)
    found = find_records(document, order)
    records = [each for each in found if isinstance(each, Record)]
    if len(records) > settings.MAX_DOCUMENT_RECORDS:
        limit = f"{settings.MAX_DOCUMENT_RECORDS:,} decision records at most (BRAIN_MAX_DOCUMENT_RECORDS)"
        raise InvalidError(f"A document may have {limit}: split it.")
    # All are made before any is given, so that a file is refused whole or not at all.
    documents = [record_document(record, context) for record in records]
    if plain := [draft for each in found if isinstance(each, ParsedDocument) for draft in _plain_drafts(each, order)]:
        date = document.date or document.updated_at
        documents.insert(0, DocumentDraft(path=file.path, title=document.subject, date=date, passages=plain))
    return iter([*map(Note, document.notes), *documents])


def markdown_passages(text: str, name: str = "notes.md") -> list[tuple[str, str]]:
    """The heading and the text of each memory that a file would give."""
    data = text.encode()
    file = File(PurePosixPath(name), len(data), datetime.now(UTC), partial(io.BytesIO, data))
    documents = (each for each in read(file, ReaderContext(DateOrder.DAY_FIRST)) if isinstance(each, DocumentDraft))
    return [(p.heading, p.text) for document in documents for p in document.passages if isinstance(p, PassageDraft)]
