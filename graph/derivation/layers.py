"""Updates the stored entities and relations from the evidence: first the shared layer, then the private ones.

In each layer: resolve the changed names into entities, find the pairs of entities that this affects, store the
relations of those pairs, and store the entities with their new degrees.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Q

from accounts.visibility import Layer
from graph import ontology
from graph.derivation import storage, verdicts
from graph.derivation.catalogue import Catalogue, CatalogueEntry
from graph.derivation.descriptions import brought_up_to_date
from graph.derivation.entities import summarise
from graph.derivation.groups import GroupFinder, Ties
from graph.derivation.name_stats import Delta
from graph.derivation.names import resolve_groups
from graph.derivation.pairs import Pair, among, both_ways
from graph.derivation.private_pairs import differing_pairs
from graph.derivation.relations import RelationBuilder
from graph.derivation.storage import StoredEntities
from graph.derivation.succession import Successions
from graph.models import Entity, Relation, Statement, Verdict


@dataclass
class DirtySet:
    """What has to be derived again in one layer."""

    names: set[CatalogueEntry] = field(default_factory=set)
    entities: set[UUID] = field(default_factory=set)
    # Entities of which all the layer's own statements and relations are due.
    revisited: set[UUID] = field(default_factory=set)
    # Each pair is listed in both directions.
    pairs: set[Pair] = field(default_factory=set)
    # The pairs whose choices have changed in the shared layer.
    choices: set[Pair] = field(default_factory=set)


@dataclass(frozen=True)
class Resolution:
    """What resolving a layer's dirty names gave."""

    # Every name that was resolved again: the dirty ones, and those tied to them.
    names: set[CatalogueEntry]
    # The names that moved or went, each with the entity that it belonged to before.
    moved: dict[CatalogueEntry, UUID | None]
    # The entities that these names belong to, or belonged to.
    entity_ids: set[UUID]
    before: StoredEntities
    # Those of the entities that still exist. They are unsaved and have no degree yet.
    after: dict[UUID, Entity]
    # Those whose type or retirement changed, which affects all their relations.
    reshaped: set[UUID]


@dataclass(frozen=True)
class Derived:
    resolution: Resolution
    pairs: set[Pair]
    # Those of the pairs whose choices changed.
    choices: set[Pair]


def _shrunk(dirty: DirtySet, delta: Delta) -> set[CatalogueEntry]:
    return {name for name in dirty.names if name.id in delta.gone}


def _resolve(layer: Layer, dirty: DirtySet, delta: Delta, finder: GroupFinder) -> Resolution:
    catalogue = finder.catalogue
    groups = finder.groups(dirty.names, _shrunk(dirty, delta))
    moved = resolve_groups(layer, groups, catalogue)
    names = finder.seen(catalogue.of_entities(dirty.entities)).union(*(group.names for group in groups))
    entity_ids = dirty.entities.union(filter(None, (*moved.values(), *(name.entity_id for name in names))))
    before = StoredEntities.read(layer, entity_ids)
    tallies = catalogue.tallies(names)
    after = summarise(layer, names, catalogue, before.shared)

    reshaped = {id_ for id_, old in before.seen.items() if id_ not in after or after[id_].type != old.type}
    retiring = delta.retiring if layer.user_id else delta.retiring | delta.afresh
    for name in (name for name in names if name.private_to_id == layer.user_id):
        is_new_here = name in moved or name.id in delta.afresh
        if name.id in retiring or (is_new_here and name.id in tallies and tallies[name.id].retired_at):
            reshaped.update(filter(None, (name.entity_id, moved.get(name))))
    return Resolution(names, moved, entity_ids, before, after, reshaped)


def _affected_pairs(layer: Layer, dirty: DirtySet, delta: Delta, resolution: Resolution) -> set[Pair]:
    """The pairs of entities whose statements or verdicts changed, or with an end that changed its names or type."""
    reshaped, names = resolution.reshaped, {name.id: name for name in resolution.names}
    own_names = [name for name in resolution.names if name.private_to_id == layer.user_id]
    revisited = dirty.revisited.union(
        name.entity_id for name in own_names if name.entity_id and name.id in delta.afresh
    )
    ids = [name.id for name in resolution.names if name in resolution.moved or name.entity_id in reshaped]
    ids += [name.id for name in own_names if name.entity_id in revisited and name.entity_id not in reshaped]
    stated = Statement.objects.filter(Q(source_name__in=ids) | Q(target_name__in=ids))
    ends = ("source_name", "source_name__entity_id", "target_name", "target_name__entity_id")
    judged = Verdict.objects.filter(Q(name__in=ids) | Q(other__in=ids), kind__in=verdicts.ON_RELATIONS)
    judged_ends = judged.values_list("name", "name__entity_id", "other", "other__entity_id")
    found = list(stated.values_list(*ends).union(judged_ends)) if ids else []
    own = {name.id for name in dirty.names if name.private_to_id == layer.user_id}
    found += [(a, names[a].entity_id, b, names[b].entity_id) for a, b in delta.pairs if {a, b} <= own]

    before = {name.id: entity_id for name, entity_id in resolution.moved.items()}
    pairs = {(source, target) for _, source, _, target in found}
    pairs |= {(before.get(a, source), before.get(b, target)) for a, source, b, target in found}
    pairs.update(Relation.objects.in_layer(layer).touching(reshaped | revisited).values_list("source_id", "target_id"))
    return dirty.pairs | both_ways(pairs)


def _derive_layer(
    layer: Layer, dirty: DirtySet, delta: Delta, finder: GroupFinder, successions: Successions
) -> Derived:
    resolution = _resolve(layer, dirty, delta, finder)
    builder, before, after = RelationBuilder(layer, successions), resolution.before, resolution.after
    affected = _affected_pairs(layer, dirty, delta, resolution)
    choices = successions.changed(affected) | (dirty.choices & affected)
    fresh = successions.widen(affected, choices)
    while fresh:
        # The entities at the pairs' other ends keep their names, so they are not summarised again.
        neighbours = StoredEntities.read(layer, {source for source, _ in fresh} - resolution.entity_ids - set(after))
        before, after = before | neighbours, after | neighbours.seen
        fresh = successions.with_chains(builder.add(fresh, before.seen | after)) - builder.pairs

    pairs, rows = builder.pairs, list(builder.relations())
    removed, added = storage.replace_relations(layer, pairs, rows)

    if layer.user_id is None:
        degrees = storage.shared_degrees(before, resolution.reshaped, removed, added)
    else:
        degrees = storage.private_degrees(layer, before, after.keys())
    storage.replace_entities(layer, before, brought_up_to_date(layer, after, successions), degrees)
    return Derived(resolution, pairs, choices)


def _repeats(private: CatalogueEntry, shared: CatalogueEntry | None) -> bool:
    """Whether a private name adds nothing: a shared name has the same term and entity, and covers its types."""
    return shared is not None and shared.entity_id == private.entity_id and set(private.types) <= set(shared.types)


def _dirty_private_layers(
    changed: Mapping[int | None, set[CatalogueEntry]],
    delta: Delta,
    finder: GroupFinder,
    derived: Derived,
) -> dict[int, DirtySet]:
    """What to derive again for each user: their changed names, and their rows that the shared changes affect."""
    shared, shared_pairs = derived.resolution, derived.pairs
    dirty = defaultdict(DirtySet, {user_id: DirtySet(set(names)) for user_id, names in changed.items() if user_id})
    entity_ids = shared.entity_ids | {source for source, _ in shared_pairs}
    overlaid = Entity.objects.filter(id__in=entity_ids, private_to__isnull=False).order_by()
    for user_id, entity_id in overlaid.values_list("private_to", "id"):
        dirty[user_id].entities.add(entity_id)

    near = finder.catalogue.of_entities(entity_ids).union(*(finder.beside(name) for name in shared.names))
    near.update(*(finder.ties.once_shorter(name, has_shrunk=name.id in delta.gone) for name in changed[None]))
    unmoved = {name.term: name for name in finder.seen(near) if name.entity_id and name not in shared.moved}
    judging = {end for verdict in finder.catalogue.verdicts(near) for end in finder.catalogue.ends(verdict)}
    for name in near:
        if name.private_to_id and (name in judging or not _repeats(name, unmoved.get(name.term))):
            dirty[name.private_to_id].names.add(name)

    for user_id, pairs in differing_pairs(near, shared_pairs, finder.catalogue).items():
        dirty[user_id].pairs = pairs
    # A choice that is made, denied or taken back may retire its loser, or bring it back.
    reshaped = shared.reshaped | {option for option, _ in derived.choices}
    # A private dependency can move to a replacement for which the user has no private row yet.
    private = Relation.objects.filter(private_to__isnull=False, type__in=ontology.NEEDS).order_by()
    passed_on = among(shared_pairs, "source_id", "target_id") | Q(target_id__in=reshaped)
    for user_id, source, target in private.filter(passed_on).values_list("private_to", "source_id", "target_id"):
        dirty[user_id].pairs |= both_ways([(source, target)])
    for own in dirty.values():
        own.revisited, own.choices = reshaped & own.entities, derived.choices
    return dirty


def derive(workspace_id: UUID, delta: Delta) -> None:
    """Call it under the workspace's lock, once the evidence has changed."""
    if not delta.names:
        return
    ties = Ties(Catalogue(workspace_id))
    changed: dict[int | None, set[CatalogueEntry]] = defaultdict(set)
    for name in delta.store_tallies():
        changed[name.private_to_id].add(ties.catalogue.admit(name))

    shared = Layer(workspace_id)
    successions = Successions(shared, ties.catalogue)
    if None in changed:
        finder = GroupFinder(ties, shared)
        derived = _derive_layer(shared, DirtySet(changed[None]), delta, finder, successions)
        private = _dirty_private_layers(changed, delta, finder, derived)
    else:
        private = {user_id: DirtySet(names) for user_id, names in changed.items() if user_id}
    for user_id, dirty in private.items():
        layer = Layer(workspace_id, user_id)
        _derive_layer(layer, dirty, delta, GroupFinder(ties, layer), Successions(layer, ties.catalogue, successions))
