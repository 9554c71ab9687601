"""Checks a reading: it uses the ontology's types, names only what the passage names, and lists each relation's ends."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import product

from accounts.common.validation import require_storable
from accounts.errors import InvalidError
from graph import ontology
from graph.extraction.findings import PassageInContext
from graph.readings.grounding import Grounding, parse_day
from graph.resolution import spelling
from memories.models import Memory
from memories.readings.content import ReadEntity, Reading, ReadRelation

MAX_NAME_CHARACTERS = 200
MAX_REASON_CHARACTERS = 1_000
PROBLEMS_SHOWN = 5


def _quoted(words: str) -> str:
    return json.dumps(words[:80], ensure_ascii=False)


def _require_type(kind: str, vocabulary: Iterable[str], what: str) -> None:
    if kind not in (kinds := list(vocabulary)):
        near = get_close_matches(kind[:50], kinds, 1)
        advice = f"did you mean {near[0]}?" if near else f"use one of {', '.join(kinds)}, or leave it out."
        raise InvalidError(f"{_quoted(kind)} is no {what} type: {advice}")


def _require_text(item: ReadEntity | ReadRelation) -> None:
    for name, value in item:
        if isinstance(value, str):
            require_storable(value, name)
            if len(value) > (most := MAX_REASON_CHARACTERS if name == "reason" else MAX_NAME_CHARACTERS):
                raise InvalidError(f"Its {name} may have {most:,} characters at most.")


def _require_dates(relation: ReadRelation) -> None:
    for name, written in (("valid_from", relation.valid_from), ("valid_to", relation.valid_to)):
        if written and not parse_day(written):
            raise InvalidError(f"Write {name} as 2026-03-01, 2026-03 or 2026.")
    start, end = parse_day(relation.valid_from), parse_day(relation.valid_to)
    if start and end and start > end:
        raise InvalidError("valid_from is after valid_to.")


def _fits(kind: str, source: str, target: str) -> bool:
    """Whether the ontology allows the relation. Swapped ends, as in "React built_with the app", are refused."""
    is_swapped = kind in {"built_with", "integrates_with"} and source in ontology.STACK and target in ontology.BUILT
    return bool(ontology.fit(kind, source, target)) and not is_swapped


def _misfit(relation: ReadRelation, source: ReadEntity, target: ReadEntity) -> str:
    said = f"{relation.type} does not lead from {source.type} to {target.type}"
    if ontology.fit(relation.type, target.type, source.type):
        return f"{said}: swap source and target."
    fitting = [kind for kind in ontology.RELATION_TYPES if ontology.fit(kind, source.type, target.type) == kind]
    instead = f"use {' or '.join(fitting)} if the text says so, " if fitting else ""
    return f"{said}: mend an entity's type, {instead}or leave it out."


@dataclass
class Review:
    """The valid part of a reading, and what is wrong with the rest."""

    sound: Reading = field(default_factory=Reading)
    problems: list[InvalidError] = field(default_factory=list)

    @property
    def complaint(self) -> str:
        more = len(self.problems) - PROBLEMS_SHOWN
        return " ".join(map(str, self.problems[:PROBLEMS_SHOWN])) + (f" There are {more} more." if more > 0 else "")


class _Reviewer:
    def __init__(self, grounding: Grounding, elsewhere: Iterable[ReadEntity]) -> None:
        self.grounding, self.review = grounding, Review()
        self.elsewhere = {spelling.key(each.name): ReadEntity(name=each.name, type=each.type) for each in elsewhere}
        self.listed: dict[str, list[ReadEntity]] = defaultdict(list)
        self.refused: set[str] = set()

    def _list(self, entity: ReadEntity) -> None:
        namesakes = self.listed[spelling.key(entity.name)]
        if all(other.type != entity.type for other in namesakes):
            namesakes.append(entity)
            self.review.sound.entities.append(entity)

    def _check_entity(self, entity: ReadEntity) -> None:
        _require_text(entity)
        _require_type(entity.type, ontology.ENTITY_TYPES, "entity")
        if not any(map(str.isalnum, key := spelling.key(entity.name))):
            raise InvalidError("A name needs a letter or a digit.")
        if not (self.grounding.names(entity) or self.grounding.quotes(entity) or key in self.elsewhere):
            lacking = (
                f"Neither its name nor its quote {_quoted(entity.quote)} is" if entity.quote else "Its name is not"
            )
            raise InvalidError(f"{lacking} in the text or heading: copy the words that stand for it into quote.")

    def add_entity(self, entity: ReadEntity) -> None:
        try:
            self._check_entity(entity)
        except InvalidError as error:
            self.refused.add(spelling.key(entity.name))
            self.review.problems.append(InvalidError(f"Entity {_quoted(entity.name)}: {error}", field="entities"))
        else:
            self._list(entity)

    def _end(self, name: str) -> list[ReadEntity]:
        """What a relation's end can mean: a listed entity, the product, or one named elsewhere in the document."""
        key = spelling.key(name)
        if self.listed[key]:
            return self.listed[key]
        if self.grounding.is_product(name):
            return [ReadEntity(name=self.grounding.passage.product, type="Product")]
        if key in self.elsewhere:
            return [self.elsewhere[key]]
        raise InvalidError(f"{_quoted(name)} is not the name of one of its entities: add it there, with its type.")

    def _check_relation(self, relation: ReadRelation) -> tuple[ReadEntity, ReadEntity]:
        _require_text(relation)
        _require_type(relation.type, ontology.RELATION_TYPES, "relation")
        _require_dates(relation)
        pairs = list(product(self._end(relation.source), self._end(relation.target)))
        for source, target in pairs:
            if source != target and _fits(relation.type, source.type, target.type):
                return source, target
        is_loop = spelling.key(relation.source) == spelling.key(relation.target)
        raise InvalidError("It needs two different entities." if is_loop else _misfit(relation, *pairs[0]))

    def add_relation(self, relation: ReadRelation) -> None:
        # The entity's own error already says what to fix.
        if any(spelling.key(end) in self.refused for end in (relation.source, relation.target)):
            return
        try:
            for end in self._check_relation(relation):
                self._list(end)
        except InvalidError as error:
            ends = f"from {_quoted(relation.source)} to {_quoted(relation.target)}"
            self.review.problems.append(InvalidError(f"Relation {ends}: {error}", field="relations"))
        else:
            self.review.sound.relations.append(relation)


def review(reading: Reading, grounding: Grounding, elsewhere: Iterable[ReadEntity] = ()) -> Review:
    """`elsewhere` has the entities that the passage may speak of without naming them."""
    reviewer = _Reviewer(grounding, elsewhere)
    for entity in reading.entities:
        reviewer.add_entity(entity)
    for relation in reading.relations:
        reviewer.add_relation(relation)
    return reviewer.review


def grounding_of(memory: Memory, product: str) -> Grounding:
    return Grounding(PassageInContext(memory.text, memory.occurred_at, product=product, heading=memory.heading))


def checked(reading: Reading, memory: Memory, *, product: str, may_refer: bool) -> Reading:
    """Raises unless the whole reading is valid. `memories.readings.storage` calls it through a setting."""
    found = review(reading, grounding_of(memory, product), reading.entities if may_refer else ())
    if found.problems:
        raise InvalidError(found.complaint, field=found.problems[0].field)
    return found.sound
