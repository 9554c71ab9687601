"""Reads a memory with the best reader at hand: a given reading, else a language model, else the local extractor."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from django.conf import settings

from accounts.models import Workspace
from accounts.usage.limits import Payer
from graph.extraction.decision_notes import with_its_decision
from graph.extraction.findings import Extractor, Findings, PassageInContext
from graph.extraction.known import known_entities
from graph.extraction.local import LocalExtractor
from graph.extraction.product import mark_product
from graph.extraction.records import apply_record
from graph.extraction.rules import apply_rules
from graph.fixes.verdicts import read_fix
from graph.readings.given import findings_of, follow_given_names
from memories.models import BELIEVED_STATUSES, Kind, Memory
from memories.readings import storage
from memories.records import RecordPart

MAX_GROUP = 20


@cache
def local_extractor() -> Extractor:
    return LocalExtractor(settings.MODELS_DIR)


def _text_before(memory: Memory) -> str:
    if not memory.episode:
        return ""
    # From its own layer only, or a private memory would shape the evidence of a shared one.
    episode = Memory.objects.in_layer(memory.layer).filter(episode=memory.episode, status__in=BELIEVED_STATUSES)
    earlier = episode.filter(created_at__lt=memory.created_at).order_by("-created_at")
    heading, text = earlier.values_list("heading", "text").first() or ("", "")
    return text if heading == memory.heading else ""


def passage_of(memory: Memory) -> PassageInContext:
    """The memory's text with the context that every reader gets."""
    product = Workspace.objects.values_list("product", flat=True).get(id=memory.workspace_id)
    return PassageInContext(
        memory.text, memory.local_time, product=product, heading=memory.heading, before=_text_before(memory)
    )


def _checked(memory: Memory, passage: PassageInContext, proposed: Findings) -> Findings:
    findings = apply_rules(mark_product(proposed, passage.product), passage)
    if not memory.record:
        return with_its_decision(findings, passage.text) if memory.kind == Kind.DECISION else findings
    return follow_given_names(apply_record(findings, passage, RecordPart(**memory.record)), memory)


def read_locally(memory: Memory) -> Findings:
    if memory.fix:
        return read_fix(memory)
    passage = passage_of(memory)
    return _checked(memory, passage, local_extractor().extract(passage))


def ask_language_model(memories: Sequence[Memory]) -> list[Findings]:
    """Reads one of `in_groups` in one request. Slow, so call it outside transactions."""
    # Imported here because the SDK takes most of a second to load, and most installations never use it.
    from graph.extraction.language_model import extract
    from memories.language_model import LanguageModelError, language_model

    first, passages = memories[0], [passage_of(memory) for memory in memories]
    try:
        if len(first.text) > settings.LLM_MAX_CHARACTERS:
            raise LanguageModelError("The memory is too long for the language model (BRAIN_LLM_MAX_CHARACTERS).")
        known = known_entities(memories, limit=settings.LLM_KNOWN_ENTITIES)
        found = extract(language_model(), Payer(first.layer, first.token_id), passages, known)
    except LanguageModelError as error:
        note = f"{error} The local extractor read it instead."
        found = [replace(local_extractor().extract(passage), note=note) for passage in passages]
    return [_checked(*each) for each in zip(memories, passages, found, strict=True)]


def read_memory(memory: Memory) -> Findings:
    """Slow unless it has a given reading, so call it outside transactions."""
    if given := storage.current([memory]).get(memory.id):
        return findings_of(given, passage_of(memory))
    return ask_language_model([memory])[0] if settings.LLM_MODEL and not memory.fix else read_locally(memory)


def in_groups(memories: Sequence[Memory]) -> list[list[Memory]]:
    """A language model reads a document's passages together, so that its instructions are paid for once."""
    if not settings.LLM_MODEL:
        return [[memory] for memory in memories]
    given, groups = storage.current(memories), []
    open_groups: dict[object, list[Memory]] = {}
    for memory in memories:
        is_alone = memory.id in given or memory.fix or not memory.episode
        key = memory.id if is_alone else (memory.layer, memory.token_id, memory.episode)
        group = open_groups.get(key, [])
        size = sum(len(each.text) for each in (*group, memory))
        if not 0 < len(group) < MAX_GROUP or size > settings.LLM_MAX_CHARACTERS:
            group = open_groups[key] = []
            groups.append(group)
        group.append(memory)
    return groups
