"""A Slack reply's heading quotes its thread's opening, for as long as that stays as it was imported."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from django.db.models import F, Q

from brain.transfer.importers.options import Run
from brain.transfer.sources import edits
from brain.transfer.sources.passages import hashed
from memories.models import Memory
from memories.sources.models import Document, Passage


def stored_text(run: Run, paths: list[PurePosixPath], key: str) -> str | None:
    """See `ReaderContext.stored_text`."""
    documents = Document.objects.seen_from(run.upload.layer).filter(source=run.source.id, path__in=map(str, paths))
    passage = Passage.objects.filter(document__in=documents, row=hashed(key), is_present=True).first()
    if passage is None:
        return None
    found = passage.memories.filter(Q(private_to=None) | Q(private_to=F("passage__document__private_to")))
    return found.current().values_list("text", flat=True).first() or ""


def unquote(changed: Sequence[Memory]) -> None:
    """Under the lock: takes memories that were deleted, rewritten or taken back out of their replies' headings."""
    openings = {each.passage_id: each for each in changed if each.passage_id and each.source.endswith(".json")}
    for passage in Passage.objects.filter(id__in=openings).exclude(row=None).select_related("document"):
        opening = openings[passage.id]
        stamp = opening.metadata.get("thread") or f"{opening.occurred_at.timestamp():.6f}"
        if passage.row == hashed(stamp):
            replies = Memory.objects.filter(passage__document__source=passage.document.source_id)
            channel = Q(heading__startswith=f"{opening.heading} > ") if opening.heading else ~Q(heading="")
            for reply in replies.filter(channel, metadata__thread=stamp):
                edits.apply(reply, {"heading": opening.heading})
