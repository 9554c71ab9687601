"""Finds the new wordings of withheld passages (taken back or deleted), so that an edit does not share them again.

A new wording has the same row key, or half the words, or stands in the same place between unchanged neighbours.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise, takewhile
from uuid import UUID

from django.db.models import Exists, OuterRef, Q

from brain.transfer.importers.contents import Problem
from brain.transfer.importers.options import Run
from brain.transfer.sources.passages import Identified, fingerprint
from memories.models import Memory, Scope
from memories.sources.models import Document, Passage
from memories.text.words import words_of

# How far from its old place a neighbour's own new wording is looked for.
_NEARBY = 50
# All rows of a table have these words in common.
_COLUMN_NAME = re.compile(r"(?:^|; )[^;:]{1,40}: ")


def _own_words(text: str) -> set[str]:
    return set(words_of(_COLUMN_NAME.sub(" ", text)))


def _likeness(old: set[str], new: set[str]) -> float:
    """0 unless one has half of the other's words, since a paragraph may be joined to another or cut short."""
    shared = len(old & new)
    return shared / len(old | new) if old and 2 * shared >= max(min(len(old), len(new)), 2) else 0


class TakeBacks:
    """While a withheld passage has not turned up in the file, new passages wait here for the document's end."""

    def __init__(self, run: Run, document: Document, *, is_log: bool) -> None:
        self._run, self._document, self._is_log = run, document, is_log
        here = Q(document=document.id) | Q(run.is_gone, document__source=document.source_id, is_present=True)
        shared = Memory.objects.filter(passage=OuterRef("id"), private_to=None)
        found = Passage.objects.filter(here, ~Exists(shared), document__private_to=None).prefetch_related("memories")
        passages = [] if document.private_to_id else list(found.order_by("id"))
        # The memories that were taken back. A deleted passage has None.
        originals = {each: next(iter(each.memories.all()), None) for each in passages}
        self._rows = {p.row: memory for p, memory in originals.items() if p.row and p.document_id == document.id}
        self._missing = {p.fingerprint: p for p in passages if p.is_present and p.row not in self._rows}
        self._texts = {mark: memory for mark, p in self._missing.items() if (memory := originals[p])}
        # A copy may be reworded in any file, at any time. The words of a deleted passage are known only from the file.
        self._words = [_own_words(text) for text in run.taken_back]
        self._deleted = {p.fingerprint for p, memory in originals.items() if not (memory or p.row or is_log)}
        orphans = run.orphans.of_episode(document.episode).exclude(private_to=None).filter(superseded_at=None)
        self._texts |= {} if document.private_to_id else {fingerprint(each.text): each for each in orphans}
        self._stored = set[UUID]()
        if passages or self._texts or self._words:
            self._stored = set(document.passages.values_list("fingerprint", flat=True))
            for row in document.passages.filter(Exists(shared), is_present=True).values_list("row", flat=True):
                # Its present wording was shared again on purpose.
                self._rows.pop(row, None)  # type: ignore[arg-type]
        self._order: list[UUID] = []
        # Whether the latest row's words may stand in the headings of the passages that continue it.
        self._may_quote = True
        self.waiting: list[Identified] = []
        # The ids of the withheld passages for which `heirs` found a new wording.
        self.reworded: set[int] = set()

    def _resembles_one(self, entry: Identified) -> bool:
        new = _own_words(entry.draft.text) if self._words and not entry.row else None
        return new is not None and any(_likeness(old, new) >= 0.5 for old in self._words)

    def let_through(self, entries: Iterable[Identified | Problem]) -> Iterator[Identified | Problem]:
        """Pass it every entry, in the file's order. It gives those that need not wait."""
        for entry in entries:
            if isinstance(entry, Problem):
                yield entry
                continue
            found, mark, draft = entry, entry.fingerprint, entry.draft
            is_withheld = bool(self._missing.pop(mark, None)) or entry.row in self._rows
            self._texts.pop(mark, None)
            if self._missing:
                self._order.append(mark)
            if mark in self._deleted:
                self._words.append(_own_words(draft.text))
            is_in_doubt = self._missing or self._texts or entry.row in self._rows
            waits = mark not in self._stored and bool(is_in_doubt or self._resembles_one(entry))
            if draft.plain_heading is None:
                self._may_quote = draft.scope == Scope.PRIVATE or not (is_withheld or waits)
            elif not self._may_quote:
                found = replace(entry, draft=replace(draft, heading=draft.plain_heading))
            if waits:
                self.waiting.append(found)
            else:
                yield found

    def _not_reworded(self, lost: Sequence[Passage], new: list[UUID], words: dict[UUID, set[str]]) -> list[UUID]:
        """Those of a gap's new passages that are not a shared neighbour's own new wording."""
        texts = dict(Memory.objects.filter(passage__in=lost, previous=None).values_list("passage", "text"))
        left = dict.fromkeys(new)
        for place, passage in enumerate(lost):
            if passage.fingerprint not in self._missing:
                old = set(words_of(texts.get(passage.id, "")))
                near = (mark for mark in new[max(place - _NEARBY, 0) : place + _NEARBY] if mark in left)
                score, mark = max(((_likeness(old, words[mark]), mark) for mark in near), default=(0, new[0]))
                is_beside = any(each.fingerprint in self._missing for each in lost[max(place - 1, 0) : place + 2])
                # A direct neighbour that grew may have taken the withheld words in.
                if score >= 0.5 and not (is_beside and len(words[mark] - old) > 1):
                    del left[mark]
        return list(left)

    def _in_place(self, document_id: UUID, words: dict[UUID, set[str]]) -> Iterator[UUID]:
        """The new passages that stand where this stored document had a withheld one."""
        just_added = self._run.upload.steps.filter(before__isnull=True, passage__isnull=False).values("passage")
        present = Passage.objects.filter(document=document_id, is_present=True).exclude(id__in=just_added)
        old, order = list(present.order_by("position", "id")), self._order
        marks = {each.fingerprint for each in old}
        places = {mark: place for place, mark in enumerate(order) if mark in marks}
        is_same_document = bool(places) or (document_id == self._document.id and not self._is_log)

        def new_from(onwards: Iterable[int]) -> Iterator[int]:
            return (p for p in takewhile(lambda p: order[p] not in marks, onwards) if order[p] in words)

        ends = [(-1, -1), *((n, places[p.fingerprint]) for n, p in enumerate(old) if p.fingerprint in places)]
        for (first, before), (last, after) in pairwise([*ends, (len(old), len(order))]):
            lost = old[first + 1 : last]
            if withheld := {each.id for each in lost if each.fingerprint in self._missing}:
                # From both neighbours, since one may have moved. What a log gains beyond its lost lines is appended.
                sides = [new_from(range(before + 1, len(order))), new_from(range(after - 1, -1, -1))]
                found = islice(sides[0], len(lost)) if self._is_log else sorted({*sides[0], *sides[1]})
                new = list(dict.fromkeys(order[place] for place in found))
                left = self._not_reworded(lost, new, words) if new else []
                if left and (is_same_document or (len(left) < len(new) and not self._is_log)):
                    self.reworded |= withheld
                    yield from left

    def heirs(self) -> dict[UUID, Memory | None]:
        """The fingerprints of the new wordings. Where a key or the words show it, each has the memory it rewords."""
        found: dict[UUID, Memory | None] = {
            each.fingerprint: None for each in self.waiting if self._resembles_one(each)
        }
        words = {each.fingerprint: set(words_of(each.draft.text)) for each in self.waiting}
        for document_id in {each.document_id for each in self._missing.values()} if words else ():
            found |= dict.fromkeys(self._in_place(document_id, words))
        for memory in self._texts.values():
            old = set(words_of(memory.text))
            scores = {mark: _likeness(old, new) for mark, new in words.items()}
            if best := max(scores.values(), default=0):
                # The closest, and any piece of a paragraph that was split.
                found |= {m: memory for m, score in scores.items() if score and (score == best or words[m] <= old)}
                self.reworded.add(memory.passage_id or 0)
        return found | {each.fingerprint: self._rows[each.row] for each in self.waiting if each.row in self._rows}
