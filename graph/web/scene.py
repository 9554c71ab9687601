"""Chooses the picture's entities and relations, with their history, so that the browser can show any day by itself."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.db.models import Max
from django.utils.crypto import salted_hmac

from accounts.actor import Actor
from accounts.visibility import Layer
from graph.models import Entity, Fact, Mention, Relation
from graph.queries.lookup import SENTENCES_PER_RELATION, degrees_at, entities_at, entities_by_id, entity_counts
from graph.queries.shown_relations import thinned
from graph.queries.walks import neighbours, rings
from graph.resolution import spelling

# How many neighbours one expansion adds.
EXPANSION = 40
# How many of the latest mentions bring their entities into a picture that had to leave some out.
ARRIVALS = 40
RELATIONS_PER_NODE = 4


@dataclass(frozen=True)
class Pulse:
    # Changes when the reader's graph does, and only then. In a large graph, a removal may take a minute to show.
    stamp: str
    entities: int
    # The memory that was read last. A fact's own id would tell how many facts the whole installation has.
    latest_memory: UUID | None


@dataclass(frozen=True)
class Scene:
    entities: list[Entity]
    relations: list[Relation]
    # The entities that only private memories name, and the relations that they bear on.
    private: set[UUID]
    entities_cut: bool
    relations_cut: bool
    pulse: Pulse
    product: UUID | None


def pulse(*, actor: Actor) -> Pulse:
    own = Layer.of(actor)
    # An entity that changes gets a new row.
    newest = [Entity.objects.in_layer(layer).aggregate(last=Max("row")) for layer in (own.shared, own)]
    count = sum(entity_counts(actor).values())
    fact, memory = Fact.objects.visible_to(actor).order_by("-id").values_list("id", "memory").first() or (0, None)
    return Pulse(salted_hmac(__name__, f"{newest} {count} {fact}").hexdigest(), count, memory)


def _product(actor: Actor) -> Entity | None:
    key = spelling.key(actor.workspace.product)
    return Entity.objects.visible_to(actor).filter(type="Product", keys__contains=[key]).first() if key else None


def _hubs(actor: Actor, as_of: datetime | None, most: int) -> list[Entity]:
    if as_of is None:
        return list(Entity.objects.visible_to(actor)[:most])
    found = entities_by_id(actor, [entity_id for entity_id, _ in degrees_at(actor, as_of).most_common(most)])
    return [*found.values(), *entities_at(actor, as_of).exclude(id__in=found)[: most - len(found)]]


def _arrivals(actor: Actor, after: UUID) -> set[UUID]:
    last_seen = Fact.objects.visible_to(actor).filter(memory=after).aggregate(last=Max("id"))["last"] or 0
    mentions = Mention.objects.visible_to(actor).filter(fact__gt=last_seen).order_by("-fact_id")
    return {entity_id for entity_id in mentions.values_list("name__entity_id", flat=True)[:ARRIVALS] if entity_id}


def _among(actor: Actor, ids: Collection[UUID], opened: Collection[UUID]) -> tuple[list[Relation], bool]:
    """The relations among the entities, and whether some were left out. Expanded entities keep all of theirs."""
    most = RELATIONS_PER_NODE * max(len(ids), settings.PICTURE_NODES)
    ever = Relation.objects.visible_to(actor).defer("reason", "roles", "memories", "facts")
    kept, is_cut = thinned(ever, ids, most, opened=opened)
    return list(kept), is_cut


def _private(actor: Actor, entities: list[Entity], relations: list[Relation]) -> set[UUID]:
    """As `display.is_private` would tell, without reading every sentence."""
    overlaid = {entity.id for entity in entities if entity.private_to_id}
    shared = Entity.objects.in_layer(Layer.of(actor).shared).filter(id__in=overlaid).values_list("id", flat=True)
    own = Relation.objects.visible_to(actor).filter(row__in=[each.row for each in relations if each.private_to_id])
    cited = {id_: facts[-SENTENCES_PER_RELATION:] for id_, facts in own.values_list("id", "facts")}
    facts = Fact.objects.in_layer(Layer.of(actor)).filter(id__in={fact for each in cited.values() for fact in each})
    secret = set(facts.values_list("id", flat=True))
    return (overlaid - set(shared)) | {id_ for id_, each in cited.items() if secret.intersection(each)}


def scene(
    *,
    actor: Actor,
    around: Entity | None = None,
    hops: int = 1,
    these: Collection[UUID] = (),
    expand: Sequence[UUID] = (),
    as_of: datetime | None = None,
    after: UUID | None = None,
    limit: int | None = None,
) -> Scene:
    """The entities `around` one, or `these`, or else the most connected; and the neighbours of each in `expand`.

    When not all fit, `as_of` chooses the hubs of that time, and `after` adds those of the memories read after that one.
    """
    # Read first, so that a change while the rest is read shows as a new stamp.
    now, limit = pulse(actor=actor), limit or settings.PICTURE_NODES
    further, ever, product = set(expand), Relation.objects.visible_to(actor), _product(actor)
    if around:
        found = rings(actor, ever, around, hops, limit + 1)
    elif these:
        found = list(entities_by_id(actor, these).values())
    else:
        found = _hubs(actor, as_of if now.entities > limit else None, limit)
        found = [product, *(each for each in found if each.id != product.id)] if product else found
        further |= _arrivals(actor, after) if after else set()
    cut = (len(found) if around or these else now.entities) > limit
    entities = {entity.id: entity for entity in found[:limit]} | entities_by_id(actor, further)
    for entity_id in expand:
        entities |= {each.id: each for each in neighbours(actor, ever, [entity_id], without=entities, most=EXPANSION)}
    relations, is_thinned = _among(actor, entities, [*expand, around.id] if around else expand)
    # The layout follows the order, and the same graph should look the same in any workspace, whatever its ids.
    rank = {entity_id: number for number, entity_id in enumerate(entities)}
    relations.sort(key=lambda relation: (rank[relation.source_id], rank[relation.target_id], relation.type))
    drawn = list(entities.values())
    return Scene(
        drawn, relations, _private(actor, drawn, relations), cut, is_thinned, now, product.id if product else None
    )
