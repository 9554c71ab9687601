"""Recall's database queries, limited to what one reader may see. Each is one round trip with a bounded result."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.db.models import OuterRef, Q, Subquery, Value

from accounts.common.prepared import Parameter, Query, any_layer, instances
from accounts.visibility import Layer
from brain.recall import sql
from brain.recall.candidates import Candidate, Ended
from brain.recall.corpus import COMMON, FREQUENT, LARGE, CorpusStats, full_counts
from brain.recall.parsing import ParsedQuery
from graph.models import Entity, Mention, Relation
from memories.bounded_queries import among
from memories.embeddings import nearest
from memories.embeddings.choice import DEFAULT, Model
from memories.models import Edge, Embedding, Memory, MemoryQuerySet, Wording

MAX_TYPOS = 3

# Memories' ids by (how they were reached, from where). How is "episode", "entity", "hub", "word" or an edge's type.
Ways = dict[tuple[str, str], list[str]]


@dataclass(frozen=True)
class Selection:
    """Which of the visible memories may be recalled, and by which model's vectors."""

    filters: Q = field(default_factory=Q)
    as_of: datetime | None = None
    # Memories that were superseded after this time count too.
    back_to: datetime | None = None
    model: Model = DEFAULT

    def of(self, memories: MemoryQuerySet) -> MemoryQuerySet:
        # Fixes are not recalled: they are bookkeeping, and their effect is in the graph.
        memories = memories.filter(fix__isnull=True)
        if self.back_to and not self.as_of:
            return memories.filter(self.filters).lasting_past(self.back_to)
        return memories.filter(self.filters).current(self.as_of)

    @property
    def is_filtered(self) -> bool:
        return bool(self.filters or self.as_of)

    @property
    def for_any_time(self) -> "Selection":
        """With parameters for its times, so that a new time does not need a new statement."""
        times: dict[str, Any] = {name: Parameter(name) for name in ("as_of", "back_to") if getattr(self, name)}
        return replace(self, **times) if times else self


@dataclass(frozen=True)
class Probe:
    """What a candidate is compared with."""

    query: ParsedQuery
    words: list[str]
    vector: str | None
    # The search ignores memories below this cosine, and those whose rare words weigh less than this.
    least_cosine: float = -math.inf
    least_rarity: float = 0.0

    @classmethod
    def of(cls, query: ParsedQuery, words: Collection[str]) -> "Probe":
        return cls(query, list(words), None if query.vector is None else nearest.as_text(query.vector))


class Survey(NamedTuple):
    stats: CorpusStats
    # Whether the layer is small enough for an exact vector search.
    is_exact: bool
    reader_has_private: bool


class Held(NamedTuple):
    """Relations that had begun by one time, and had not ended by another."""

    begun_by: datetime
    lasting_past: datetime


def _array(ids: Collection[str]) -> str:
    """As a parameter. The driver would check each id for what needs quoting."""
    return f"{{{','.join(ids)}}}"


@lru_cache(maxsize=256)
def tables(shared: bool, selection: Selection) -> dict[str, Any]:
    """Those named `layer_…` hold one layer's own rows. The others hold all that its reader sees."""
    layer, memories = any_layer(shared=shared), Memory.objects.order_by()
    return {
        "eligible": selection.of(memories.seen_from(layer)),
        "filtered": memories.seen_from(layer).filter(selection.filters).values("id"),
        "layer_memories": selection.of(memories.in_layer(layer)).only("occurred_at"),
        "layer_wordings": Wording.objects.in_layer(layer),
        "keyed": sql.KEYED,
        "entities": Entity.objects.checked_for(layer).order_by(),
        "edges": Edge.objects.checked_for(layer),
        "mentions": Mention.objects.checked_for(layer),
        "relations": Relation.objects.checked_for(layer).order_by(),
    }


@lru_cache(maxsize=1024)
def _query(statement: str, shared: bool, selection: Selection, **more: str) -> Query:
    return Query.over(statement, **tables(shared, selection), **more)


@lru_cache(maxsize=256)
def _relations_query(statement: str, shared: bool, selection: Selection) -> Query:
    known = tables(shared, selection)
    in_time = known["relations"].begun_by(Parameter("begun_by")).lasting_past(Parameter("lasting_past"))
    return Query.over(statement, **known, in_time=in_time, held=sql.HELD)


@lru_cache(maxsize=256)
def _seeds_query(shared: bool, selection: Selection, exact: bool, count: int) -> Query:
    known, vectors = tables(shared, selection), Embedding.objects.filter(model=selection.model.name)
    if exact and selection.is_filtered:
        vectors = vectors.filter(among("memory", known["layer_memories"].values("id")))
    else:
        vectors = vectors.in_layer(any_layer(shared=shared))
    if not exact:
        # As a subquery for each row, the filter cannot become a join that starts from the memories.
        passes = known["layer_memories"].filter(id=OuterRef("memory")).values(passes=Value(True))
        vectors = vectors.filter(Subquery(passes))
    measured = nearest.by_distance(vectors, Parameter("vector"), selection.model, exact=exact)
    measured = measured.values("memory_id", "distance")
    closest = {"measured": measured, "nearest": sql.SCANNED} if exact else {"nearest": measured[:count]}
    return Query.over(sql.DESCRIBE, **known, **closest, found=sql.SEEDS)


@dataclass(frozen=True)
class Store:
    """Get one from `open_store`."""

    layer: Layer
    selection: Selection

    @property
    def shared(self) -> "Store":
        return replace(self, layer=self.layer.shared)

    def back_to(self, time: datetime | None) -> "Store":
        return replace(self, selection=replace(self.selection, back_to=time))

    def _query(self, statement: str, **more: str) -> Query:
        return _query(statement, self.layer.user_id is None, self.selection.for_any_time, **more)

    def _run(self, query: Query, /, **values: Any) -> list[tuple[Any, ...]]:
        return query.run(self.layer, as_of=self.selection.as_of, back_to=self.selection.back_to, **values)

    def survey(self, query: ParsedQuery, reader: int | None, known: Collection[str] = ()) -> Survey:
        """Statistics of this layer's own memories.

        A word that none contains costs a second query, for its respellings, unless it is `known` to be no typo.
        """
        full, words = full_counts(self), {each.word for each in query.words}
        counts = Counter({word: full.frequent[word] for word in words & full.frequent.keys()})
        uncounted = list(words - counts.keys())
        size, latest, found, full.is_large, has_private = self._run(
            self._query(sql.STATS, scan_limit=nearest.SCAN_LIMIT),
            words=uncounted,
            reader=reader,
            is_large=full.is_large,
            # The index holds no private vector.
            has_index=self.layer.user_id is None,
            large=LARGE,
            common=COMMON,
            exact_up_to=nearest.EXACT_UP_TO,
        )[0]
        counts.update(dict(zip(uncounted, found, strict=True)))
        least = FREQUENT if size >= LARGE else COMMON
        full.frequent |= {word: counts[word] for word in uncounted if counts[word] >= least}
        unknown = (each for each in query.words if not counts[each.word] and each.word not in known)
        odd = [each for each in unknown if each.respellings][:MAX_TYPOS]
        if options := [option for each in odd for option in each.respellings]:
            counts |= Counter(dict(self._run(self._query(sql.COUNT_AMONG), words=options, common=COMMON)))
        return Survey(CorpusStats(size, latest, counts), not full.is_large, has_private)

    def _candidates(self, query: Query, probe: Probe, **values: Any) -> list[Candidate]:
        rows = self._run(query, vector=probe.vector, words=probe.words, model=self.selection.model.name, **values)
        return Candidate.all_of(rows, probe.query)

    def seeds(
        self, probe: Probe, *, exact: bool, rare: dict[str, float], stretches: Sequence[tuple[float, float]], count: int
    ) -> list[Candidate]:
        """Searches this layer's own memories: `count` by meaning, half as many by words, a third for each period."""
        return self._candidates(
            _seeds_query(self.layer.user_id is None, self.selection.for_any_time, exact, count),
            probe,
            least_cosine=probe.least_cosine,
            least_rarity=probe.least_rarity,
            rare=list(rare),
            rarities=list(rare.values()),
            common=COMMON,
            count=count,
            by_words=count // 2,
            is_filtered=self.selection.is_filtered,
            since=[since for since, _ in stretches],
            until=[until for _, until in stretches],
            by_time=count // 3,
        )

    def describe(self, probe: Probe, ids: Collection[str]) -> list[Candidate]:
        return self._candidates(self._query(sql.DESCRIBE, found=sql.GIVEN), probe, ids=_array(ids)) if ids else []

    def around(self, *, hub: int, **starts: list[str]) -> Ways:
        """The memories connected to the starting points. `starts` takes the lists that `sql.AROUND` names."""
        ways: Ways = {}
        rows = self._run(
            self._query(sql.AROUND, hubs=sql.HUBS), hub=hub, is_filtered=self.selection.is_filtered, **starts
        )
        for way, start, members in rows:
            ways.setdefault((way, start), []).extend(members)
        return ways

    def ended(self, ids: list[str], now: datetime) -> list[Ended]:
        """The relations that those memories tell of, and that had ended by then."""
        return [Ended(*row) for row in self._run(self._query(sql.ENDED), ids=_array(ids), now=now)] if ids else []

    def relations(self, statement: str, held: Held, **values: Any) -> list[Relation]:
        """The newest first. With filters, only those that a memory which passes them states."""
        values |= {**held._asdict(), "is_filtered": bool(self.selection.filters)}
        query = _relations_query(statement, self.layer.user_id is None, self.selection.for_any_time)
        return instances(Relation, self._run(query, **values))


@contextmanager
def open_store(layer: Layer, selection: Selection) -> Iterator[Store]:
    """A transaction with the planner's options that the store's statements were written for."""
    with transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute(sql.PLANNER_OPTIONS + nearest.index_options())
        yield Store(layer, selection)
