"""Finds the candidates in two steps: the seeds, which resemble the query, then memories connected to the best seeds."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from brain.recall.candidates import Bridge, Candidate, Pool
from brain.recall.parsing import ParsedQuery
from brain.recall.question import Question, weigh
from brain.recall.relations import RelationFinder
from brain.recall.store import Probe, Store, Survey, Ways
from brain.recall.timeframe import DAY, DAYS_AFTER, DAYS_BEFORE
from graph.ontology import CLAUSES
from memories.models import EdgeType
from memories.text.words import words_of

SEEDS = 72
# Seeds are searched by the query's rarest words, adding words until they occur in this many memories in total.
WORD_BUDGET = 900
# The top FOLLOWED seeds add their neighbours in the episode. The top ANCHORS also add the memories that they share an
# entity, a name's word or an edge with.
FOLLOWED = 16
ANCHORS = 4
# An entity or word in more memories than this is too common to connect them.
HUB = 40
PER_BRIDGE = 12
BRIDGES_PER_ANCHOR = 8
# Bridges add this many memories at most, the strongest first.
BRIDGED = 40
# A connection by a word alone weighs less than one by an entity, since it may be a coincidence.
BY_WORD_ONLY = 0.7
# Only these edges are followed. The others, like themes, join similar memories, which the search finds anyway.
EDGES = {EdgeType.REFINES: "refines, or is refined by, a match", EdgeType.CONTRADICTS: "contradicts a match"}


@dataclass(frozen=True)
class Seeds:
    question: Question
    probe: Probe
    candidates: list[Candidate]


def _rare_words(question: Question) -> dict[str, float]:
    rare: dict[str, float] = {}
    spent = 0
    for term in sorted((term for term in question.terms if term.count), key=lambda term: term.count):
        spent += term.count
        if rare and spent > WORD_BUDGET:
            break
        rare[term.word] = term.weight
    return rare


def _seeds_in(store: Store, survey: Survey, question: Question, probe: Probe, limit: int) -> list[Candidate]:
    stretches = [(each.since - DAYS_BEFORE * DAY, each.until + DAYS_AFTER * DAY) for each in question.time.stretches]
    # Superseded memories come back for a query that asks about their time.
    return store.back_to(question.time.back_to).seeds(
        probe, exact=survey.is_exact, rare=_rare_words(question), stretches=stretches, count=max(SEEDS, limit)
    )


def _weakest(values: Iterable[float], count: int) -> float:
    """The lowest of the highest `count`."""
    highest = heapq.nlargest(count, values)
    return highest[-1] if len(highest) == count else -math.inf


def _to_rival(shared: list[Candidate], question: Question, probe: Probe, limit: int) -> Probe:
    """Sets what a private memory must reach, by meaning or by words: as much as the weakest shared seed."""
    count, rare = max(SEEDS, limit), _rare_words(question)
    cosine = _weakest((each.cosine for each in shared if each.cosine is not None), count)
    rarity = _weakest((sum(rare.get(word, 0.0) for word in each.words) for each in shared), count // 2)
    # The database adds the same weights in another order.
    return replace(probe, least_cosine=cosine, least_rarity=rarity - 1e-6)


def find_seeds(store: Store, query: ParsedQuery, limit: int) -> tuple[Seeds, Seeds]:
    """Returns the seeds from all that the reader sees, and those from the shared layer alone."""
    reader = store.layer.user_id
    shared = store.shared.survey(query, reader)
    private = store.survey(query, reader, known=+shared.stats.counts) if shared.reader_has_private else None
    shared_question = weigh(query, shared.stats)
    question = weigh(query, shared.stats + private.stats) if private else shared_question
    probe = Probe.of(query, {*question.words, *shared_question.words})
    found = _seeds_in(store.shared, shared, shared_question, probe, limit)
    own = _seeds_in(store, private, question, _to_rival(found, question, probe, limit), limit) if private else []
    return Seeds(question, probe, found + own), Seeds(shared_question, probe, found)


class _Anchor:
    """One of the best seeds, and what it mentions beyond what the query names."""

    def __init__(self, memory: Candidate, question: Question, named: Collection[str]) -> None:
        self.id = memory.id
        things = [thing for thing in memory.things if thing.id not in named][:BRIDGES_PER_ANCHOR]
        self.entities = {thing.id: thing.name for thing in things}
        # Also search by the words of those names, to find mentions that the extractor missed or did not merge.
        words = [(word, thing) for thing in things if thing.type not in CLAUSES for word in words_of(thing.name)]
        self.words = dict([pair for pair in words if pair[0] not in question.words][:BRIDGES_PER_ANCHOR])

    def bridges(self, found: Ways) -> Iterator[Bridge]:
        def others(way: str, start: str) -> list[str]:
            members = found.get((way, start), [])
            return [] if len(members) > HUB else [member for member in members if member != self.id]

        for entity, name in self.entities.items():
            if members := others("entity", entity) or others("hub", entity):
                yield Bridge(self.id, members[:PER_BRIDGE], len(members) ** -0.35, f"connected through {name}", entity)
        for word, (*_, name) in self.words.items():
            if 0 < len(members := others("word", word)) <= PER_BRIDGE:
                yield Bridge(self.id, members, BY_WORD_ONLY * len(members) ** -0.5, f"connected through {name}")
        for kind, why in EDGES.items():
            if members := others(kind, self.id):
                yield Bridge(self.id, members, 1, why)


def _through_hubs(store: Store, question: Question, found: Ways) -> Ways:
    """From a very common entity, follows only the types of relation that the query asks about."""
    hubs = [
        start for (way, start), members in found.items() if way == "hub" or (way == "entity" and len(members) > HUB)
    ]
    ways: Ways = defaultdict(list)
    for relation in RelationFinder(store, question).touching(hubs, question.intent.relations):
        for end in (relation.source_id, relation.target_id):
            ways["hub", str(end)].append(str(relation.memories[0]))
    return ways


def follow(store: Store, seeds: Seeds, in_order: list[Candidate], named: set[str]) -> Pool:
    """Adds the memories connected to the best seeds. `named` holds the entities that the query names."""
    if not in_order:
        return Pool([])
    question, best = seeds.question, in_order[:FOLLOWED]
    store = store.back_to(question.time.back_to)
    anchors = [_Anchor(memory, question, named) for memory in best[:ANCHORS]]
    words = {word: thing.id for anchor in anchors for word, thing in anchor.words.items()}
    found = store.around(
        followed=[each.id for each in best if each.episode],
        anchors=[anchor.id for anchor in anchors],
        entities=sorted({entity for anchor in anchors for entity in anchor.entities}),
        words=list(words),
        named_by_words=list(words.values()),
        edges=list(EDGES),
        hub=HUB,
    )
    found |= _through_hubs(store, question, found)
    bridges = [bridge for anchor in anchors for bridge in anchor.bridges(found)]
    reached = {id_ for each in best for id_ in (*each.before, *found.get(("episode", each.id), ()))}
    known = {seed.id for seed in in_order}
    bridged = (id_ for bridge in sorted(bridges, key=lambda each: -each.strength) for id_ in bridge.members)
    reached.update(islice(dict.fromkeys(id_ for id_ in bridged if id_ not in known), BRIDGED))
    candidates = seeds.candidates + store.describe(seeds.probe, reached - known)
    return Pool(candidates, bridges, store.ended([each.id for each in candidates if each.claims], question.query.now))
