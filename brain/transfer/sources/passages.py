"""Gives each passage of a document a fingerprint, and builds the memory that it should become."""

import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass, fields
from typing import Any
from uuid import UUID

from brain.transfer.importers.contents import PassageDraft
from memories.drafts import Draft
from memories.models import Memory

_ATTRIBUTES = ("heading", "kind", "importance", "basis", "authority", "source", "episode", "metadata", "record")


def hashed(*parts: object) -> UUID:
    return UUID(bytes=hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).digest()[:16])


def fingerprint(text: str, *more: object) -> UUID:
    """A hash of the file's own text, which stays the same when lines are rewrapped or a secret is masked."""
    return hashed(text.split(), *filter(None, more))


@dataclass(frozen=True)
class Identified:
    draft: PassageDraft
    fingerprint: UUID
    row: UUID | None
    position: int


class Fingerprints:
    """The fingerprints of one document, collected as it is read."""

    def __init__(self, *, is_log: bool) -> None:
        self.is_log = is_log
        self.count = 0
        self._places: dict[int, list[int]] = defaultdict(list)
        # The position of each fingerprint.
        self.seen: dict[int, int] = {}
        self.rows: set[int] = set()

    def add(self, draft: PassageDraft) -> Identified:
        key = draft.key or draft.external_id
        row = hashed(key) if key else None
        self.count += 1
        if self.is_log and not key:
            # A log's fingerprints are not kept in memory: a log can be long, and its missing passages are never
            # retired.
            mark = fingerprint(draft.text, draft.heading, draft.occurred_at, draft.metadata, draft.episode)
            return Identified(draft, mark, row, self.count)
        mark = fingerprint(draft.text, key)
        if not key:
            # "Includes SSO." under two headings says two things.
            places, place = self._places[mark.int], hashed(draft.heading, draft.occurred_at, draft.metadata).int
            places += [] if place in places else [place]
            mark = fingerprint(draft.text, places.index(place))
        self.seen.setdefault(mark.int, self.count)
        self.rows.update([row.int] if row else [])
        return Identified(draft, mark, row, self.count)


@dataclass
class Wanted:
    """A passage as its file has it now."""

    found: Identified
    # With all that its document and the import add.
    draft: Draft
    # Unsaved, checked and masked.
    memory: Memory
    # Whether its date is stated, and not just its file's time.
    is_dated: bool

    @property
    def attributes(self) -> UUID:
        values = {each.name: getattr(self.draft, each.name) for each in fields(Draft)}
        values["occurred_at"] = self.is_dated and self.draft.occurred_at
        if self.draft.record:
            # Hash only whether the record has ended. The date may be just the file's time, and `records.link` keeps it
            # current.
            values["superseded_at"] = bool(self.draft.superseded_at)
        return hashed({name: value for name, value in values.items() if value and name not in {"text", "external_id"}})

    def values_for(self, stored: Memory) -> dict[str, Any]:
        names = [*_ATTRIBUTES, *(name for name in ("project", "area") if getattr(self.memory, name))]
        if self.is_dated and not stored.updated_at:
            names += ["occurred_at", "utc_offset"]
        confidence = "confidence" if stored.stated_confidence is None else "stated_confidence"
        return {name: getattr(self.memory, name) for name in names} | {confidence: self.memory.confidence}
