"""Memories whose evidence is spelled out, for tests of what follows from it rather than of the extractor."""

from datetime import datetime

from accounts.actor import Actor
from graph.extraction.findings import Findings, PassageInContext
from graph.queries import lookup
from training.findings import findings_of
from training.labels import read_example


class LabelledExtractor:
    """Finds what the corpus's inline labels say. It has to be taught each text first."""

    def __init__(self) -> None:
        self.examples = {}

    def teach(self, labelled: str) -> str:
        example = read_example(labelled.replace(" > ", "\n> "))
        self.examples[example.text] = example
        return example.text

    def extract(self, passage: PassageInContext) -> Findings:
        return findings_of(self.examples[passage.text], passage.occurred_at)


def names(actor: Actor, **filters) -> set[str]:
    return {entity.name for entity in lookup.find_entities(actor=actor, **filters)}


def triples(relations) -> set[tuple[str, str, str]]:
    return {(relation.source.name, relation.type, relation.target.name) for relation in relations}


def claims(actor: Actor, **filters) -> set[tuple[str, str, str]]:
    return triples(lookup.with_ends(actor, lookup.find_relations(actor=actor, **filters)))


def spans(actor: Actor, **filters) -> list[tuple[str | None, str | None]]:
    """When each matching relation held, as dates."""

    def date(moment: datetime | None) -> str | None:
        return moment and moment.date().isoformat()

    found = lookup.find_relations(actor=actor, history=True, **filters).order_by("since")
    return [(date(relation.valid_from), date(relation.valid_to)) for relation in found]
