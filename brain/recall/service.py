"""One recall: parse, retrieve, rank, explain."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings

from accounts.actor import Actor
from accounts.common.prepared import ByKey
from accounts.common.validation import require_storable
from accounts.errors import InvalidError
from accounts.usage import limits
from accounts.usage.models import Meter
from accounts.visibility import Layer
from brain.recall import retrieval
from brain.recall.candidates import Pool
from brain.recall.parsing import Asker, ParsedQuery, parse
from brain.recall.ranking import Ranking, rank
from brain.recall.reasons import explain
from brain.recall.recalled import Recalled, Recollection
from brain.recall.relations import bearing_on
from brain.recall.relevance import relevant
from brain.recall.reranker import break_ties
from brain.recall.store import Selection, Store, open_store
from graph.models import Relation
from graph.queries.lookup import with_ends
from memories.embeddings.choice import model_named
from memories.filters import matching
from memories.models import Memory
from themes import strength

# The relations that this many of the best memories state are returned.
WITH_RELATIONS = 3

memories_by_id = ByKey(lambda layer: Memory.objects.checked_for(layer).for_display().order_by())


@dataclass(frozen=True)
class Search:
    ranking: Ranking
    # What the shared layer alone gave, which no private memory has swayed; and its ranking, if the search made that.
    shared: retrieval.Seeds
    shared_ranking: Ranking | None


def check_text(text: str, field: str) -> None:
    require_storable(text, field)
    if not text.strip():
        raise InvalidError(f"A {field} needs some text.", field=field)
    if len(text) > (most := settings.MAX_QUERY_CHARACTERS):
        raise InvalidError(f"It may have {most:,} characters at most (BRAIN_MAX_QUERY_CHARACTERS).", field=field)


def prepare(actor: Actor, text: str, as_of: datetime | None, filters: dict[str, Any]) -> tuple[ParsedQuery, Selection]:
    """Counts one recall against the quota, and parses it."""
    selection = Selection(matching(**filters), as_of, model=model_named(actor.workspace.embedding_model))
    limits.require_quota(actor, Meter.RECALLS)
    limits.record(Meter.RECALLS, limits.Payer.of(actor, Layer.of(actor).shared))
    return parse(text, selection.model, as_of=as_of, asker=Asker(actor.user.id, actor.user.username)), selection


def search(store: Store, query: ParsedQuery, limit: int) -> Search:
    """Ranks the memories that resemble the query, and then again with those that the best of them lead to."""
    seeds, shared = retrieval.find_seeds(store, query, limit)
    is_all_shared = len(seeds.candidates) == len(shared.candidates)
    first = rank((shared if is_all_shared else seeds).question, Pool(seeds.candidates))
    pool = retrieval.follow(store, seeds, first.in_order(), first.named)
    return Search(rank(seeds.question, pool), shared, first if is_all_shared else None)


def best_memories(layer: Layer, ranking: Ranking, limit: int) -> list[Recalled]:
    best = ranking.best(limit)
    places = {UUID(ranking.pool.candidates[place].id): place for place in best}
    memories = memories_by_id(places, layer)
    return [
        Recalled(
            memories[id_],
            round(float(ranking.scores[place]), 3),
            explain(ranking, place, best[place]),
            ranking.question,
            place,
        )
        for id_, place in places.items()
        if id_ in memories  # It may have been deleted meanwhile.
    ]


def relations_of(actor: Actor, store: Store, ranking: Ranking, recalled: list[Recalled]) -> list[Relation]:
    best = [ranking.pool.candidates[each.place] for each in recalled[:WITH_RELATIONS]]
    stating = [each.id for each in best if each.claims]
    return with_ends(actor, bearing_on(store, ranking.question, ranking.named, stating))


def _strengthen(actor: Actor, found: Search, recalled: list[Recalled], limit: int) -> None:
    """Strengths sway a teammate's ranking, so the shared memories that grow are chosen without the private ones."""
    shared = found.shared
    ranking = found.shared_ranking or rank(shared.question, Pool(shared.candidates))
    ids = [UUID(shared.candidates[place].id) for place in ranking.best(min(limit, strength.REINFORCED))]
    ids += [each.memory.id for each in recalled[: strength.REINFORCED] if each.memory.private_to_id]
    strength.reinforce(actor=actor, memory_ids=ids)


def recall(
    *,
    actor: Actor,
    query: str,
    limit: int = 10,
    as_of: datetime | None = None,
    reinforce: bool = True,
    relevant_only: bool = False,
    **filters: Any,
) -> Recollection:
    """The memories that best answer a query, and the relations that bear on it. For `filters`, see `matching`."""
    check_text(query, "query")
    if not 1 <= limit <= settings.MAX_PAGE_SIZE:
        raise InvalidError(f"It must be from 1 to {settings.MAX_PAGE_SIZE} (BRAIN_MAX_PAGE_SIZE).", field="limit")
    parsed, selection = prepare(actor, query, as_of, filters)
    with open_store(Layer.of(actor), selection) as store:
        found = search(store, parsed, limit)
        ranking = break_ties(found.ranking)
        memories = best_memories(store.layer, ranking, limit)
        if relevant_only:
            memories = relevant(ranking, memories)
        relations = relations_of(actor, store, ranking, memories) if memories or not relevant_only else []
    # Which memories pass as relevant may depend on private ones, so such a recall strengthens none.
    if reinforce and actor.can_write and not relevant_only:
        _strengthen(actor, found, memories, limit)
    return Recollection(memories, relations)
