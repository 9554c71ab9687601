"""The evidence of a given reading. The rules that catch an extractor's usual mistakes do not apply to it."""

from graph.extraction.findings import AGENT, Findings, PassageInContext
from graph.extraction.product import mark_product
from graph.extraction.retirements import mark_retirements
from graph.readings.grounding import Grounding
from graph.resolution.resolver import RECORD_PREFIX
from memories.models import BELIEVED_STATUSES, Memory
from memories.readings import storage
from memories.readings.models import GivenReading


def findings_of(given: GivenReading, passage: PassageInContext) -> Findings:
    findings = Grounding(passage).findings(given.reading, f"{AGENT}{given.reader}", trusts_quotes=True)
    mark_retirements(mark_product(findings, passage.product), passage)
    return findings


def _given_choice(beside: Memory, key: str) -> str | None:
    """What the reading of a decision record calls its Decision, once its opening has a given reading."""
    parts = Memory.objects.in_layer(beside.layer).filter(
        status__in=BELIEVED_STATUSES, readings__isnull=False, record__key=key
    )
    memories = list(parts.filter(record__part__in=["lead", "decision"]).order_by("-record__part", "created_at"))
    given = storage.current(memories)
    if not memories or (memories[0].record or {})["part"] != "lead":
        return None
    entities = (entity for memory in memories if memory.id in given for entity in given[memory.id].reading.entities)
    return next((entity.name for entity in entities if entity.type in {"Decision", "Hypothesis"}), None)


def follow_given_names(findings: Findings, memory: Memory) -> Findings:
    """A status line refers to two records by their keys, but a given reading knows a Decision by its name."""
    if (memory.record or {}).get("part") == "status":
        for mention in findings.mentions:
            key = mention.stands_for.removeprefix(RECORD_PREFIX)
            mention.stands_for = _given_choice(memory, key) or mention.stands_for
    return findings
