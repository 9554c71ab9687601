"""Rules applied after any extractor: keep to the ontology, require both ends, and expand short names."""

from dataclasses import replace

from graph import ontology
from graph.extraction.findings import Findings, FoundMention, FoundStatement, PassageInContext
from graph.extraction.retirements import mark_retirements
from graph.resolution import spelling
from graph.resolution.resolver import could_shorten


def _is_sound(mention: FoundMention) -> bool:
    key = spelling.key(mention.stands_for or mention.surface)
    return mention.type in ontology.ENTITY_TYPES and any(map(str.isalpha, key))


def _is_open(statement: FoundStatement) -> bool:
    """A question or an unticked task."""
    return statement.fact.text.rstrip("\"')").endswith("?") or statement.fact.text.startswith("[ ]")


def _expand_short_forms(findings: Findings) -> None:
    """A bare "Alex" after "Alex Petrov" is that Alex, however many others the workspace knows."""
    related = {(statement.source, statement.target) for statement in findings.statements}
    named = [m for m in findings.mentions if m.type not in ontology.CLAUSES and not m.stands_for and m.confidence > 0.5]
    spelled = {m: spelling.spelling(spelling.key(m.surface), is_person=m.type == "Person") for m in named}
    offering: dict[str, list[tuple[FoundMention, spelling.ShortForm]]] = {}
    for long in named:
        for form in spelled[long].short_forms:
            offering.setdefault(form.core, []).append((long, form))
    for short in named:
        fuller = {
            spelled[long].core: long
            for long, form in offering.get(spelled[short].core, ())
            if could_shorten(form, long.type, short.type)
            and long.fact.start < short.fact.start
            and related.isdisjoint({(long, short), (short, long)})
        }
        if len(fuller) == 1 and short.type in {"Person", "Organization"}:
            short.stands_for = fuller.popitem()[1].surface


def _spells_out(statement: FoundStatement) -> bool:
    """In "Elastic File System (EFS)" both names are one thing, whatever relation was read between them."""
    long, short = sorted((statement.source, statement.target), key=lambda mention: mention.start)
    initials = "".join(word[0] for word in spelling.key(long.surface).split())
    return (
        short.start - long.end == 2 and len(initials) > 1 and spelling.key(short.surface) in {initials, f"{initials}s"}
    )


def apply_rules(findings: Findings, passage: PassageInContext) -> Findings:
    mentions = [mention for mention in findings.mentions if _is_sound(mention)]
    present = set(mentions)
    statements = [
        replace(statement, valid_to=None) if ontology.RELATION_TYPES[statement.type].event else statement
        for statement in findings.statements
        if statement.type in ontology.RELATION_TYPES
        and {statement.source, statement.target} <= present
        and not (_is_open(statement) or _spells_out(statement))
    ]
    checked = replace(findings, mentions=mentions, statements=statements)
    _expand_short_forms(checked)
    mark_retirements(checked, passage)
    return checked
