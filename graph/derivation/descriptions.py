"""The parts of an entity that depend on which of its relations have ended: its description and its retirement."""

from collections import defaultdict
from collections.abc import Mapping
from copy import copy
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, Window
from django.db.models.functions import Rank

from accounts.visibility import Layer
from graph import ontology
from graph.derivation.name_stats import NameStats, tallies_of
from graph.derivation.succession import Successions
from graph.models import Entity, Mention, Relation, Statement
from memories.models import Status

# So many of a name's best mentions are tried first.
LIKELY = 8


def _is_outdated(layer: Layer) -> Q:
    """A filter for mentions whose sentence states as current a relation that has since ended."""
    ends = [OuterRef("source_name__entity_id"), OuterRef("target_name__entity_id")]
    ended = Relation.objects.seen_from(layer).filter(Q(source_id__in=ends, target_id__in=ends), valid_to__isnull=False)
    stated = Statement.objects.filter(Q(source=OuterRef("id")) | Q(target=OuterRef("id")), fact=OuterRef("fact"))
    outdated = stated.filter(Exists(ended.filter(facts__contains=[OuterRef("fact")])), valid_to=None)
    # A decision that has lapsed is still best described by its own sentence.
    return Q(Exists(outdated)) & ~Q(type__in=ontology.CLAUSES)


def _with_true_descriptions(layer: Layer, tallies: Mapping[int, NameStats]) -> dict[int, NameStats]:
    """Replaces each name's outdated description with its next best. A name that has no other is left out."""
    best = Mention.objects.filter(id__in=[tally.description.mention_id for tally in tallies.values()])
    outdated = set(best.filter(_is_outdated(layer)).values_list("name", flat=True))
    kept = {name_id: tally for name_id, tally in tallies.items() if name_id not in outdated}
    if not outdated:
        return kept
    others = Mention.objects.filter(name__in=outdated, description_score__gte=0)
    # A hub has thousands of mentions, and one of its best few nearly always holds.
    place = Window(Rank(), partition_by="name", order_by=("-description_score", "-occurred_at"))
    likely = list(others.annotate(place=place).filter(place__lte=LIKELY).values_list("id", flat=True))
    kept |= tallies_of(Q(id__in=likely, memory__status=Status.ACTIVE) & ~_is_outdated(layer))
    others = others.filter(name__in=outdated.difference(kept)).exclude(_is_outdated(layer))
    ranked = others.order_by("name_id", "memory__status", "-description_score", "-occurred_at", "fact__text")
    return kept | tallies_of(Q(id__in=ranked.distinct("name_id").values("id")))


def _in_use(layer: Layer, retired: list[UUID]) -> set[UUID]:
    """The entities with an open relation that a retirement would have ended, which shows that they are back in use."""
    standing = Relation.objects.seen_from(layer).filter(type__in=ontology.ENDS_WITH_RETIREMENT, valid_to=None)
    sources = standing.filter(source_id__in=retired).order_by().values_list("source_id", flat=True)
    return set(sources.union(standing.filter(target_id__in=retired).order_by().values_list("target_id", flat=True)))


def brought_up_to_date(layer: Layer, entities: Mapping[UUID, Entity], successions: Successions) -> dict[UUID, Entity]:
    """Copies of the entities with `description` and `retired_at` set. Call it after the relations are stored."""
    catalogue, retirements = successions.catalogue, successions.retirements(entities)
    names = [name for name in catalogue.of_entities(entities) if layer.sees(name.private_to_id)]
    tallies = catalogue.tallies(names)
    # A name that is mentioned only by fixes has no sentence to describe it.
    described = _with_true_descriptions(layer, {id_: t for id_, t in tallies.items() if t.description.dullness <= 0})
    descriptions = defaultdict(list)
    for name in names:
        if name.id in described:
            descriptions[name.entity_id].append(described[name.id].description)
    in_use = _in_use(layer, list(filter(None, retirements)))
    current = {entity_id: copy(entity) for entity_id, entity in entities.items()}
    for entity_id, entity in current.items():
        entity.description = min(descriptions[entity_id]).text if descriptions[entity_id] else ""
        # A person is never retired: for them it only means that they left a job.
        is_retired = entity.type != "Person" and entity_id not in in_use
        dates = filter(None, (retirement.valid_to for retirement in retirements[entity_id]))
        entity.retired_at = max(dates, default=None) if is_retired else None
    return current
