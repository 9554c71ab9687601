"""Makes one stored document agree with what its file says now, a batch of passages at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from accounts.common.secrets import mask_secrets
from accounts.errors import InvalidError
from accounts.visibility import lock_workspace
from brain.transfer.importers.batches import BatchResult, in_batches
from brain.transfer.importers.contents import DocumentDraft, PassageDraft, Problem
from brain.transfer.importers.files import File, printable
from brain.transfer.importers.options import Run
from brain.transfer.sources import edits, records, removals, undo
from brain.transfer.sources.adoption import MADE, versions_of
from brain.transfer.sources.passages import Fingerprints, Identified, Wanted, fingerprint, hashed
from brain.transfer.sources.take_backs import TakeBacks
from memories.drafts import Draft, checked_memory
from memories.imports.models import UndoStep
from memories.models import Memory, Scope
from memories.revisions import take_back
from memories.services import add_memories
from memories.sources.models import Document, Passage

WITHHELD = "A passage was left out, because it was taken back or deleted before."
KEPT_PRIVATE = "New text in the place of a passage that was taken back or deleted is private to you."
# Past this many new passages, an edit's old and new wordings are no longer linked.
_LINKED = 5_000


class DocumentSync:
    def __init__(self, run: Run, file: File, draft: DocumentDraft, document: Document) -> None:
        self.run, self.file, self.draft, self.document = run, file, draft, document
        self.prints = Fingerprints(is_log=draft.is_log)
        self.has_problems = False
        self._record: records.StoredRecord = {}
        self._standing = ""
        self._added: list[removals.Added] = []
        self._is_open = False
        self._adopted: set[UUID] = set()
        self._take_backs = TakeBacks(run, document, is_log=draft.is_log)
        self._heirs: dict[UUID, Memory | None] = {}
        # Passages that another member took back, and whose new wording was left out.
        self._kept: list[Memory] = []

    def identify(self, entries: Sequence[PassageDraft | Problem]) -> list[Identified | Problem]:
        """Gives the entries to store now. Pass every entry, even those that an earlier turn has stored."""
        for entry in entries:
            if isinstance(entry, Problem):
                self.has_problems = True
            elif part := entry.record:
                key = (self.document.record or {}).get("key") or f"{part.key}~{self.document.id.hex[:8]}"
                self._record |= {"key": key, "slug": part.key}
                self._standing = part.standing
                if part.successor and entry.occurred_at:
                    ended, text = entry.occurred_at.isoformat(), mask_secrets(entry.text)
                    self._record |= {"wanted": part.successor, "text": text, "ended": ended}
        found = (entry if isinstance(entry, Problem) else self.prints.add(entry) for entry in entries)
        return list(self._take_backs.let_through(found))

    def _open(self) -> None:
        document, draft = self.document, self.draft
        step = undo.document_step(self.run.upload, document)
        document.title = mask_secrets(printable(draft.title))[:300]
        document.own_url = mask_secrets(printable(draft.url)) if draft.url.startswith(("https://", "http://")) else ""
        document.date, document.is_log, document.removed_at, document.read_with = draft.date, draft.is_log, None, None
        document.file, document.imported_by = str(self.file.path), self.run.actor.user
        document.record = self._record or None
        if not document.episode:
            document.episode = f"{(document.title or PurePosixPath(document.path).stem)[:200]} ({document.id.hex[:8]})"
        self._is_open = True
        if not self.run.upload.is_preview:
            with transaction.atomic():
                document.save()
                step.save()

    def _wanted(self, found: Identified) -> Wanted:
        given, document, upload = found.draft, self.document, self.run.upload
        stated, part = given.occurred_at or self.draft.date, given.record
        if part:
            successor = part.successor and records.awaited_key(part.successor, document.source_id)
            part = replace(part, key=self._record["key"], successor=successor)
        values: dict[str, Any] = {each.name: getattr(given, each.name) for each in fields(Draft)}
        values["scope"] = Scope.PRIVATE if document.private_to_id else given.scope
        values["project"], values["record"] = given.project or upload.project, part
        values["source"], values["episode"] = given.source or document.label[-1000:], given.episode or document.episode
        values["occurred_at"] = stated or min(self.file.modified_at, given.superseded_at or self.file.modified_at)
        draft = Draft(**values)
        is_dated = bool(stated) and not (part and part.successor)
        return Wanted(found, draft, checked_memory(self.run.actor, draft), is_dated)

    def _change(self, memory: Memory, values: dict[str, Any], passage: Passage) -> bool:
        """Applies the values and records an undo step. Returns whether anything changed that a reader would notice."""
        if before := edits.apply(memory, values):
            step = {"document": self.document, "passage": passage, "memory": memory, "before": before}
            UndoStep.objects.create(upload=self.run.upload, **step)
        return bool(before.keys() - {"source", "episode"})

    def _follow(self, passage: Passage, wanted: Wanted) -> bool:
        """Updates a stored passage's attributes, and returns whether it changed. Needs the workspace's lock."""
        ended = wanted.draft.superseded_at
        has_changed = not passage.is_present or bool(passage.ended_at) != bool(ended)
        if self.run.upload.is_preview:
            self.run.moved.add(passage.id)
            return has_changed or (passage.document_id == self.document.id and passage.attributes != wanted.attributes)
        undo.passage_step(self.run.upload, passage).save()
        passage.document, passage.attributes = self.document, wanted.attributes
        passage.is_present, passage.ended_at = True, ended
        passage.is_private |= bool(wanted.memory.private_to_id)
        passage.save()
        for memory in passage.memories.all():
            has_changed |= self._change(memory, wanted.values_for(memory), passage)
        edits.settle([passage.id])
        return has_changed

    def _elsewhere(self, wanted: Sequence[Wanted]) -> tuple[dict[UUID, Passage], set[UUID]]:
        """Looks for these passages in other documents.

        Returns those that can move here from a removed file, and the fingerprints of those that must stay out because
        their memories were deleted or made private.
        """
        document = self.document
        shared = Memory.objects.filter(passage=OuterRef("id"), private_to=document.private_to_id)
        others = Passage.objects.filter(fingerprint__in=[each.found.fingerprint for each in wanted])
        others = others.filter(document__workspace=document.workspace_id, document__private_to=document.private_to_id)
        in_source = Q(document__source=document.source_id)
        left = self.run.is_gone | Q(document__removed_at__isnull=False)
        movable = others.filter(in_source, left).exclude(id__in=self.run.moved).order_by("is_present", "id")
        withheld = others.filter(~Exists(shared)).filter(in_source | Q(memories__isnull=False))
        return {each.fingerprint: each for each in movable}, set(withheld.values_list("fingerprint", flat=True))

    def _new_passage(self, wanted: Wanted) -> Passage:
        found, ended = wanted.found, wanted.draft.superseded_at
        place = {"fingerprint": found.fingerprint, "row": found.row, "position": found.position}
        is_private = bool(self.document.private_to_id) or found.draft.scope == Scope.PRIVATE
        return Passage(
            document=self.document, attributes=wanted.attributes, ended_at=ended, is_private=is_private, **place
        )

    def _adopt(self, memory: Memory, passage: Passage, wanted: Wanted | None = None) -> None:
        """Attaches an orphan memory and its corrections to a passage. Undoing the import does not detach them."""
        self._adopted.add(memory.id)
        if self.run.upload.is_preview:
            return
        with transaction.atomic():
            lock_workspace(memory.workspace_id)
            passage.save()
            for version in Memory.objects.filter(id__in=[each.id for each in versions_of(memory)]):
                edits.apply(version, {"passage_id": passage.id})
                self._change(version, wanted.values_for(version) if wanted else {}, passage)
            edits.settle([passage.id])

    def _give_own_id(self, memory: Memory, external_id: str) -> None:
        """Moves a row's external id from its old memory to the new one, unless another document's row has that id."""
        holder = Memory.objects.in_layer(memory.layer).exclude(external_id="").filter(external_id=external_id).first()
        if holder and not holder.passage and holder.episode == self.document.episode:
            self._adopt_leftover(holder)
            holder.refresh_from_db()
        if holder and holder.passage and holder.passage.document_id == self.document.id:
            self._change(holder, {"external_id": f"{MADE}{holder.id.hex}"}, holder.passage)
        elif holder:
            return
        Memory.objects.filter(id=memory.id).update(external_id=external_id)

    def _made_id(self, wanted: Wanted) -> str:
        """Deterministic, so that a turn that is interrupted and repeated writes no duplicates."""
        return MADE + hashed(self.run.upload.id, self.document.id, wanted.found.fingerprint).hex

    def _add(self, new: Sequence[Wanted]) -> list[UUID]:
        run, memories = self.run, [each.memory for each in new]
        passages = [self._new_passage(each) for each in new]
        if new and not run.upload.is_preview:
            drafts = [replace(each.draft, external_id=self._made_id(each)) for each in new]
            memories = [written.memory for written in add_memories(actor=run.actor, drafts=drafts)]
            with transaction.atomic():
                Passage.objects.bulk_create(passages)
                UndoStep.objects.bulk_create(undo.passage_step(run.upload, each, is_new=True) for each in passages)
                for memory, passage, each in zip(memories, passages, new, strict=True):
                    memory.passage = passage
                    if each.memory.external_id:
                        lock_workspace(memory.workspace_id)
                        self._give_own_id(memory, each.memory.external_id)
                Memory.objects.bulk_update(memories, ["passage"])
        self._added += list(zip(passages, memories, strict=True))[: _LINKED - len(self._added)]
        return [memory.id for memory in memories]

    def _store_unknown(self, unknown: list[Wanted], withheld: set[UUID]) -> BatchResult:
        batch, new = BatchResult(), []
        named = Memory.objects.visible_to(self.run.actor).exclude(external_id="")
        named = named.filter(external_id__in=[each.memory.external_id for each in unknown])
        written = set(named.values_list("external_id", "private_to", "text"))
        twins = self.run.orphans.twins([each.memory for each in unknown], self.document.episode)
        for each, twin in zip(unknown, twins, strict=True):
            memory = each.memory
            if twin and twin.external_id == self._made_id(each):
                # An interrupted turn wrote it, and `_add` finishes the job.
                self._adopted.add(twin.id)
                new.append(each)
            elif twin and twin.id not in self._adopted:
                self._adopt(twin, self._new_passage(each), each)
                batch += BatchResult(known=1, memory_ids=[twin.id])
            elif (memory.external_id, memory.private_to_id, memory.text) in written:
                batch += BatchResult(known=1)
            elif each.found.fingerprint in withheld and memory.private_to_id == self.document.private_to_id:
                self._hold_place(each)
                batch += BatchResult(notes=[WITHHELD])
            elif each.found.fingerprint not in self._heirs or memory.private_to_id:
                new.append(each)
            elif (old := self._heirs[each.found.fingerprint]) and old.private_to_id != self.run.actor.user.id:
                self._keep(old, each.found.position)
                self._hold_place(each)
                batch += BatchResult(notes=[WITHHELD])
            else:
                private = replace(each.draft, scope=Scope.PRIVATE)
                new.append(replace(each, draft=private, memory=checked_memory(self.run.actor, private)))
                batch += BatchResult(notes=[KEPT_PRIVATE])
        return batch + BatchResult(
            added=len(new), memory_ids=self._add(new), new_texts=[each.memory.text for each in new]
        )

    def _hold_place(self, wanted: Wanted) -> None:
        """Stores a passage without a memory, like a deleted one, so that it is known when it is moved or reworded."""
        if not self.run.upload.is_preview:
            with transaction.atomic():
                (passage := self._new_passage(wanted)).save()
                undo.passage_step(self.run.upload, passage, is_new=True).save()

    def _keep(self, original: Memory, position: int) -> None:
        """Leaves its passage in this document, so that the next import knows the new wording again."""
        self._kept.append(original)
        if original.passage and not self.run.upload.is_preview:
            undo.passage_step(self.run.upload, original.passage).save()
            Passage.objects.filter(id=original.passage.id).update(document=self.document, position=position)

    def _store(self, wanted: dict[UUID, Wanted]) -> BatchResult:
        stored = {p.fingerprint: p for p in Passage.objects.filter(document=self.document.id, fingerprint__in=wanted)}
        unknown = [each for mark, each in wanted.items() if mark not in stored]
        movable, withheld = self._elsewhere(unknown) if unknown else ({}, set())
        batch, stored = BatchResult(), movable | stored
        outdated = [
            (passage, wanted[mark])
            for mark, passage in stored.items()
            if mark in movable or not passage.is_present or passage.attributes != wanted[mark].attributes
        ]
        if outdated:
            with transaction.atomic():
                lock_workspace(self.document.workspace_id)
                for passage, each in outdated:
                    if each.memory.private_to_id and not self.run.upload.is_preview:
                        # Its row in the file now says so.
                        for memory in passage.memories.filter(private_to=None):
                            take_back(actor=self.run.actor, memory_id=memory.id)
                    batch += BatchResult(updated=self._follow(passage, each))
        ids = list(Memory.objects.filter(passage__in=stored.values()).values_list("id", flat=True))
        batch += BatchResult(known=len(stored), memory_ids=ids)
        if unknown := [each for each in unknown if each.found.fingerprint not in stored]:
            batch += self._store_unknown(unknown, withheld)
        if batch.known and not self.run.upload.is_preview:
            edits.embed(batch.memory_ids)
        return batch

    def store(self, entries: Sequence[Identified | Problem]) -> BatchResult:
        if not self._is_open:
            self._open()
        batch, wanted = BatchResult(), dict[UUID, Wanted]()
        for entry in entries:
            if isinstance(entry, Problem):
                batch += BatchResult(problems=[entry.message])
            elif entry.fingerprint in wanted:
                batch += BatchResult(known=1)
            else:
                try:
                    wanted[entry.fingerprint] = self._wanted(entry)
                except InvalidError as error:
                    batch += BatchResult(problems=[Problem.at(entry.draft.place or "A passage", error).message])
        try:
            batch += self._store(wanted)
        except InvalidError as error:
            name = (error.field or "text").rpartition(".")[2]
            batch += BatchResult(problems=[f"Its {name} cannot be stored. {error}"])
        self.has_problems |= bool(batch.problems)
        return batch

    def store_waiting(self) -> Iterator[BatchResult]:
        """After the last `identify`: stores the passages that might have reworded a withheld one."""
        self._heirs = self._take_backs.heirs()
        # The heirs go first: if the turn ends here, the next may no longer see their neighbours move in.
        waiting = sorted(self._take_backs.waiting, key=lambda each: each.fingerprint not in self._heirs)
        yield from (self.store(entries) for entries, _ in in_batches(waiting) if entries)

    def _adopt_leftover(self, memory: Memory) -> None:
        """Gives a passage to an orphan that the file no longer contains, so that it is retired like any other."""
        mark, ended = fingerprint(memory.text), memory.superseded_at
        if mark.int in self.prints.seen or self.document.passages.filter(fingerprint=mark).exists():
            mark = hashed(memory.id)
        row = None if memory.external_id.startswith(MADE) else hashed(memory.external_id)
        passage = Passage(document=self.document, fingerprint=mark, row=row, is_present=not ended, ended_at=ended)
        passage.is_private = bool(self.document.private_to_id)
        self._adopt(memory, passage)

    def finish(self, moment: datetime, *, has_failed: bool) -> BatchResult:
        """Retires the passages that the file no longer has. After a failure, only rows replaced under the same id."""
        document, prints, batch = self.document, self.prints, BatchResult()
        is_whole = not (self.draft.is_log or self.has_problems or has_failed)
        leftovers = self.run.orphans.of_episode(document.episode) if is_whole else ()
        for memory in (each for each in leftovers if each.id not in self._adopted):
            self._adopt_leftover(memory)
            if (
                self.run.upload.is_preview
                and not memory.superseded_at
                and self.run.upload.layer.sees(memory.private_to_id)
            ):
                batch += BatchResult(superseded=1, old_texts=[memory.text])
        present = Passage.objects.filter(document=document.id, is_present=True).order_by("position")
        reworded = self._take_backs.reworded
        present = present if is_whole else present.filter(Q(row__isnull=False) | Q(id__in=reworded))
        places = list(present.exclude(memories__in=self._kept).values_list("id", "fingerprint", "row", "position"))
        missing = [
            id_
            for id_, mark, row, _ in places
            if mark.int not in prints.seen and (is_whole or id_ in reworded or (row and row.int in prints.rows))
        ]
        batch += removals.retire(self.run, missing, moment, self._added)
        if not self.run.upload.is_preview:
            moved = [(id_, old, new) for id_, mark, _, old in places if (new := prints.seen.get(mark.int, old)) != old]
            if moved and not self.draft.is_log:
                ids, before, after = zip(*moved, strict=True)
                with transaction.atomic():
                    UndoStep.objects.create(upload=self.run.upload, document=document, before={"places": [ids, before]})
                    edits.place(ids, after)
            self._restate_history()
            Document.objects.filter(id=document.id).update(size=prints.count)
            if self._record:
                Document.objects.filter(id=document.id).update(record=self._record)
        return batch

    def _restate_history(self) -> None:
        """Copies a record's status to its earlier wordings, so that none says "accepted" after a rejection."""
        if self._standing:
            with transaction.atomic():
                lock_workspace(self.document.workspace_id)
                parts = Memory.objects.filter(passage__document=self.document, record__isnull=False)
                for memory in parts.exclude(record__standing=self._standing).select_related("passage"):
                    if memory.record and memory.passage:
                        self._change(memory, {"record": memory.record | {"standing": self._standing}}, memory.passage)
