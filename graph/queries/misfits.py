"""Relations that were stated, and that the graph leaves out because the ontology has none between their ends' types."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Max, Q

from accounts.visibility import Layer
from graph import ontology
from graph.extraction.findings import BELIEVED
from graph.models import Entity, Fact, Name, Statement

# Only so many are looked at, which keeps a hub's page quick.
LATEST_STATEMENTS = 500


@dataclass(frozen=True)
class Misfit:
    source: Entity
    type: str
    target: Entity
    # The latest sentence that states it.
    fact: Fact

    @property
    def reads_as(self) -> str:
        return ontology.RELATION_TYPES[self.type].reads_as


def misfits(layer: Layer, entity_ids: Collection[UUID]) -> list[Misfit]:
    """These entities' statements that were valid as read, but no longer fit the types that their ends have now."""
    names = list(Name.objects.seen_from(layer).filter(entity_id__in=entity_ids).values_list("id", flat=True))
    touching = Statement.objects.filter(Q(source_name__in=names) | Q(target_name__in=names))
    touching = touching.exclude(confidence__lt=BELIEVED)
    stated = Statement.objects.filter(id__in=touching.order_by("-id").values("id")[:LATEST_STATEMENTS])
    columns = ("source_name__entity_id", "type", "target_name__entity_id", "source__type", "target__type")
    rows = list(stated.values_list(*columns).annotate(latest=Max("fact")).order_by("latest"))
    ends = Entity.objects.seen_from(layer).filter(id__in={end for row in rows for end in (row[0], row[2])})
    types = dict(ends.order_by().values_list("id", "type"))
    found: dict[tuple[UUID, str, UUID], int] = {}
    for source, kind, target, *read_as, latest in rows:
        if source in types and target in types and source != target and ontology.fit(kind, *read_as):
            is_kept = ontology.refit(kind, read_as, (types[source], types[target]))
            found |= {} if is_kept else {(source, kind, target): latest}
    facts = Fact.objects.seen_from(layer).in_bulk(found.values())
    shown = Entity.objects.seen_from(layer).filter(id__in={end for claim in found for end in (claim[0], claim[2])})
    entities = {entity.id: entity for entity in shown}
    return [
        Misfit(entities[source], kind, entities[target], facts[fact_id])
        for (source, kind, target), fact_id in found.items()
        if fact_id in facts and entities.keys() >= {source, target}
    ]
