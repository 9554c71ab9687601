"""A reply's heading quotes the Slack message or table row that opens its thread, until that is withheld."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from django.db.models import F, Q

from brain.transfer.importers.options import Run
from brain.transfer.sources import edits, records
from brain.transfer.sources.passages import hashed
from memories.models import Memory
from memories.sources.models import Document, Passage, Source

# A Slack time stamp or a row's key. A document's front matter may have a "thread" of another kind.
_THREAD = re.compile(r"\d{9,10}\.\d+|row .+")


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
    # A superseded record quotes its successor's title.
    parts = [memory.passage_id for memory in changed if memory.record and memory.passage_id]
    for source in Source.objects.filter(documents__passages__in=parts).distinct():
        records.link(source)
    openings = defaultdict(list)
    for memory in changed:
        # Slack marks an opening only if it had replies when it was exported.
        thread = str(memory.metadata.get("thread") or f"{memory.occurred_at.timestamp():.6f}")
        if memory.passage_id and _THREAD.fullmatch(thread):
            openings[thread].append(memory)
    ids = [memory.passage_id for some in openings.values() for memory in some if memory.passage_id]
    sources = dict(Passage.objects.filter(id__in=ids).values_list("id", "document__source"))
    # One query for them all, since removing a source deletes every memory in it.
    replies = Memory.objects.filter(passage__document__source__in=sources.values(), metadata__thread__in=list(openings))
    for reply in replies.exclude(heading="").select_related("passage__document"):
        for opening in openings[str(reply.metadata["thread"])]:
            is_quoted = not opening.heading or reply.heading.startswith(f"{opening.heading} > ")
            if is_quoted and reply.passage and sources.get(opening.passage_id or 0) == reply.passage.document.source_id:
                edits.apply(reply, {"heading": opening.heading})
