"""Extracts with a language model, which answers as an agent would. Items that break a reading's rules are dropped."""

from collections.abc import Sequence
from itertools import chain

from pydantic import BaseModel, ConfigDict, Field

from accounts.usage.limits import Payer
from graph import ontology
from graph.extraction.findings import LANGUAGE_MODEL, Findings, PassageInContext
from graph.readings.grounding import Grounding
from graph.readings.guide import GUIDE
from graph.readings.validation import review
from memories.language_model import LanguageModel, LanguageModelError
from memories.readings.content import ReadEntity, Reading, ReadRelation

INSTRUCTIONS = f"""\
{GUIDE}

The user's message is JSON: "passages" of one document, each with its number, heading, date and text; the "product"; \
the text "before" them, which is not to be read; and the entities that are "known".
Reply with one JSON object, and leave out each passage that has no entity:
{{"readings": [{{"passage": 1, "entities": [{{"name": "Heron", "type": "Plan"}}, {{"name": "night mode", \
"type": "Feature", "quote": "the dark theme"}}], "relations": [{{"source": "Heron", "type": "includes", \
"target": "night mode"}}]}}]}}
A relation's source and target are the names of entities. It may add reason, role, valid_from, valid_to and ended."""


# A server that enforces schemas keeps to the enums. With any other, a wrong type or field drops only that item.
class AnsweredEntity(ReadEntity):
    model_config = ConfigDict(extra="ignore")

    type: str = Field(json_schema_extra={"enum": [*ontology.ENTITY_TYPES]})


class AnsweredRelation(ReadRelation):
    model_config = ConfigDict(extra="ignore")

    type: str = Field(json_schema_extra={"enum": [*ontology.RELATION_TYPES]})


class AnsweredReading(BaseModel):
    passage: int
    entities: list[AnsweredEntity] | None = None
    relations: list[AnsweredRelation] | None = None


class Reply(BaseModel):
    readings: list[AnsweredReading]

    def of(self, number: int) -> Reading:
        own = [each for each in self.readings if each.passage == number]
        return Reading(
            entities=[entity for each in own for entity in each.entities or ()],
            relations=[relation for each in own for relation in each.relations or ()],
        )


def _question(passages: Sequence[PassageInContext], known: Sequence[tuple[str, str]]) -> dict[str, object]:
    return {
        "product": passages[0].product,
        "known": [{"name": name, "type": kind} for name, kind in known],
        "before": passages[0].before,
        "passages": [
            {"passage": number, "heading": p.heading, "written_on": f"{p.occurred_at:%A %Y-%m-%d}", "text": p.text}
            for number, p in enumerate(passages, 1)
        ],
    }


def extract(
    model: LanguageModel, payer: Payer, passages: Sequence[PassageInContext], known: Sequence[tuple[str, str]]
) -> list[Findings]:
    """Reads passages of one document in one request. Raises `LanguageModelError` if that gives nothing to go on."""
    answer = model.ask(instructions=INSTRUCTIONS, data=_question(passages, known), shape=Reply, payer=payer)
    readings = [(answer.of(number), Grounding(passage)) for number, passage in enumerate(passages, 1)]
    named = list(chain.from_iterable(review(*each).sound.entities for each in readings))
    if not named and any(each.entities for each in answer.readings):
        raise LanguageModelError("The language model answered, but nothing that it named is in the text.")
    found = []
    for reading, grounding in readings:
        checked = review(reading, grounding, named)
        findings = grounding.findings(checked.sound, f"{LANGUAGE_MODEL}{model.name}"[:200], trusts_quotes=False)
        if count := len(checked.problems):
            findings.note = f"Parts of the language model's reading broke the rules, and were left out: {count}."
        found.append(findings)
    return found
