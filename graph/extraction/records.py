"""A decision record gives one Decision, and its status settles what it asserts."""

import re
from dataclasses import replace

from graph import ontology
from graph.extraction.deciders import with_deciders
from graph.extraction.decision_notes import ties
from graph.extraction.findings import Findings, FoundFact, FoundMention, FoundStatement, PassageInContext
from graph.resolution.resolver import ATTESTED, RECORD_PREFIX
from memories.records import RecordPart
from memories.text.sentences import sentence_spans

# Titles that start like this are the choice itself. Others ("Hosting platforms") only name the topic.
_CHOICE_TITLE = re.compile(
    r"""(?:use|using|adopt|switch|move|migrate|replace|remove|drop|merge|combine|split|introduce|add|keep|store|run|build
    |deploy|prefer|allow|require|stop|retire|deprecate|do\ not|don't|centrali[sz]e|standardi[sz]e|consolidate|extract
    |record|enable|disable|make|create|implement|choose|upgrade|rename|separate|transfer|manage|publish|write|host)\s""",
    re.IGNORECASE | re.VERBOSE,
)
_CHOSEN_OPTION = re.compile(
    r"""chosen option:?\W*([^"\u201d\n*]{2,80}?)(?:,?["\u201d*]|,? because|\.?$)""", re.IGNORECASE | re.MULTILINE
)
_SUPERSEDED = "Superseded"


def _whole(text: str, start: int, end: int) -> FoundFact:
    return FoundFact(start, end, " ".join(text[start:end].split()))


def _choice_in_body(findings: Findings, text: str, title: str) -> tuple[int, int] | None:
    """The record is known to hold a choice, so a doubtful reading of it will do."""
    if chosen := _CHOSEN_OPTION.search(text):
        return chosen.span(1)
    # A choice that names no thing, such as "defer it for now", says less than the title.
    things = [thing for thing in _things(findings) if len(title) < thing.start < thing.end]
    read = [
        mention
        for mention in findings.mentions
        if mention.type == "Decision" and any(mention.start <= thing.start < mention.end for thing in things)
    ]
    best = next((m for m in read if m.confidence >= ATTESTED), max(read, key=lambda m: m.confidence, default=None))
    return (best.start, best.end) if best else None


def _name_the_choice(findings: Findings, text: str) -> FoundMention:
    title = text.partition("\n")[0]
    start, end = (not _CHOICE_TITLE.match(title) and _choice_in_body(findings, text, title)) or (0, len(title))
    facts = (mention.fact for mention in findings.mentions)
    sentence = next((span for span in sentence_spans(text) if span[0] <= start and end <= span[1]), (start, end))
    fact = next((fact for fact in facts if fact.start <= start and end <= fact.end), _whole(text, *sentence))
    surface = " ".join(text[start:end].split())
    if start and not any(m.surface in surface != m.surface for m in _things(findings)):
        # "PostgreSQL" alone would read as the technology.
        surface = f"{title}: {surface}"
    return FoundMention(fact, start, end, surface[:1].upper() + surface[1:], "Decision")


def _things(findings: Findings) -> list[FoundMention]:
    return [mention for mention in findings.mentions if mention.type not in ontology.CLAUSES]


def _succession(text: str, record: RecordPart, findings: Findings) -> Findings:
    fact = _whole(text, 0, len(text))
    old, new = (
        FoundMention(fact, start, end, text[start:end], "Decision", stands_for=RECORD_PREFIX + key, is_reference=True)
        for start, end, key in ((0, len(_SUPERSEDED), record.key), (len(_SUPERSEDED) + 1, len(text), record.successor))
    )
    return replace(
        findings, mentions=[old, new], statements=[FoundStatement(fact, new, "supersedes", old, reason=fact.text)]
    )


def _tie_to_what_it_names(findings: Findings, choice: FoundMention, text: str) -> list[FoundStatement]:
    """A decision affects what its title names, and what the sentence that words it names."""
    opening = len(text.partition("\n")[0]) + 2
    tied = {s.target.surface.casefold() for s in findings.statements if s.type == "affects" and s.source.stands_for}
    named = (mention for mention in findings.mentions if mention.fact.start in {0, choice.fact.start, opening})
    return ties(choice, (mention for mention in named if mention.surface.casefold() not in tied))


def apply_record(findings: Findings, passage: PassageInContext, record: RecordPart) -> Findings:
    if record.part == "status":
        return _succession(passage.text, record, findings) if record.successor else Findings(findings.extractor)
    only_weighs = record.part == "options" or (record.standing == "proposed" and record.part != "context")
    if only_weighs or record.standing == "rejected":
        for mention in findings.mentions:
            mention.retired_at = None
    if record.standing == "rejected":
        return replace(findings, mentions=_things(findings), statements=[])

    kind = "Hypothesis" if record.standing == "proposed" else "Decision"
    choice = _name_the_choice(findings, passage.text) if record.part == "lead" else None
    decides = record.part in {"lead", "decision"}
    # Every choice that the title or the Decision section words is the record's one Decision. Others are only recalled.
    title = passage.heading.partition(" > ")[0]
    choices = [m for m in findings.mentions if m.type in {"Decision", "Hypothesis"} and (decides or m.surface in title)]
    mentions = [mention for mention in findings.mentions if mention in choices or mention.type != "Decision"]
    if choice and not choice.start:
        # A title of several words that names the record is not also a thing.
        mentions = [m for m in mentions if " " not in m.surface or (m.start, m.end) != (choice.start, choice.end)]
    for mention in choices:
        mention.type, mention.stands_for, mention.is_reference = kind, RECORD_PREFIX + record.key, True
    statements = [s for s in findings.statements if s.source in mentions and s.target in mentions]
    if only_weighs:
        statements = [s for s in statements if s.source.type in ontology.CLAUSES and s.type in {"affects", "threatens"}]
    shaped = replace(findings, mentions=mentions, statements=statements)
    if choice:
        choice.type, choice.stands_for = kind, RECORD_PREFIX + record.key
        shaped.statements += _tie_to_what_it_names(shaped, choice, passage.text)
        shaped.mentions.append(choice)
    return with_deciders(shaped, passage, kind, RECORD_PREFIX + record.key)
