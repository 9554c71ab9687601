"""Stores an export's memories as they were. What follows from them is derived again."""

from collections.abc import Sequence
from dataclasses import fields
from uuid import UUID

from django.db import transaction

from accounts.errors import InvalidError
from accounts.services import ensure_persona
from accounts.usage import limits
from accounts.usage.models import Meter
from brain.transfer.exporters import updates
from brain.transfer.exporters.id_mapping import IdMapping
from brain.transfer.exporters.records import MemoryLine
from brain.transfer.importers.batches import BatchResult
from brain.transfer.importers.contents import Problem
from memories import queue, search_index
from memories.drafts import Draft, checked_memory
from memories.imports.models import UndoStep
from memories.models import BELIEVED_STATUSES, Memory, Scope, Status, Strength
from memories.readings import storage
from memories.services import store


def _checked(line: MemoryLine, arrival: IdMapping) -> Memory:
    if line.status in BELIEVED_STATUSES and (line.status == Status.SUPERSEDED) != bool(line.superseded_at):
        raise InvalidError("A superseded memory needs it, and an active one has none.", field="superseded_at")
    layer = arrival.layer(line.scope)
    given = {each.name: getattr(line, each.name) for each in fields(Draft)}
    given["scope"] = Scope.PRIVATE if layer.user_id else Scope.SHARED
    given["project"] = line.project or arrival.options.project
    memory = checked_memory(arrival.actor, Draft(**given))
    kept = line.model_dump(include={"status", "stated_confidence", "created_at", "updated_at", "updated_by"})
    for name, value in (kept | arrival.authorship(line.author, layer)).items():
        setattr(memory, name, value)
    if line.reading:
        line.reading = storage.checked(arrival.actor, memory, line.reading, may_refer=True)
    return memory


def _unknown(checked: dict[UUID, Memory], known: dict[UUID, Memory], arrival: IdMapping) -> dict[UUID, Memory]:
    """Returns the memories that are not stored yet. Those found by their external id are added to `known`."""
    named = arrival.within_reach(Memory.objects.all()).exclude(external_id="")
    named = named.filter(external_id__in=[memory.external_id for memory in checked.values()])
    by_name = {(memory.private_to_id, memory.external_id): memory for memory in named}
    for old_id, memory in checked.items():
        if memory.external_id and old_id not in known:
            first = by_name.setdefault((memory.private_to_id, memory.external_id), memory)
            known |= {} if first is memory else {old_id: first}
    return {old_id: memory for old_id, memory in checked.items() if old_id not in known}


def _link_versions(fresh: dict[UUID, Memory], lines: dict[UUID, MemoryLine], arrival: IdMapping) -> None:
    wanted = {old_id: corrects for old_id in fresh if (corrects := lines[old_id].corrects)}
    uncorrected = arrival.within_reach(Memory.objects.all()).filter(correction=None)
    versions = arrival.find(uncorrected, wanted.values())
    for old_id, memory in fresh.items():
        # Link only to an earlier line, and only once, so that versions form a chain whatever the file says.
        earlier = versions.pop(wanted[old_id], None) if old_id in wanted else None
        if earlier and earlier.status == Status.CORRECTED:
            memory.previous_id = earlier.id
        versions[old_id] = memory


def _store(fresh: dict[UUID, Memory], lines: dict[UUID, MemoryLine], arrival: IdMapping) -> None:
    actor, memories = arrival.actor, list(fresh.values())
    limits.require_quota(actor, Meter.WRITES, len(memories))
    _link_versions(fresh, lines, arrival)
    embeddings = search_index.try_embedding(memories)
    with transaction.atomic():
        names = sorted({lines[old_id].persona for old_id in fresh})
        personas = {name: ensure_persona(workspace=actor.workspace, name=name) for name in names}
        for old_id, memory in fresh.items():
            memory.persona = personas[lines[old_id].persona]
        given = [(memory, line.reading, line.read_by) for id_, memory in fresh.items() if (line := lines[id_]).reading]
        store(memories, embeddings, [storage.unsaved(actor, *each) for each in given])
        queue.dequeue([memory for memory in memories if memory.status not in BELIEVED_STATUSES])
        strengths = [
            Strength(memory_id=memory.id, value=lines[old_id].strength, evidence_count=lines[old_id].evidence_count)
            for old_id, memory in fresh.items()
        ]
        Strength.objects.bulk_update(strengths, ["value", "evidence_count"])
    limits.record_each(Meter.WRITES, (limits.Payer.of(actor, memory.layer) for memory in memories))


def restore_memories(placed: Sequence[tuple[str, MemoryLine]], arrival: IdMapping) -> BatchResult:
    lines, checked, problems = {}, {}, []
    for place, line in placed:
        try:
            checked[line.id], lines[line.id] = _checked(line, arrival), line
        except InvalidError as error:
            problems.append(Problem.at(place, error).message)
    known = arrival.memories(checked.keys())
    fresh = _unknown(checked, known, arrival)
    wanted = arrival.new_ids(Memory, {old_id: memory.layer for old_id, memory in fresh.items()})
    # One that was imported before may be out of reach now, because its scope was changed.
    taken = set(Memory.objects.filter(id__in=wanted.values()).values_list("id", flat=True))
    fresh = {old_id: memory for old_id, memory in fresh.items() if wanted[old_id] not in taken}
    batch = BatchResult(known=len(checked) - len(fresh), problems=problems) + updates.follow(lines, known, arrival)
    if any(lines[old_id].scope == Scope.SHARED for old_id in fresh) and updates.is_outdated(arrival):
        fresh = {old_id: memory for old_id, memory in fresh.items() if lines[old_id].scope == Scope.PRIVATE}
        batch += BatchResult(notes=["What a newer export no longer shares is left out. To bring it back, use --force."])
    if not arrival.options.dry_run:
        for old_id, memory in fresh.items():
            memory.id = wanted[old_id]
        _store(fresh, lines, arrival)
        stored = set(Memory.objects.filter(id__in=wanted.values()).values_list("id", flat=True))
        updates.remember(lines, {old_id: memory for old_id, memory in fresh.items() if memory.id in stored}, arrival)
        UndoStep.objects.bulk_create(UndoStep(upload=arrival.options, memory_id=each) for each in stored)
        batch += BatchResult(memory_ids=[memory.id for memory in (fresh | known).values()])
    return batch + BatchResult(added=len(fresh))
