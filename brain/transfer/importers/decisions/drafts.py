"""A record's memories, marked as `memories.records` lays down."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from brain.transfer.importers import dates
from brain.transfer.importers.contents import DocumentDraft, PassageDraft, ReaderContext
from brain.transfer.importers.decisions.keys import key_of, wanted_by
from brain.transfer.importers.decisions.layout import Record, split_number
from memories.models import Basis, Kind
from memories.records import RecordPart

# The lead says what was decided, and the rest of a record only supports it.
_LEAD_IMPORTANCE = 0.8


def _superseded_at(record: Record, order: dates.Order) -> datetime:
    """Until `brain.transfer.sources.records` finds its successor, and gives it that one's date."""
    document, stated = record.document, None
    with suppress(dates.AmbiguousDateError):
        stated = dates.find_date(record.status.text, order)
    candidates = (stated, document.updated_at, document.file.modified_at)
    return next((date for date in candidates if date and date > document.occurred_at), document.occurred_at)


def _passages(record: Record, context: ReaderContext) -> Iterator[PassageDraft]:
    standing, reference = record.status.standing, record.status.successor
    key = key_of(record)
    ended = _superseded_at(record, context.date_order) if standing == "superseded" else None
    metadata = record.lead.metadata | {"status": standing}
    for part, draft in record.parts:
        is_only_proposed = standing == "proposed" and part != "context"
        yield replace(
            draft,
            kind=Kind.DECISION if part == "lead" else draft.kind,
            importance=_LEAD_IMPORTANCE if part == "lead" else draft.importance,
            basis=Basis.SPECULATED if is_only_proposed else draft.basis,
            metadata=metadata,
            superseded_at=ended,
            record=RecordPart(key, standing, part),
        )
    if reference and (successor := wanted_by(reference)) != key:
        yield replace(
            record.lead,
            text=f"Superseded by {split_number(reference.text)[1] or reference.text}",
            heading=f"{record.title[:280]} > Status",
            occurred_at=ended,
            metadata=metadata,
            record=RecordPart(key, standing, "status", successor),
        )


def record_document(record: Record, context: ReaderContext) -> DocumentDraft:
    document = record.document
    path = document.file.path
    return DocumentDraft(
        path=path.with_name(f"{path.name}#{key_of(record)}") if record.in_log else path,
        title=record.title,
        date=document.date or document.updated_at,
        passages=list(_passages(record, context)),
    )
