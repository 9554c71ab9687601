"""Imports an export. Doing it twice changes nothing."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from itertools import groupby
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Model
from pydantic import ValidationError

from accounts.common.secrets import mask_secrets
from accounts.common.validation import require_storable, validate
from accounts.errors import BrainError, ConflictError, InvalidError
from accounts.hive.models import Message, Receipt
from accounts.hive.services import list_messages
from accounts.personas import add_persona
from accounts.visibility import lock_workspace
from brain.product.services import set_product
from brain.transfer.exporters import records, updates
from brain.transfer.exporters.id_mapping import IdMapping
from brain.transfer.exporters.restore_memories import restore_memories
from brain.transfer.importers.batches import BatchResult, in_batches
from brain.transfer.importers.contents import Problem
from brain.transfer.importers.files import File
from brain.transfer.importers.options import Run
from brain.transfer.importers.readers import json_lines
from brain.transfer.sources.undo import row_step
from graph.fixes.schema import NAME_RULE, name_rule
from graph.fixes.services import add_fix
from graph.resolution import spelling
from memories.areas.keys import clean_key
from memories.areas.models import Area, Link
from memories.areas.services import describe_area
from memories.drafts import clean_text
from memories.edges import succession
from memories.edges.storage import between
from memories.models import AUTHORED, BELIEVED_STATUSES, EarlierText, Edge, EdgeType, Memory
from memories.revisions import may_erase
from themes.members import place
from themes.models import NAME_CHARACTERS, Placement, Theme
from themes.retraction import settle

Placed = tuple[str, records.Body]


def _product(line: records.ProductLine, arrival: IdMapping) -> None:
    """Readings name the product where their text only says "we"."""
    if arrival.actor.is_owner and not (arrival.options.private or arrival.actor.workspace.product):
        set_product(actor=arrival.actor, product=line.name)


def _persona(line: records.PersonaLine, arrival: IdMapping) -> None:
    if not arrival.options.private:
        add_persona(actor=arrival.actor, name=line.name)


def _name_rule(line: records.NameRuleLine, arrival: IdMapping) -> Memory | None:
    arrival.require_shared()
    if len({spelling.key(line.first), spelling.key(line.second)} - {""}) < 2:
        raise InvalidError("A rule needs two different names.")
    fix, external_id = name_rule(line.first, line.second, same=line.same)
    memory = add_fix(actor=arrival.actor, fix=fix, external_id=external_id, source=NAME_RULE)
    return memory if memory.created_at >= arrival.options.created_at else None


def _area(line: records.AreaLine, arrival: IdMapping) -> Area | None:
    arrival.require_shared()
    same = Area.objects.visible_to(arrival.actor).filter(key=clean_key(line.key, "key"))
    if same.exists():
        return None
    describe_area(actor=arrival.actor, key=line.key, purpose=line.purpose, paths=line.paths)
    same.update(author=arrival.author(line.author, arrival.own.shared), created_at=line.created_at)
    return same.get()


def _link(line: records.LinkLine, arrival: IdMapping) -> Link | None:
    """Not through `add_link`: by now an end may be in the tree only because this link has it."""
    arrival.require_shared()
    layer, links = arrival.own.shared, Link.objects.visible_to(arrival.actor)
    ends = {"source": clean_key(line.source, "source"), "target": clean_key(line.target, "target"), "type": line.kind}
    if ends["source"] == ends["target"]:
        raise InvalidError("An area cannot be linked to itself.", field="target")
    if links.filter(**ends).exists():
        return None
    if links.count() >= settings.MAX_LINKS:
        raise ConflictError(f"A workspace may have {settings.MAX_LINKS:,} links at most (BRAIN_MAX_LINKS).")
    link = Link(reason=line.reason, confidence=line.confidence, created_at=line.created_at, **ends, **layer.columns)
    link.author, link.token = arrival.author(line.author, layer), arrival.actor.token
    validate(link)
    link.save()
    return link


def _earlier_text(line: records.EarlierTextLine, arrival: IdMapping) -> None:
    memory = arrival.memories([line.memory]).get(line.memory)
    if memory is None or not may_erase(arrival.actor, memory):
        raise InvalidError("Its memory is not here under that id, or has another author.")
    earlier = EarlierText(memory=memory, workspace=memory.workspace, **line.model_dump(exclude={"type", "memory"}))
    earlier.text, earlier.utc_offset = clean_text(line.text), line.occurred_at.utcoffset() or timedelta()
    validate(earlier)
    if not memory.earlier_texts.filter(text=earlier.text, occurred_at=earlier.occurred_at).exists():
        earlier.save()


def _check_succession(edge: Edge) -> None:
    if edge.source.private_to_id and not edge.target.private_to_id:
        raise ConflictError("A private memory cannot supersede a shared one.")
    successions, older = Edge.objects.seen_from(edge.layer).filter(type=EdgeType.SUPERSEDES), {edge.target_id}
    seen = set(older)
    while older := set(successions.filter(source__in=older).values_list("target", flat=True)) - seen:
        seen |= older
    if edge.source_id in seen:
        raise ConflictError("Its target supersedes its source already.")


def _edge(line: records.EdgeLine, arrival: IdMapping) -> Edge | None:
    """Not through `relate`: an end may be faded, and what was superseded has ended already."""
    ends = arrival.memories({line.source, line.target})
    if len({memory.id for memory in ends.values()}) < 2:
        raise InvalidError("It needs two memories, and one of them is not here under that id.")
    edge = between(ends[line.source], ends[line.target], EdgeType(line.kind), line.weight)
    if Edge.objects.filter(source=edge.source, target=edge.target, type=edge.type).exists():
        return None
    authored, limit = Edge.objects.in_layer(edge.layer).filter(type__in=AUTHORED), settings.MAX_AUTHORED_EDGES
    if any(authored.touching([end.id]).count() >= limit for end in ends.values()):
        raise ConflictError(f"A memory may have {limit} authored edges at most (BRAIN_MAX_AUTHORED_EDGES).")
    supersedes = edge.type == EdgeType.SUPERSEDES
    if supersedes:
        _check_succession(edge)
    given = {"reason": line.reason, "created_at": line.created_at, "token": arrival.actor.token}
    for name, value in (given | arrival.authorship(line.author, edge.layer)).items():
        setattr(edge, name, value)
    validate(edge)
    edge.save()
    if supersedes and not edge.target.superseded_at:
        succession.settle([edge.target_id])
    return edge


def _theme(line: records.ThemeLine, arrival: IdMapping) -> Theme | None:
    layer = arrival.layer(line.scope)
    [new_id] = arrival.new_ids(Theme, {line.id: layer}).values()
    require_storable(line.name, "name")
    line.name = mask_secrets(line.name)[:NAME_CHARACTERS]
    themes = Theme.objects.in_layer(layer)
    here = arrival.find(themes, [line.id]).get(line.id) or themes.filter(name__iexact=line.name).first()
    is_new = here is None or not here.curated
    theme = here or Theme(id=new_id, created_at=line.created_at, **layer.columns)
    if is_new:
        theme.curated, theme.pinned, theme.name, theme.named_by = True, line.pinned, line.name, line.named_by
        theme.save(force_insert=here is None)
    found = [m for m in arrival.memories(line.memories).values() if m.private_to_id or not theme.private_to_id]
    placements = Placement.objects.filter(memory__in=found).select_related("theme")
    # Override a theme that dreaming has chosen since the import began, but not one that a person chose.
    settled = {each.memory_id for each in placements if each.former_theme_id or (each.theme and each.theme.curated)}
    left = {each.theme for each in placements if each.theme and each.memory_id not in settled} - {theme}
    moving = [memory for memory in found if memory.id not in settled]
    place(dict.fromkeys(moving, theme))
    waiting = [memory for memory in moving if memory.status not in BELIEVED_STATUSES]
    Placement.objects.filter(memory__in=waiting).update(theme=None, former_theme=theme)
    layers = {memory.layer for memory in moving}
    for changed in {each for each in (*left, theme) if each.layer in layers} | ({theme} if is_new else set()):
        settle(changed)
    return None if here else theme


def _message(line: records.MessageLine, arrival: IdMapping) -> Message | None:
    arrival.require_shared()
    actor, layer = arrival.actor, arrival.own.shared
    if arrival.find(list_messages(actor=actor), [line.id]):
        return None
    if len(line.text) > (limit := settings.MAX_MESSAGE_CHARACTERS):
        raise InvalidError(f"A message may have {limit:,} characters at most (BRAIN_MAX_MESSAGE_CHARACTERS).")
    [new_id] = arrival.new_ids(Message, {line.id: layer}).values()
    message = Message(**line.model_dump(include={"sender", "recipient", "text", "retracted", "created_at"}))
    message.id, message.workspace, message.token = new_id, actor.workspace, actor.token
    message.author = arrival.author(line.author, layer)
    validate(message)
    message.save(force_insert=True)
    readers = set(line.read_by)
    Receipt.objects.bulk_create(Receipt(workspace=actor.workspace, message=message, reader=name) for name in readers)
    return message


# Each returns the row that it added, if undoing the import should delete that.
_RESTORERS: dict[str, Callable[[Any, IdMapping], Model | None]] = {
    "product": _product,
    "persona": _persona,
    "name_rule": _name_rule,
    "area": _area,
    "link": _link,
    "earlier_text": _earlier_text,
    "edge": _edge,
    "theme": _theme,
    "message": _message,
}


def _parsed(where: str, value: dict[str, Any] | InvalidError) -> Placed | Problem:
    if isinstance(value, InvalidError):
        return Problem.at(where, value)
    try:
        return where, records.BODY.validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:
            return Problem(f"{where}: This Brain does not know its type. A newer one may.")
        return Problem.at(where, InvalidError(f"{first['msg']}.", field=".".join(map(str, first["loc"][1:]))[:100]))


def _header(header: dict[str, Any] | InvalidError) -> records.ExportHeader:
    if not isinstance(header, dict) or header["version"] not in range(1, records.VERSION + 1):
        raise InvalidError(f"This Brain reads exports up to version {records.VERSION}: upgrade it.")
    try:
        return records.ExportHeader.model_validate(header)
    except ValidationError as error:
        raise InvalidError(f"Its first line is damaged, at {error.errors()[0]['loc'][0]}: export again.") from error


def _read(objects: Iterator[tuple[str, dict[str, Any] | InvalidError]], start: int) -> Iterator[Placed | Problem]:
    has_ended = False
    for number, (where, value) in enumerate(objects):
        has_ended = isinstance(value, dict) and value.get("type") == "end"
        if number >= start:
            yield _parsed(where, value)
    if not has_ended:
        raise InvalidError("The export was cut short: export again, and import that to add the rest.")


def _restore_others(placed: list[Placed], arrival: IdMapping) -> BatchResult:
    restored = BatchResult()
    # A dry run has stored no memory for them to refer to.
    for where, line in () if arrival.options.dry_run else placed:
        if restore_one := _RESTORERS.get(line.type):
            try:
                with transaction.atomic():
                    lock_workspace(arrival.actor.workspace.id)
                    if added := restore_one(line, arrival):
                        row_step(arrival.options, added).save()
            except BrainError as error:
                restored.problems.append(Problem.at(f"{where} ({line.type})", error).message)
    return restored


def restore(file: File, run: Run, start: int) -> Iterator[BatchResult]:
    """`brain.transfer.sources` hands it the files that are exports."""
    objects = json_lines.objects(file)
    arrival = IdMapping(run, _header(next(objects)[1]))
    for entries, is_last in in_batches(_read(objects, start)):
        batch = BatchResult(
            len(entries), is_last, problems=[each.message for each in entries if isinstance(each, Problem)]
        )
        sound = (entry for entry in entries if not isinstance(entry, Problem))
        for are_memories, some in groupby(sound, key=lambda entry: entry[1].type == "memory"):
            placed: list[Any] = list(some)
            batch += (restore_memories if are_memories else _restore_others)(placed, arrival)
        has_failed = batch.problems or run.upload.files.filter(name=str(file.path), problem_count__gt=0).exists()
        yield batch + updates.withdraw_missing(arrival) if is_last and not (has_failed or run.upload.dry_run) else batch
