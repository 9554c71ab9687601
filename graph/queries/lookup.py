"""Finding entities and relations, and the evidence behind them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from uuid import UUID

from django.db.models import Case, F, Func, Prefetch, Q, QuerySet, TextField, Value, When

from accounts.actor import Actor
from accounts.common.large_counts import remembered
from accounts.common.prepared import ByKey
from accounts.common.validation import require_storable
from accounts.errors import NotFoundError
from accounts.visibility import Layer
from graph import ontology
from graph.models import Entity, EntityQuerySet, Fact, Mention, Name, Redirect, Relation, RelationQuerySet
from graph.resolution import spelling
from memories.models import BELIEVED_STATUSES, Edge, EdgeType, Memory, MemoryQuerySet

SENTENCES_PER_RELATION = 5


def entities_at(actor: Actor, as_of: datetime | None) -> EntityQuerySet:
    entities = Entity.objects.visible_to(actor)
    if as_of is None:
        return entities
    # A later memory may tell of an earlier relation.
    held = Relation.objects.visible_to(actor).holding(as_of)
    return entities.filter(
        Q(first_seen__lte=as_of) | Q(id__in=held.values("source_id")) | Q(id__in=held.values("target_id"))
    )


def entity_counts(actor: Actor) -> dict[str, int]:
    """By type, most first."""
    return remembered(Layer.of(actor), "entities", lambda: Entity.objects.count_by_type(Layer.of(actor)))


def relation_counts(actor: Actor, as_of: datetime | None) -> dict[str, int]:
    """Of those that hold at that time, or now: by type, most first."""
    count = partial(Relation.objects.holding(as_of).count_by_type, Layer.of(actor))
    return count() if as_of else remembered(Layer.of(actor), "relations", count)


def degrees_at(actor: Actor, as_of: datetime, ids: Collection[UUID] | None = None) -> Counter[UUID]:
    held = relations_at(actor, as_of)
    pairs = (held if ids is None else held.touching(ids)).values_list("source_id", "target_id")
    return Counter(end for pair in pairs for end in pair)


def as_they_were(actor: Actor, entities: Iterable[Entity], as_of: datetime | None) -> list[Entity]:
    """Sets each entity's degree to what it was at that time."""
    entities = list(entities)
    if as_of:
        degrees = degrees_at(actor, as_of, [entity.id for entity in entities])
        for entity in entities:
            entity.degree = degrees[entity.id]
    return entities


def relations_at(actor: Actor, as_of: datetime | None, *, history: bool = False) -> RelationQuerySet:
    """Those that hold at that time, or now. With `history`, all that had begun by that time, or all."""
    relations = Relation.objects.visible_to(actor)
    if not history:
        return relations.holding(as_of)
    return relations.begun_by(as_of) if as_of else relations


def _with_its_sources(actor: Actor, memory: UUID) -> list[UUID]:
    """Adds the memories that a summary quotes, since a summary written by Brain has no evidence of its own."""
    sums_up = Edge.objects.visible_to(actor).filter(
        source=memory, source__status__in=BELIEVED_STATUSES, type=EdgeType.SUMS_UP
    )
    return [memory, *sums_up.values_list("target", flat=True)]


def find_entities(
    *, actor: Actor, q: str = "", types: Collection[str] = (), memory: UUID | None = None, as_of: datetime | None = None
) -> EntityQuerySet:
    """Exact names first, then the most connected."""
    found = entities_at(actor, as_of)
    if types:
        found = found.filter(type__in=types)
    if memory:
        mentions = Mention.objects.visible_to(actor).filter(memory__in=_with_its_sources(actor, memory))
        found = found.filter(id__in=mentions.values("name__entity_id"))
    if q:
        require_storable(q, "q")
        key = spelling.key(q)
        every_key = Func(F("keys"), Value("\n"), function="array_to_string", output_field=TextField())
        found = found.alias(every_key=every_key).filter(Q(every_key__contains=key)) if key else found.none()
        # Otherwise the hubs' index gives the order, and the search ends with its page.
        if Entity.objects.visible_to(actor).filter(keys__contains=[key]).exists():
            found = found.order_by(Case(When(keys__contains=[key], then=0), default=1), *Entity._meta.ordering or ())
    return found


def _by_id(actor: Actor, entity_id: UUID) -> Entity | None:
    entities = Entity.objects.visible_to(actor)
    redirects = Redirect.objects.visible_to(actor).filter(old_id=entity_id)
    return entities.filter(id=entity_id).first() or entities.filter(id__in=redirects.values("new_id")).first()


def _by_name(actor: Actor, name: str) -> Entity | None:
    entities, key = Entity.objects.visible_to(actor), spelling.key(name)
    spelled_alike = Name.objects.visible_to(actor).filter(lookup_keys__contains=[spelling.spelling(key).core])
    exact = entities.filter(keys__contains=[key])
    return exact.first() or entities.filter(id__in=spelled_alike.values("entity_id")).first()


def get_entity(*, actor: Actor, entity: str | UUID) -> Entity:
    """By id, name or alias. Of two things with one name, the more connected."""
    require_storable(str(entity), "entity")
    try:
        entity_id = UUID(str(entity))
    except ValueError:
        found = _by_name(actor, str(entity))
    else:
        found = _by_id(actor, entity_id)
    if found is None:
        raise NotFoundError("No entity has that id, name or alias.")
    return found


def entity_memories(*, actor: Actor, entity: Entity, as_of: datetime | None = None) -> MemoryQuerySet:
    """Newest first. Each has `entity_mentions`: where it mentions the entity."""
    # Pass the names' ids as values, so that the planner can spot a hub and walk its memories by date.
    names = list(Name.objects.visible_to(actor).filter(entity_id=entity.id).values_list("id", flat=True))
    mentions = Mention.objects.visible_to(actor).filter(name__in=names)
    found = Memory.objects.visible_to(actor).for_display().filter(id__in=mentions.values("memory"))
    found = found.prefetch_related(
        Prefetch("mentions", mentions.select_related("fact").order_by("start"), "entity_mentions")
    )
    return found.filter(occurred_at__lte=as_of) if as_of else found


@dataclass(frozen=True)
class Mentioned:
    mention: Mention
    entity: Entity


def mentions_in(*, actor: Actor, memories: Iterable[Memory]) -> dict[UUID, list[Mentioned]]:
    """By memory id, in the order of the text. Mentions may nest."""
    found = Mention.objects.visible_to(actor).filter(memory__in=list(memories)).select_related("name")
    mentions = list(found.defer("name__tally").order_by("start", "-end"))
    entities = entities_by_id(actor, {mention.name.entity_id for mention in mentions if mention.name.entity_id})
    by_memory = defaultdict(list)
    for mention in mentions:
        if mention.name.entity_id in entities:
            by_memory[mention.memory_id].append(Mentioned(mention, entities[mention.name.entity_id]))
    return by_memory


def find_relations(
    *,
    actor: Actor,
    types: Collection[str] = (),
    source: str | UUID = "",
    target: str | UUID = "",
    entity: str | UUID = "",
    memory: UUID | None = None,
    as_of: datetime | None = None,
    history: bool = False,
) -> QuerySet[Relation]:
    """`entity` matches either end. Pass the page that you show through `with_ends`."""
    found = relations_at(actor, as_of, history=history)
    if types:
        found = found.filter(type__in=types)
    if memory:
        found = found.filter(memories__overlap=_with_its_sources(actor, memory))
    if entity:
        found = found.touching([get_entity(actor=actor, entity=entity).id])
    for named, end, other_end in ((source, "source_id", "target_id"), (target, "target_id", "source_id")):
        if named:
            entity_id = get_entity(actor=actor, entity=named).id
            found = found.filter(Q(**{end: entity_id}) | Q(**{other_end: entity_id}, type__in=ontology.SYMMETRIC))
    return found


_entities = ByKey(Entity.objects.checked_for)
_facts = ByKey(Fact.objects.checked_for)


def entities_by_id(actor: Actor, ids: Collection[UUID]) -> dict[UUID, Entity]:
    return _entities(ids, Layer.of(actor))


def with_ends(actor: Actor, relations: Iterable[Relation], known: Iterable[Entity] = ()) -> list[Relation]:
    """Fills in each relation's `source`, `target` and latest `sentences`, in two queries."""
    relations = list(relations)
    entities = {entity.id: entity for entity in known}
    ends = {end for relation in relations for end in (relation.source_id, relation.target_id)}
    entities |= entities_by_id(actor, ends - entities.keys())
    wanted = {fact_id for relation in relations for fact_id in relation.facts[-SENTENCES_PER_RELATION:]}
    facts = _facts(wanted, Layer.of(actor))
    # An end may have been retracted since the relations were read.
    relations = [relation for relation in relations if {relation.source_id, relation.target_id} <= entities.keys()]
    for relation in relations:
        relation.source, relation.target = entities[relation.source_id], entities[relation.target_id]
        relation.sentences = [facts[id_] for id_ in relation.facts[-SENTENCES_PER_RELATION:] if id_ in facts]
    return relations
