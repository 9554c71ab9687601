"""A question for a set, such as "who competes with us?", answered from the graph with a sentence for each member."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from accounts.actor import Actor
from brain.recall.answers.quotes import Quote
from brain.recall.intent import TOPICS, set_words
from brain.recall.question import Question
from brain.recall.ranking import Ranking
from brain.recall.relations import RelationFinder
from brain.recall.service import memories_by_id
from brain.recall.store import Store
from graph import ontology
from graph.models import Entity, Fact, Mention, Relation
from graph.queries.lookup import entities_at, entities_by_id, with_ends
from graph.web.display import READS_BACK
from memories.models import BELIEVED_STATUSES, Memory, MemoryQuerySet
from memories.text.words import with_parts, words_of

MAX_MEMBERS = 100
MAX_RELATIONS = 300
FACTS_PER_RELATION = 20
# A model that is this sure may overlook one everyday word that its examples lack.
SURE = 0.8
EVERYDAY_RANK = 8_000
# For a topic without a named thing: the types of entity that answer it.
OURS = {
    "competes": {"Competitor"},
    "includes": {"Plan"},
    "risks": {"Risk"},
    "measures": {"Metric"},
    "targets": {"Segment"},
    "acquires": {"Channel"},
    "needs": {"Technology", "Integration"},
    "parts": {"Feature", "Component"},
    "uses": {"Organization"},
    "requests": {"Feature", "Integration"},
}
# To be of such a type is to be a member. For the others, a relation has to say so.
BY_TYPE_ALONE = {"Competitor", "Plan", "Risk", "Metric", "Segment", "Channel"}
# Where the types of a relation's ends do not tell which end is asked for: whether the members are its sources.
MEMBERS_ARE_SOURCES = {"dependents": True, "parts": True, "needs": False, "whole": False}
_OPEN = re.compile(r"\W*(who|what|which)\b", re.IGNORECASE)
_US = re.compile(r"\b(we|us|our)\b", re.IGNORECASE)

Found = Sequence[tuple[Entity, Relation | None]]


@dataclass(frozen=True)
class Member:
    entity: Entity
    quote: Quote
    # None where its type alone makes it a member.
    relation: Relation | None = None


@dataclass(frozen=True)
class EntitySet:
    members: list[Member] = field(default_factory=list)
    subject: Entity | None = None
    topic: str = "none"
    # There are more than it holds.
    truncated: bool = False

    @property
    def relations(self) -> list[Relation]:
        return [member.relation for member in self.members if member.relation]

    @property
    def is_single(self) -> bool:
        """A thing's owner and a person's employer are mostly one at a time."""
        owned = self.topic == "owns" and all(each.target == self.subject for each in self.relations)
        return owned or (self.topic == "works_at" and all(each.source == self.subject for each in self.relations))

    def _lead(self, member: Member) -> str:
        if self.subject and self.topic == "breaks":
            return f"Without {self.subject.name}, these are affected: "
        if not (self.subject and member.relation):
            return ""
        is_source = member.relation.source_id == self.subject.id
        verb = READS_BACK[member.relation.type] if is_source else member.relation.reads_as
        # As a label, it needs no verb that agrees with a name such as "audit logs".
        return f"{verb.removeprefix('is ').removeprefix('was ').capitalize()} {self.subject.name}: "

    @property
    def text(self) -> str:
        groups: dict[str, list[str]] = {}
        for member in self.members:
            groups.setdefault(self._lead(member), []).append(member.entity.name)
        lists = {lead: " and ".join(filter(None, (", ".join(names[:-1]), names[-1]))) for lead, names in groups.items()}
        return " ".join(f"{lead}{names}." for lead, names in lists.items())


def _words_naming(entity: Entity, words: set[str]) -> set[str]:
    whole = [name for name in (entity.name, *entity.aliases) if words.issuperset(words_of(name))]
    return words.intersection(words_of(with_parts(" ".join(whole or [entity.name]))))


def _subjects(actor: Actor, ranking: Ranking) -> tuple[list[Entity], set[str]]:
    """The entities with the longest name in the question, the most connected first, and the words of that name."""
    words = set(ranking.question.words)
    named = [
        (each, _words_naming(each, words)) for each in entities_by_id(actor, list(map(UUID, ranking.named))).values()
    ]
    longest = max((own for _, own in named), key=lambda own: (len(own - set_words()), len(own)), default=set())
    return sorted((each for each, own in named if own == longest), key=lambda each: -each.degree), longest


def _asks_no_more(question: Question, name: set[str]) -> bool:
    """ "Who owns Redis?" asks for a set. "Who owns the Redis budget?" asks for something that the graph lacks."""
    others = [term.source for term in question.terms if term.word not in name | set_words()]
    if len(others) == 1 and question.intent.sureness >= SURE:
        return not others[0].is_name and (others[0].rank or EVERYDAY_RANK) < EVERYDAY_RANK
    return not others


def _related(actor: Actor, finder: RelationFinder, subject: Entity) -> Found:
    topic, answers = finder.intent.topic, finder.intent.answers
    if topic == "breaks":
        broken = list(finder.what_breaks({str(subject.id)}))
        if answers & {"Organization", "Plan"}:
            broken += finder.of(["uses", "includes"], targets={subject.id, *(each.source_id for each in broken)})
        found = [(each.source, each) for each in with_ends(actor, broken) if each.source_id != subject.id]
    else:
        found = []
        for each in with_ends(actor, finder.touching([subject.id], TOPICS[topic] - {"mitigates"})):
            is_source, kind = each.target_id == subject.id, ontology.RELATION_TYPES[each.type]
            # "What is in the Business plan?" has the word for its subject's type, and does not ask for a plan.
            could_answer = answers <= {subject.type} or answers & (kind.sources if is_source else kind.targets)
            if MEMBERS_ARE_SOURCES.get(topic, is_source) == is_source and could_answer:
                found.append((each.source if is_source else each.target, each))
    is_narrowed = answers and topic in ("breaks", "dependents", "needs")
    return [(entity, relation) for entity, relation in found if not is_narrowed or entity.type in answers]


def _of_ours(actor: Actor, finder: RelationFinder, question: Question) -> Found:
    topic = question.intent.topic
    types = OURS.get(topic, set()) & question.intent.answers
    entities = entities_at(actor, question.query.as_of).filter(type__in=types, retired_at=None)[:MAX_RELATIONS]
    known = {entity.id: entity for entity in entities}
    relations = with_ends(actor, finder.touching(known, TOPICS[topic]), known.values())
    related = [(known[end], each) for each in relations for end in (each.source_id, each.target_id) if end in known]
    return [*related, *((entity, None) for entity in known.values() if entity.type in BY_TYPE_ALONE)]


def _facts(actor: Actor, memories: MemoryQuerySet, relations: Iterable[Relation]) -> dict[int, Fact]:
    ids = {id_ for relation in relations for id_ in relation.facts[-FACTS_PER_RELATION:]}
    return Fact.objects.visible_to(actor).filter(memory__in=memories).in_bulk(ids)


def _descriptions(actor: Actor, memories: MemoryQuerySet, entities: Collection[UUID]) -> dict[UUID | None, Fact]:
    mentions = Mention.objects.visible_to(actor).filter(name__entity_id__in=entities, memory__in=memories.current())
    best = mentions.order_by("name__entity_id", "-description_score", "-occurred_at").distinct("name__entity_id")
    return {mention.name.entity_id: mention.fact for mention in best.select_related("name", "fact")}


def _members(actor: Actor, store: Store, found: Found) -> list[Member]:
    """Each entity once, with the latest sentence that passes the filters. One without such a sentence is left out."""
    memories = Memory.objects.visible_to(actor).filter(store.selection.filters, status__in=BELIEVED_STATUSES)
    memories = memories.filter(occurred_at__lte=store.selection.as_of) if store.selection.as_of else memories
    facts = _facts(actor, memories, (relation for _, relation in found if relation))
    described = _descriptions(actor, memories, [entity.id for entity, relation in found if not relation])
    chosen: dict[UUID, tuple[Entity, Relation | None, Fact]] = {}
    for entity, relation in found:
        own = [facts.get(id_) for id_ in reversed(relation.facts)] if relation else [described.get(entity.id)]
        if fact := next(filter(None, own), None):
            chosen.setdefault(entity.id, (entity, relation, fact))
    texts = memories_by_id({fact.memory_id for *_, fact in chosen.values()}, store.layer)
    return [
        Member(entity, Quote(texts[fact.memory_id], fact.start, fact.end), relation)
        for entity, relation, fact in chosen.values()
        if fact.memory_id in texts
    ]


def entity_set(actor: Actor, store: Store, ranking: Ranking) -> EntitySet:
    """Empty unless the question asks for a set, and the graph has members for it."""
    question, intent = ranking.question, ranking.question.intent
    if intent.topic in ("none", "reasons") or (intent.scope == "none" and not _OPEN.match(question.query.text)):
        return EntitySet()
    subjects, name = _subjects(actor, ranking)
    if not _asks_no_more(question, name):
        return EntitySet()
    finder = RelationFinder(store, question, MAX_RELATIONS)
    related = ((each, _related(actor, finder, each)) for each in subjects)
    subject, found = next((pair for pair in related if pair[1]), (None, []))
    product = set(words_of(with_parts(actor.workspace.product)))
    is_about_us = intent.scope == "ours" or (intent.scope == "named" and _US.search(question.query.text))
    # "Who competes with Acme?" is "who competes with us?" at Acme.
    if (is_about_us and not found and name <= set_words()) or (intent.topic == "competes" and set() < name <= product):
        found, subject = [*found, *_of_ours(actor, finder, question)], None
    members = _members(actor, store, found)
    if intent.topic != "breaks":
        members.sort(key=lambda member: (-member.entity.evidence_count, member.entity.name.casefold()))
    return EntitySet(members[:MAX_MEMBERS], subject, intent.topic, len(members) > MAX_MEMBERS)
