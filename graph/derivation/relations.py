"""Builds a layer's relations from the statements that it sees."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from itertools import chain, product
from typing import NamedTuple
from uuid import UUID

from django.db.models import BooleanField, ExpressionWrapper, F, Q

from accounts.visibility import Layer
from graph import ontology
from graph.derivation import verdicts
from graph.derivation.catalogue import Catalogue, CatalogueEntry
from graph.derivation.intervals import Interval, Support, intervals
from graph.derivation.names import stable_id
from graph.derivation.pairs import Pair, among, both_ways
from graph.derivation.succession import Successions
from graph.derivation.verdicts import Triple
from graph.extraction.findings import is_believed
from graph.models import Entity, Relation, Statement, Verdict


class Stated(NamedTuple):
    source_id: UUID
    target_id: UUID
    type: str
    # The types that the two mentions were given.
    source_type: str
    target_type: str
    support: Support


def statements(layer: Layer, pairs: Collection[tuple[UUID, UUID]], catalogue: Catalogue) -> list[Stated]:
    """All that the layer sees stated from the first entity of a pair to the second."""
    names: dict[UUID | None, list[CatalogueEntry]] = defaultdict(list)
    for name in catalogue.of_entities({end for pair in pairs for end in pair}):
        if layer.sees(name.private_to_id):
            names[name.entity_id].append(name)
    ends = {
        (first.id, second.id): (source, target)
        for source, target in pairs
        for first, second in product(names[source], names[target])
        if first.private_to_id == second.private_to_id
    }
    names_an_end = Q(source__end__gt=F("source__start")) | Q(target__end__gt=F("target__start"))
    rows = Statement.objects.filter(among(ends, "source_name", "target_name")).values_list(
        *("source_name", "target_name", "type", "source__type", "target__type"),
        *("memory_id", "fact_id", "source__occurred_at", "valid_from", "valid_to", "memory__superseded_at"),
        *("reason", "role", "confidence"),
        ExpressionWrapper(names_an_end, BooleanField()),
    )
    return [Stated._make((*ends[row[:2]], *row[2:5], Support(*row[5:]))) for row in rows]


def _closing(
    triple: Triple, evidence: list[Support], source: Entity, retirements: Mapping[UUID | None, list[Support]]
) -> list[Support]:
    """The retirements of either end that close this relation. A person's retirement only closes their jobs."""
    source_id, kind, target_id = triple
    if kind == "works_at":
        next_job = {support.memory_id for support in evidence}
        return [departure for departure in retirements[source_id] if departure.memory_id not in next_job]
    if kind not in ontology.ENDS_WITH_RETIREMENT:
        return []
    return retirements[target_id] + ([] if source.type == "Person" else retirements[source_id])


def _relation(layer: Layer, triple: Triple, number: int, interval: Interval) -> Relation:
    stating = [support for support in interval.supports if not support.only_closes]
    surest = max(stating, key=lambda s: (s.valid_to is None, s.names_an_end, s.confidence or 1, s.reason))
    confidences = [support.confidence for support in stating]
    roles = sorted({(support.starts.isoformat(), support.role) for support in stating if support.role})
    oldest_first = sorted(interval.supports, key=lambda s: (s.occurred_at, s.memory_id, s.fact_id))
    return Relation(
        id=stable_id(*triple, number),
        source_id=triple[0],
        type=triple[1],
        target_id=triple[2],
        reason=surest.reason,
        confidence=None if None in confidences else max(filter(None, confidences), default=0),
        roles=[list(role) for role in roles],
        valid_from=interval.valid_from,
        since=interval.since,
        valid_to=interval.valid_to,
        memories=list(dict.fromkeys(support.memory_id for support in oldest_first)),
        # Pages and answers quote the last ones.
        facts=list(dict.fromkeys(support.fact_id for support in sorted(oldest_first, key=lambda s: s.names_an_end))),
        **layer.columns,
    )


def _is_supported(evidence: list[Support]) -> bool:
    """Whether the evidence is strong enough for a relation. Each memory counts once, by its surest statement."""
    stating = sorted((each for each in evidence if not each.only_closes), key=lambda each: each.confidence or 1)
    return is_believed({each.memory_id: each.confidence for each in stating}.values())


class RelationBuilder:
    """Gathers the evidence between pairs of entities, and builds their relations."""

    def __init__(self, layer: Layer, successions: Successions) -> None:
        self.layer, self.successions = layer, successions
        self.pairs: set[Pair] = set()
        self._entities: dict[UUID, Entity] = {}
        self._targets: dict[UUID, set[UUID]] = defaultdict(set)
        self._stated: dict[Triple, list[Support]] = defaultdict(list)
        # By user: how replacements end and begin its dependencies.
        self._moves: dict[UUID, dict[Triple, list[Support]]] = defaultdict(dict)
        self._retirements: dict[UUID | None, list[Support]] = defaultdict(list)
        self._verdicts: dict[Triple, list[Verdict]] = defaultdict(list)

    def add(self, pairs: set[Pair], entities: Mapping[UUID, Entity]) -> set[Pair]:
        """Takes whole chains, with their ends. Returns the further pairs that a dependency moves to: add those too."""
        catalogue, unread = self.successions.catalogue, entities.keys() - self._entities.keys()
        self._entities |= entities
        self._retirements |= self.successions.retirements(unread)
        self._verdicts |= verdicts.on_relations(self.layer, unread, catalogue)
        for stated in statements(self.layer, pairs, catalogue):
            now = entities[stated.source_id].type, entities[stated.target_id].type
            if kind := ontology.refit(stated.type, (stated.source_type, stated.target_type), now):
                ends = [stated.source_id, stated.target_id]
                source_id, target_id = sorted(ends) if kind in ontology.SYMMETRIC else ends
                self._stated[source_id, kind, target_id].append(stated.support)
        self.pairs |= pairs
        for source_id, target_id in pairs:
            self._targets[source_id].add(target_id)
        users = {user for user, option in pairs if self.successions.replacing(user, option)}
        return both_ways((user, heir) for user in users for heir in self._move_needs(user)) - self.pairs

    def _need(self, user: UUID, option: UUID) -> Triple | None:
        # This derivation may have removed either.
        if user == option or user not in self._entities or option not in self._entities:
            return None
        kind = ontology.fit("depends_on", self._entities[user].type, self._entities[option].type)
        return (user, kind, option) if kind else None

    def _move_needs(self, user: UUID) -> set[UUID]:
        """Applies the replacements oldest first, so that a need passes down a chain. Returns what it passes to."""
        moves = self._moves[user] = defaultdict(list)
        needs = filter(None, (self._need(user, option) for option in self._targets[user]))
        replaced = [(old, r) for old in needs for r in self.successions.replacing(user, old[2]) if r.old == old[2]]
        replaced.sort(key=lambda each: (each[1].at, each[1].support.occurred_at, each[1].support.reason))
        for old, replacement in replaced:
            moves[old].append(replacement.closing)
        heirs, ends = set(), dict[Triple, set[datetime | None]]()
        for old, replacement in replaced:
            if old not in ends:
                ends[old] = {interval.valid_to for interval in self._intervals(old)}
            if replacement.at in ends[old]:
                heirs.add(replacement.new)
                if new := self._need(user, replacement.new):
                    moves[new].append(replacement.opening)
                    ends.pop(new, None)
        return heirs

    def _intervals(self, triple: Triple) -> list[Interval]:
        supports = [*self._stated.get(triple, ()), *self._moves[triple[0]].get(triple, ())]
        if not _is_supported(supports):
            return []
        supports += _closing(triple, supports, self._entities[triple[0]], self._retirements)
        return intervals(verdicts.obey(supports, self._verdicts[verdicts.triple(*triple)]))

    def relations(self) -> Iterator[Relation]:
        for triple in dict.fromkeys(chain(self._stated, *self._moves.values())):
            for number, interval in enumerate(self._intervals(triple)):
                yield _relation(self.layer, triple, number, interval)
