"""What an extractor would find in an example, if it agreed with the labels."""

from datetime import datetime

from graph.extraction.findings import Findings, FoundFact, FoundMention, FoundStatement
from graph.extraction.validity import stated_interval
from memories.text.sentences import sentence_spans
from training.labels import ROLE, Example


def findings_of(example: Example, written_at: datetime) -> Findings:
    text = example.text
    facts = [FoundFact(start, end, text[start:end]) for start, end in sentence_spans(text)]
    findings, by_key, role = Findings("labels"), {}, ""
    for span in example.spans:
        surface = text[span.start : span.end]
        if span.type == ROLE:
            role = surface
            continue
        fact = next(fact for fact in facts if span.start < fact.end)
        # A key that ends in "-" marks a doubtful mention.
        by_key[span.key] = FoundMention(
            fact, span.start, span.end, surface, span.type, 0.3 if span.key[-1] == "-" else 1
        )
        findings.mentions.append(by_key[span.key])
    for relation in example.relations:
        source, target = by_key[relation.source], by_key[relation.target]
        later = max(source, target, key=lambda mention: mention.start)
        dates = stated_interval(later.fact.text, later.end - later.fact.start, relation.phase, written_at)
        findings.statements.append(
            FoundStatement(later.fact, source, relation.type, target, None, later.fact.text, role, *dates)
        )
    return findings
