"""Stores and retracts evidence. The graph follows in the same transaction."""

import re
from collections.abc import Mapping, Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef

from accounts.models import Workspace
from accounts.visibility import Layer, lock_workspace
from graph import ontology
from graph.derivation.layers import derive
from graph.derivation.name_stats import Delta
from graph.extraction.findings import Findings, FoundMention, FoundVerdict, PassageInContext
from graph.extraction.plain_notes import add_verdicts
from graph.models import Extraction, Fact, Mention, Name, Statement, Verdict
from graph.resolution import spelling
from graph.resolution.resolver import RECORD_PREFIX, Term, sense_of
from memories import queue
from memories.models import Authority, Basis, Edge, EdgeType, Memory, Status
from memories.text.negation import is_negated

_DEFINES = re.compile(r"`?(?: \([^)]*\))?(?:(?: is| are|,|:) (?:an?|the|our)\b| (?:is|are) \w+ for\b)")


def _term(mention: FoundMention) -> Term:
    # Only the importer's own references carry the prefix with `stands_for`; as words, it would lose its colon.
    is_record = mention.stands_for.startswith(RECORD_PREFIX) and mention.type in ontology.CLAUSES
    key = mention.stands_for if is_record else spelling.key(mention.stands_for or mention.surface)
    return Term(key, sense_of(mention.type, mention.type_confidence))


def _description_score(mention: FoundMention, memory: Memory) -> int:
    """A sentence that defines a thing describes it best, then one that is about it, then one of a readable length."""
    if memory.fix:
        return -1
    # The name is only in the heading, so the sentence may be about something else.
    if mention.start == mention.end and mention.type not in ontology.CLAUSES:
        return 0
    fact, text = mention.fact, memory.text
    opens_its_record = mention.stands_for.startswith(RECORD_PREFIX) and (memory.record or {}).get("part") == "lead"
    defines = opens_its_record or bool(_DEFINES.match(text, mention.end))
    leads = len(text[fact.start : mention.start].split()) <= 1
    says_more = len(fact.text) > len(mention.surface) + 20
    asserts = not fact.text.endswith("?") and not is_negated(fact.text)
    return 8 * defines + 4 * (says_more and asserts) + 2 * leads + (len(fact.text) <= 200)


def _remove(memories: Sequence[Memory], delta: Delta) -> None:
    delta.note_going(memories)
    for model in (Verdict, Statement, Mention, Fact, Extraction):
        model.objects.filter(memory__in=memories).delete()


def _names(wanted: set[tuple[Layer, Term]]) -> dict[tuple[Layer, Term], Name]:
    rows = [
        Name(key=t.key, sense=t.sense, lookup_keys=t.lookup_keys, match_keys=t.match_keys, **layer.columns)
        for layer, t in wanted
    ]
    # Updating on conflict gives each row its id, and brings an old one's spellings up to date in a rebuild.
    unique = ["workspace", "key", "sense", "private_to"]
    Name.objects.bulk_create(
        rows, update_conflicts=True, update_fields=["lookup_keys", "match_keys"], unique_fields=unique
    )
    return {(row.layer, row.term): row for row in rows}


def _verdict(memory: Memory, found: FoundVerdict, mentions: Mapping[FoundMention, Mention]) -> Verdict:
    return Verdict(
        memory=memory,
        fact=mentions[found.subject].fact,
        name=mentions[found.subject].name,
        other=mentions[found.other].name if found.other else None,
        occurred_at=memory.occurred_at,
        is_fix=bool(memory.fix),
        **{field: getattr(found, field) for field in ("kind", "value", "types", "since", "until")},
        **memory.layer.columns,
    )


def add(found: Mapping[Memory, Findings]) -> None:
    """Only stores it. `record` also derives the graph."""
    names = _names({(memory.layer, _term(m)) for memory, findings in found.items() for m in findings.mentions})
    extractions, facts, mentions, statements = [], {}, {}, []
    for memory, findings in found.items():
        extractions.append(
            Extraction(
                memory=memory, workspace_id=memory.workspace_id, extractor=findings.extractor, note=findings.note
            )
        )
        own = {"memory": memory, **memory.layer.columns}
        for fact in dict.fromkeys([*(m.fact for m in findings.mentions), *(s.fact for s in findings.statements)]):
            facts[fact] = Fact(start=fact.start, end=fact.end, text=fact.text, **own)
        for mention in findings.mentions:
            mentions[mention] = Mention(
                fact=facts[mention.fact],
                name=names[memory.layer, _term(mention)],
                start=mention.start,
                end=mention.end,
                surface=spelling.display(mention.surface),
                is_reference=mention.is_reference,
                type=mention.type,
                confidence=mention.confidence,
                type_confidence=mention.type_confidence,
                description_score=_description_score(mention, memory),
                retired_at=mention.retired_at,
                occurred_at=memory.occurred_at,
                extractor=findings.extractor,
                **own,
            )
        for statement in findings.statements:
            rows = {
                "fact": facts[statement.fact],
                "source": mentions[statement.source],
                "target": mentions[statement.target],
                "source_name": mentions[statement.source].name,
                "target_name": mentions[statement.target].name,
            }
            statements.append(Statement(**vars(statement) | rows, **own))
    Extraction.objects.bulk_create(extractions)
    Fact.objects.bulk_create(facts.values())
    Mention.objects.bulk_create(mentions.values())
    Statement.objects.bulk_create(statements)
    Verdict.objects.bulk_create(
        _verdict(memory, verdict, mentions)
        for memory, findings in found.items()
        for verdict in findings.verdicts
        if memory.status == Status.ACTIVE
    )


def _with_verdicts(memory: Memory, findings: Findings, product: str) -> Findings:
    """Whoever read a note, its plain sentences have their say, unless its writer was unsure of it."""
    if memory.fix or memory.basis == Basis.SPECULATED or memory.authority == Authority.HEARSAY:
        return findings
    return add_verdicts(findings, PassageInContext(memory.text, memory.local_time, product=product))


def record(workspace_id: UUID, found: Mapping[Memory, Findings]) -> None:
    """Under the workspace's lock: replaces these memories' evidence. Doing it twice changes nothing."""
    # A summary that Brain wrote only repeats its sources, whose evidence would be counted twice.
    sums_up = Edge.objects.filter(source__in=list(found), type=EdgeType.SUMS_UP)
    summaries = set(sums_up.values_list("source", flat=True))
    delta = Delta()
    _remove(list(found), delta)
    product = Workspace.objects.values_list("product", flat=True).get(id=workspace_id)
    add({memory: _with_verdicts(memory, read, product) for memory, read in found.items() if memory.id not in summaries})
    delta.note_come(list(found))
    derive(workspace_id, delta)


def retract(*memories: Memory) -> None:
    """Under the workspace's lock: whatever rested on these memories alone goes."""
    delta = Delta()
    _remove(memories, delta)
    # A language model may have written one of their names into another memory's facts, in place of "it".
    unnamed = Name.objects.filter(id__in=delta.names).exclude(mentions__is_reference=False)
    references = Mention.objects.filter(name__in=unnamed.exclude(key__startswith=RECORD_PREFIX))
    # A verdict's references are its memory's own words.
    borrowed = references.filter(~Exists(Verdict.objects.filter(fact=OuterRef("fact"))))
    borrowers = list(Memory.objects.filter(id__in=borrowed.values("memory")))
    _remove(borrowers, delta)
    derive(memories[0].workspace_id, delta)
    queue.enqueue(borrowers)


@transaction.atomic
def resolve_again(workspace_id: UUID) -> None:
    """Derives the whole graph from the stored evidence."""
    lock_workspace(workspace_id)
    derive(workspace_id, Delta(afresh=set(Name.objects.filter(workspace=workspace_id).values_list("id", flat=True))))
