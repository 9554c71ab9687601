"""Correcting, updating, fading, deleting and sharing memories.

Each change removes what was derived from the memory before it returns. "Under the lock" means that the caller must hold
`accounts.visibility.lock_workspace`.
"""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from datetime import datetime
from datetime import timezone as fixed_zone
from uuid import UUID

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.common.secrets import mask_secrets
from accounts.errors import ConflictError, ForbiddenError, InvalidError
from accounts.models import Token
from accounts.usage import limits
from accounts.usage.models import Meter
from accounts.visibility import lock_workspace
from memories import queue, search_index
from memories.drafts import clean_text
from memories.edges import authored, succession
from memories.models import BELIEVED_STATUSES, Change, EarlierText, EdgeType, Embedding, Memory, Revision, Scope, Status
from memories.retractors import drop_borrowed_words, retract
from memories.services import get_memory, store
from memories.versions import Removal


def is_author(actor: Actor, memory: Memory) -> bool:
    return memory.author_id == actor.user.id


def may_erase(actor: Actor, memory: Memory) -> bool:
    """Deleting and updating take the text from its readers, so they are for the author or an owner."""
    return actor.can_write and (is_author(actor, memory) or actor.is_owner)


def is_summary(memory: Memory) -> bool:
    return memory.edges_out.filter(type=EdgeType.SUMS_UP).exists()


def is_restorable(memory: Memory) -> bool:
    """True for a faded memory, and for a corrected one whose corrections were deleted or made private."""
    later = getattr(memory, "correction", None)
    while later and not memory.layer.sees(later.private_to_id):
        later = getattr(later, "correction", None)
    return memory.status == Status.FADED or (memory.status == Status.CORRECTED and later is None)


@contextmanager
def _changing(actor: Actor, memory_id: UUID) -> Iterator[Memory]:
    actor.require_write()
    with transaction.atomic():
        lock_workspace(actor.workspace.id)
        yield get_memory(actor=actor, memory_id=memory_id)


@contextmanager
def _rewriting(actor: Actor, memory_id: UUID, text: str) -> Iterator[tuple[Memory, list[Embedding]]]:
    """Wraps a change of text: counts it as a write, and embeds the new text before taking the lock."""
    actor.require_write()
    unlocked = get_memory(actor=actor, memory_id=memory_id)
    limits.require_quota(actor, Meter.WRITES)
    unlocked.text = text
    embeddings = search_index.try_embedding([unlocked])
    with _changing(actor, memory_id) as memory:
        yield memory, embeddings
    limits.record(Meter.WRITES, limits.Payer.of(actor, memory.layer))


def _new_text(text: str) -> str:
    # Checked before masking so that nothing huge is searched, and after it because a mask may be the longer.
    return clean_text(mask_secrets(clean_text(text.replace("\r\n", "\n"))))


def _require_status(memory: Memory, verb: str, *allowed: Status) -> None:
    if memory.status not in allowed:
        raise ConflictError(f"This memory is {memory.status}, so it cannot be {verb}.")


def _require_erasing(actor: Actor, memory: Memory, verb: str) -> None:
    if not may_erase(actor, memory):
        raise ForbiddenError(f"Only its author or an owner may {verb} a memory: correct or fade it instead.")


def _require_own_words(memory: Memory) -> None:
    # A rewritten summary would keep its quotations even after their sources were made private.
    if is_summary(memory):
        raise ConflictError("Brain wrote this summary by quoting other memories: correct the source instead.")
    if memory.fix:
        raise ConflictError("This memory records a fix of the graph: fade it, and make another.")


def _set_status(memory: Memory, status: Status) -> None:
    memory.status = status
    memory.save(update_fields=["status"])


def _note(change: Change, memories: Sequence[Memory], token: Token | None) -> None:
    rows = [Revision(memory=m, workspace_id=m.workspace_id, change=change, token=token) for m in memories]
    Revision.objects.bulk_create(
        rows, update_conflicts=True, update_fields=["token", "created_at"], unique_fields=["memory", "change"]
    )


def _rehomed(embeddings: list[Embedding], memory: Memory) -> list[Embedding]:
    return [
        Embedding(memory=memory, model=e.model, vector=e.vector, word_bits=e.word_bits, **memory.layer.columns)
        for e in embeddings
    ]


def _refresh(memory: Memory, embeddings: list[Embedding]) -> None:
    search_index.unindex(memory)
    search_index.index([memory], _rehomed(embeddings, memory))
    if memory.status in BELIEVED_STATUSES:
        queue.enqueue([memory])


def derive_again(memory: Memory) -> None:
    """Under the lock, after its text was changed in the database. The workers embed it again."""
    retract(memory)
    _refresh(memory, [])
    succession.resume(memory)


def fade(memories: Sequence[Memory], *, token: Token | None = None) -> None:
    """Under the lock: fades some believed memories, with one derivation of the graph for all."""
    # First, or reopening what one of them superseded could queue another of them to be read again.
    Memory.objects.filter(id__in=[memory.id for memory in memories]).update(status=Status.FADED)
    _note(Change.FADED, memories, token)
    retract(*memories)


def believe_again(memories: Sequence[Memory]) -> None:
    """Under the lock: brings back memories that were faded, or whose correction is undone."""
    for memory in memories:
        _set_status(memory, Status.SUPERSEDED if memory.superseded_at else Status.ACTIVE)
    Revision.objects.filter(memory__in=memories, change=Change.FADED).delete()
    queue.enqueue(memories)
    succession.resume(*memories)


def reinstate(heirs: Mapping[Memory, Memory]) -> None:
    """Under the lock: undoes corrections. `heirs` maps each to the earlier version that gets its place and edges."""
    for correction, heir in heirs.items():
        authored.hand_over(correction, heir)
        heir.superseded_at = correction.superseded_at
    Memory.objects.bulk_update(heirs.values(), ["superseded_at"])
    # A memory can have only one correction, so unlink the old one to allow a new one.
    Memory.objects.filter(previous__in=heirs.values()).update(previous=None)
    believe_again(list(heirs.values()))


def _pass_on(memory: Memory, heir: Memory | None) -> None:
    """When a correction is removed, a teammate's earlier version (`heir`) takes over, and is faded if it was."""
    if heir:
        retract(memory)
        reinstate({memory: heir})
        if memory.status == Status.FADED:
            fade([heir])


def erase(memories: Sequence[Memory]) -> None:
    """Under the lock: deletes some memories, with one derivation of the graph for all."""
    if memories:
        rows = Memory.objects.filter(id__in=[memory.id for memory in memories])
        # First, or reopening what one of them superseded could queue another of them to be read again.
        rows.update(status=Status.FADED)
        retract(*memories)
        rows.delete()
        drop_borrowed_words(memories)


def delete_memory(*, actor: Actor, memory_id: UUID) -> Removal:
    """Deletes a memory, with the earlier versions by the same author."""
    with _changing(actor, memory_id) as memory:
        _require_erasing(actor, memory, "delete")
        removal = Removal.of(actor, memory)
        _pass_on(memory, removal.heir)
        erase(removal.going)
        removal.close_gaps()
    return removal


def fade_memory(*, actor: Actor, memory_id: UUID) -> Memory:
    with _changing(actor, memory_id) as memory:
        _require_status(memory, "faded", *BELIEVED_STATUSES, Status.FADED)
        if memory.status in BELIEVED_STATUSES:
            fade([memory], token=actor.token)
        return get_memory(actor=actor, memory_id=memory_id)


def restore_memory(*, actor: Actor, memory_id: UUID) -> Memory:
    with _changing(actor, memory_id) as memory:
        if not is_restorable(memory):
            _require_status(memory, "restored", *BELIEVED_STATUSES)
            return memory
        # Unlink a correction that was made private, so that the memory can be corrected again.
        Memory.objects.filter(previous=memory).update(previous=None)
        believe_again([memory])
    return memory


def correct_memory(*, actor: Actor, memory_id: UUID, text: str) -> Memory:
    """Returns the new version, dated like the old one. The old one is kept, marked as corrected."""
    text = _new_text(text)
    with _rewriting(actor, memory_id, text) as (old, embeddings):
        _require_status(old, "corrected", *BELIEVED_STATUSES)
        _require_own_words(old)
        if text == old.text.replace("\r\n", "\n"):
            raise InvalidError("The text is unchanged, so there is nothing to correct.", field="text")
        new = copy(old)
        new._state.adding, new._state.fields_cache = True, {}
        new.id, new.text, new.previous, new.created_at, new.updated_at = uuid.uuid4(), text, old, timezone.now(), None
        new.author, new.token, new.persona = actor.user, actor.token, actor.token.persona if actor.token else None
        # The external id stays on the old version, so that importing its source again does not bring the mistake back.
        new.external_id = new.original_author = new.updated_by = ""
        new.confidence, new.stated_confidence = old.own_confidence, None
        retract(old)
        _set_status(old, Status.CORRECTED)
        store([new], _rehomed(embeddings, new))
        authored.hand_over(old, new)
        succession.resume(new)
        return get_memory(actor=actor, memory_id=new.id)


def _rewrite(memory: Memory, text: str, updated_by: str, moment: datetime | None, embeddings: list[Embedding]) -> None:
    old = copy(memory)
    retract(memory)
    memory.text, memory.updated_by, memory.updated_at = text, updated_by, timezone.now()
    memory.local_time = moment or memory.updated_at
    memory.save(update_fields=["text", "updated_by", "updated_at", "occurred_at", "utc_offset"])
    _refresh(memory, embeddings)
    succession.resume(memory)
    drop_borrowed_words([old])


def _keep_earlier_text(actor: Actor, memory: Memory) -> str:
    """Before an update, saves the old text if somebody else wrote it.

    Returns the value for `updated_by`: the actor's name, or "" if the actor first wrote the memory.
    """
    token_id = actor.token.id if actor.token else None
    is_first_writer = (memory.author_id, memory.token_id) == (actor.user.id, token_id)
    name = "" if is_first_writer else actor.persona or (actor.token and actor.token.name) or actor.user.username
    update = memory.revisions.filter(change=Change.UPDATED).first()
    writing: Revision | Memory = update or memory
    if (writing.token_id, memory.updated_by) != (token_id, name):
        EarlierText.objects.create(
            memory=memory,
            written_with_id=writing.token_id,
            written_at=writing.created_at,
            token=actor.token,
            **{field: getattr(memory, field) for field in EarlierText.COPIED},
        )
    return name


def update_memory(*, actor: Actor, memory_id: UUID, text: str, occurred_at: datetime | None = None) -> Memory:
    """Rewrites a living note in place, and dates it anew."""
    text = _new_text(text)
    with _rewriting(actor, memory_id, text) as (memory, embeddings):
        _require_own_words(memory)
        _require_erasing(actor, memory, "update")
        _require_status(memory, "updated", Status.ACTIVE)
        if text == memory.text:
            _rewrite(memory, text, memory.updated_by, occurred_at, embeddings)
        else:
            _rewrite(memory, text, _keep_earlier_text(actor, memory), occurred_at, embeddings)
            _note(Change.UPDATED, [memory], actor.token)
        return get_memory(actor=actor, memory_id=memory_id)


def earlier_texts(*, actor: Actor, memory_id: UUID) -> QuerySet[EarlierText]:
    """Newest first. Only the author sees them, since an update may be meant to take words away from teammates."""
    memory = get_memory(actor=actor, memory_id=memory_id)
    return memory.earlier_texts.all() if is_author(actor, memory) else memory.earlier_texts.none()


def bring_back(earlier: EarlierText) -> None:
    """Under the lock: undoes the update that replaced this text, and any after it."""
    memory = earlier.memory
    moment = earlier.occurred_at.astimezone(fixed_zone(earlier.utc_offset))
    _rewrite(memory, earlier.text, earlier.updated_by, moment, [])
    update = memory.revisions.filter(change=Change.UPDATED)
    update.update(token=earlier.written_with_id, created_at=earlier.written_at)
    memory.earlier_texts.filter(id__gte=earlier.id).delete()


def _move(memory: Memory, private_to: User | None) -> None:
    retract(memory)
    memory.private_to = private_to
    try:
        memory.save(update_fields=["private_to"])
    except IntegrityError as error:
        raise ConflictError(f"A {memory.scope} memory has this one's external_id already.") from error
    _refresh(memory, list(memory.embeddings.all()))
    authored.follow_scope(memory)
    succession.resume(memory)
    drop_borrowed_words([memory])


def unshare(memory: Memory) -> None:
    """Under the lock: makes a shared memory private again. It loses its external id if a private one now has that."""
    if Memory.objects.filter(
        workspace=memory.workspace_id, private_to=memory.author_id, external_id=memory.external_id
    ).exists():
        Memory.objects.filter(id=memory.id).update(external_id="")
    _move(memory, memory.author)


@contextmanager
def _changing_scope(actor: Actor, memory_id: UUID) -> Iterator[Memory]:
    with _changing(actor, memory_id) as memory:
        if not is_author(actor, memory):
            raise ForbiddenError("Only its author may share a memory or take it back.")
        yield memory


def take_back(*, actor: Actor, memory_id: UUID) -> Removal:
    """Makes a memory private, with its author's earlier versions."""
    with _changing_scope(actor, memory_id) as memory:
        removal = Removal.of(actor, memory)
        _pass_on(memory, None if memory.private_to_id else removal.heir)
        for version in removal.going:
            if not version.private_to_id:
                _move(version, actor.user)
    return removal


def change_scope(*, actor: Actor, memory_id: UUID, scope: str) -> Memory:
    """Takes a memory back, or shares it. Sharing leaves its earlier versions private."""
    if scope == Scope.PRIVATE:
        take_back(actor=actor, memory_id=memory_id)
    else:
        with _changing_scope(actor, memory_id) as memory:
            if memory.private_to_id:
                _move(memory, None)
                _note(Change.SHARED, [memory], actor.token)
    return get_memory(actor=actor, memory_id=memory_id)
