"""Finds where a member's private evidence bears on shared relations. Everywhere else they see the shared rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from uuid import UUID

from django.db.models import BooleanField, Exists, ExpressionWrapper, OuterRef, Q, Subquery

from graph import ontology
from graph.derivation.catalogue import Catalogue, CatalogueEntry
from graph.derivation.pairs import Pair, both_ways
from graph.models import Entity, Statement

_SOURCE, _TARGET = "source_name__entity_id", "target_name__entity_id"


def _reshaped(private: list[CatalogueEntry], catalogue: Catalogue) -> Iterator[tuple[Any, UUID | None]]:
    """Each user with an entity that they have retired, judged or given another type."""
    tallies = catalogue.tallies(private)
    judged = {end for verdict in catalogue.verdicts(private) for end in catalogue.ends(verdict)}
    for name in private:
        if name in judged or (name.id in tallies and tallies[name.id].retired_at):
            yield name.private_to_id, name.entity_id
    entities, entity_ids = Entity.objects.order_by(), {name.entity_id for name in private if name.entity_id}
    shared_type = Subquery(entities.filter(id=OuterRef("id"), private_to=None).values("type"))
    overlaid = entities.filter(id__in=entity_ids, private_to__isnull=False)
    yield from overlaid.exclude(type=shared_type).values_list("private_to", "id")


def _stated(private: list[CatalogueEntry]) -> Iterable[tuple[int, UUID, UUID, bool]]:
    """Each statement's user and ends, and whether it is a choice that also went the other way."""
    ids, is_choice = [name.id for name in private], Q(type__in=ontology.WEIGHED)
    opposite = Statement.objects.filter(is_choice, **{_SOURCE: OuterRef(_TARGET), _TARGET: OuterRef(_SOURCE)})
    is_reversed = ExpressionWrapper(is_choice & Exists(opposite), BooleanField())
    stated = Statement.objects.filter(Q(source_name__in=ids) | Q(target_name__in=ids))
    return stated.values_list("private_to", _SOURCE, _TARGET, is_reversed)


def differing_pairs(names: Iterable[CatalogueEntry], pairs: set[Pair], catalogue: Catalogue) -> dict[int, set[Pair]]:
    """By user, those of the shared pairs whose relations may be different for them. `names` has the ends' names."""
    private = [name for name in names if name.private_to_id and name.entity_id]
    found: dict[int, set[Pair]] = defaultdict(set)
    reshaped = set(_reshaped(private, catalogue))
    for user_id, source, target, is_reversed in _stated(private):
        found[user_id] |= both_ways([(source, target)]) & pairs
        if is_reversed:
            reshaped |= {(user_id, source), (user_id, target)}
    pairs_of: dict[UUID | None, list[Pair]] = defaultdict(list)
    for pair in pairs:
        pairs_of[pair[0]].append(pair)
    for user_id, entity_id in reshaped:
        found[user_id] |= both_ways(pairs_of[entity_id])
    return {user_id: own for user_id, own in found.items() if own}
