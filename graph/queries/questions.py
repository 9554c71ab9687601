"""Why a thing is as it is, what became of it, and the shape of what is known."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

from django.db.models import Count, F, Q
from django.utils import timezone

from accounts.actor import Actor
from accounts.errors import InvalidError
from graph import ontology
from graph.models import Entity, Mention, Relation
from graph.queries import overview
from graph.queries.decisions import overturned
from graph.queries.lookup import entities_at, entity_counts, get_entity, relation_counts, relations_at, with_ends
from graph.queries.walks import picture
from memories.models import Memory

MAX_DECISIONS = 25
MEMORIES_PER_DECISION = 12
MAX_CHANGES = 100
MAX_EVENTS = 200
HUBS = 15


@dataclass(frozen=True)
class Rationale:
    decision: Entity
    stands: bool
    affects: list[Relation]
    informed_by: list[Relation]
    rejected: list[Relation]
    made_by: list[Relation]
    superseded_by: list[Relation]
    memories: list[Memory]


@dataclass(frozen=True)
class Why:
    entity: Entity
    decisions: list[Rationale]
    # Where the thing itself won or lost, whether or not a Decision was named.
    comparisons: list[Relation]
    truncated: bool


def _memories_behind(actor: Actor, decisions: list[Entity], as_of: datetime | None) -> dict[UUID, list[Memory]]:
    """The memories that mention each decision and, for a decision record, the rest of the record."""
    mentions = Mention.objects.visible_to(actor).filter(name__entity_id__in=[decision.id for decision in decisions])
    cited = set(mentions.values_list("name__entity_id", "memory_id"))
    records = set(mentions.filter(memory__record__part="lead").values_list("name__entity_id", "memory__episode"))
    wanted = Q(id__in={memory_id for _, memory_id in cited}) | Q(
        episode__in={episode for _, episode in records if episode}, extraction__isnull=False
    )
    found = Memory.objects.visible_to(actor).for_display().filter(wanted).order_by("occurred_at", "created_at")
    memories = list(found.filter(occurred_at__lte=as_of) if as_of else found)
    return {
        decision.id: [m for m in memories if (decision.id, m.id) in cited or (decision.id, m.episode) in records]
        for decision in decisions
    }


def _rationale(decision: Entity, relations: list[Relation], memories: list[Memory], *, stands: bool) -> Rationale:
    def incoming(kind: str) -> list[Relation]:
        return [relation for relation in relations if relation.type == kind and relation.target_id == decision.id]

    affects = [r for r in relations if r.source_id == decision.id and r.type in {"affects", "mitigates"}]
    options, stated_in = {r.target_id for r in affects}, {memory.id for memory in memories}
    rejected = [
        r
        for r in relations
        if r.type in ontology.WEIGHED
        and (r.source_id == decision.id or (r.source_id in options and stated_in & set(r.memories)))
    ]
    superseded_by = incoming("supersedes")
    shown = memories[:MEMORIES_PER_DECISION]
    return Rationale(decision, stands, affects, incoming("informs"), rejected, incoming("owns"), superseded_by, shown)


def why(*, actor: Actor, entity: str | UUID, as_of: datetime | None = None) -> Why:
    """The decisions that touch a thing: those that stand first, and the latest first."""
    thing, known = get_entity(actor=actor, entity=entity), relations_at(actor, as_of, history=True)
    own = known.touching([thing.id])
    ends = own.order_by().values("source_id").union(own.order_by().values("target_id"))
    near = Entity.objects.visible_to(actor).filter(type="Decision", id__in=ends).exclude(id=thing.id)
    found = [thing] * (thing.type == "Decision") + list(near.order_by("-first_seen", "name", "id")[: MAX_DECISIONS + 1])
    decisions = found[:MAX_DECISIONS]
    ids = [decision.id for decision in decisions]
    memories = _memories_behind(actor, decisions, as_of)
    weighed = Q(
        type__in=ontology.WEIGHED, memories__overlap=[memory.id for group in memories.values() for memory in group]
    )
    relations = with_ends(actor, known.filter(Q(source_id__in=ids) | Q(target_id__in=ids) | weighed))
    fallen = overturned(actor=actor, decisions=ids, as_of=as_of)
    rationales = [_rationale(d, relations, memories[d.id], stands=d.id not in fallen) for d in decisions]
    rationales.sort(key=lambda rationale: (rationale.decision.id != thing.id, not rationale.stands))
    latest = own.filter(type__in=ontology.WEIGHED).order_by(F("since").desc(nulls_last=True), "id")[: MAX_DECISIONS + 1]
    comparisons = with_ends(actor, latest)
    return Why(thing, rationales, comparisons[:MAX_DECISIONS], max(len(found), len(comparisons)) > MAX_DECISIONS)


@dataclass(frozen=True)
class Event:
    at: datetime
    # "noted" stands for a start that was not stated: the relation is known to have held by then.
    change: Literal["began", "noted", "ended"]
    relation: Relation


def timeline(*, actor: Actor, entity: Entity, as_of: datetime | None = None, most: int = MAX_EVENTS) -> list[Event]:
    """The latest events, newest first."""
    known = relations_at(actor, as_of, history=True).touching([entity.id])
    starts = with_ends(actor, known.exclude(since=None).order_by("-since", "id")[:most])
    ended = known.ended_by(as_of) if as_of else known.exclude(valid_to=None)
    ends = with_ends(actor, ended.order_by("-valid_to", "id")[:most])
    events = [Event(r.since, "began" if r.valid_from else "noted", r) for r in starts if r.since]
    events += [Event(r.valid_to, "ended", r) for r in ends if r.valid_to]
    return sorted(events, key=lambda event: event.at, reverse=True)[:most]


@dataclass(frozen=True)
class Changes:
    since: datetime
    until: datetime
    appeared: list[Entity]
    began: list[Relation]
    ended: list[Relation]
    truncated: bool


@dataclass(frozen=True)
class Shape:
    entities: dict[str, int]
    relations: dict[str, int]
    hubs: list[Entity]
    changes: Changes


def changes(actor: Actor, since: datetime, until: datetime) -> Changes:
    relations, cut = Relation.objects.visible_to(actor), slice(MAX_CHANGES + 1)
    appeared = list(Entity.objects.visible_to(actor).filter(first_seen__gt=since, first_seen__lte=until)[cut])
    began = list(relations.begun_between(since, until)[cut])
    ended = list(relations.ended_between(since, until)[cut])
    truncated = max(len(appeared), len(began), len(ended)) > MAX_CHANGES
    began, ended = (with_ends(actor, rows[:MAX_CHANGES]) for rows in (began, ended))
    return Changes(since, until, appeared[:MAX_CHANGES], began, ended, truncated)


def count_changes(actor: Actor, since: datetime, until: datetime) -> dict[str, int]:
    relations = Relation.objects.visible_to(actor)
    return {
        "began": relations.begun_between(since, until).count(),
        "ended": relations.ended_between(since, until).count(),
    }


def shape(*, actor: Actor, as_of: datetime | None = None, since: datetime | None = None) -> Shape:
    """Counts and hubs at `as_of`, and what changed from `since` (by default, 30 days before) until then."""
    until = as_of or timezone.now()
    if since and since > until:
        raise InvalidError("It must not be later than as_of.", field="since")
    if as_of is None:
        entities, hubs = entity_counts(actor), list(overview.hubs(actor=actor)[:HUBS])
    else:
        counted = entities_at(actor, as_of).values_list("type").annotate(count=Count("row"))
        entities = dict(counted.order_by("-count", "type"))
        hubs = [entity for entity in picture(actor=actor, as_of=as_of, limit=HUBS).entities if entity.degree]
    relations = relation_counts(actor, as_of)
    return Shape(entities, relations, hubs, changes(actor, since or until - timedelta(days=30), until))
