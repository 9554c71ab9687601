"""A cache of a workspace's names in all layers, filled on demand and kept for one derivation of the graph."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from uuid import UUID

from django.db import connection
from django.db.models import Q

from graph.derivation.name_stats import NameStats, tallies_of
from graph.derivation.pairs import among
from graph.models import Name, Statement, Verdict
from graph.resolution.resolver import Term

_COLUMNS = ("id", "key", "sense", "private_to_id", "entity_id", "types")
_HOLDING = f"""
SELECT wanted, {", ".join(_COLUMNS)} FROM unnest(%s::text[]) wanted, LATERAL (
    SELECT * FROM graph_name WHERE workspace_id = %s AND {{column}} @> ARRAY[wanted] OFFSET 0
) name
"""


@dataclass(eq=False, slots=True)
class CatalogueEntry:
    """A name, without the columns that are slow to read."""

    id: int
    term: Term
    private_to_id: int | None
    entity_id: UUID | None
    types: list[str]


class Catalogue:
    def __init__(self, workspace_id: UUID) -> None:
        self.workspace_id = workspace_id
        self.entries: dict[int, CatalogueEntry] = {}
        self._holding: dict[str, dict[str, list[CatalogueEntry]]] = {"lookup_keys": {}, "match_keys": {}}
        self._of_entity: dict[UUID | None, set[CatalogueEntry]] = defaultdict(set)
        self._entities_read: set[UUID] = set()
        self._tallies: dict[int, NameStats | None] = {}
        self._stated: dict[tuple[int, int], set[str]] = {}
        self._verdicts: dict[int, list[Verdict]] = {}

    def _entry(self, name_id: int, key: str, sense: str, *rest: object) -> CatalogueEntry:
        if (entry := self.entries.get(name_id)) is None:
            entry = self.entries[name_id] = CatalogueEntry(name_id, Term(key, sense), *rest)  # type: ignore[arg-type]
            self._of_entity[entry.entity_id].add(entry)
        return entry

    def admit(self, name: Name) -> CatalogueEntry:
        self._tallies[name.id] = name.tally and NameStats.from_json(name.tally)
        return self._entry(*(getattr(name, column) for column in _COLUMNS))

    def move(self, entry: CatalogueEntry, entity_id: UUID | None) -> None:
        self._of_entity[entry.entity_id].discard(entry)
        entry.entity_id = entity_id
        self._of_entity[entity_id].add(entry)

    def read(self, column: str, keys: Iterable[str]) -> list[list[CatalogueEntry]]:
        """For each key, the names that have it among their `lookup_keys` or their `match_keys`."""
        holding, keys = self._holding[column], list(keys)
        if missing := [key for key in dict.fromkeys(keys) if key not in holding]:
            holding |= {key: [] for key in missing}
            with connection.cursor() as cursor:
                cursor.execute(_HOLDING.format(column=column), [missing, self.workspace_id])
                for key, *row in cursor.fetchall():
                    holding[key].append(self._entry(*row))
        return [holding[key] for key in keys]

    def holding(self, column: str, keys: Iterable[str]) -> set[CatalogueEntry]:
        return set().union(*self.read(column, keys))

    def of_entities(self, entity_ids: Collection[UUID]) -> set[CatalogueEntry]:
        if missing := set(entity_ids) - self._entities_read:
            self._entities_read |= missing
            for row in Name.objects.filter(entity_id__in=missing).values_list(*_COLUMNS):
                self._entry(*row)
        return set().union(*(self._of_entity[entity_id] for entity_id in entity_ids))

    def tallies(self, entries: Collection[CatalogueEntry]) -> dict[int, NameStats]:
        """The mention statistics of these names, by id. A name that has lost its last mention is left out."""
        if missing := [entry.id for entry in entries if entry.id not in self._tallies]:
            stored = dict(Name.objects.filter(id__in=missing, tally__isnull=False).values_list("id", "tally"))
            self._tallies |= dict.fromkeys(missing) | tallies_of(Q(name__in=set(missing) - stored.keys()))
            self._tallies |= {name_id: NameStats.from_json(tally) for name_id, tally in stored.items() if tally}
        return {entry.id: tally for entry in entries if (tally := self._tallies[entry.id])}

    def verdicts(self, entries: Iterable[CatalogueEntry]) -> list[Verdict]:
        """The verdicts on any of these names, the strongest first."""
        ids = {entry.id for entry in entries}
        # Subtracting `keys()` would go through all of them at each call.
        if missing := ids.difference(self._verdicts):
            self._verdicts |= {name_id: [] for name_id in missing}
            found = Verdict.objects.filter(Q(name__in=missing) | Q(other__in=missing)).select_related("name", "other")
            for verdict in found.defer("name__tally", "other__tally"):
                for name_id in missing.intersection((verdict.name_id, verdict.other_id)):
                    self._verdicts[name_id].append(verdict)
        unique = {verdict for name_id in ids for verdict in self._verdicts[name_id]}
        return sorted(unique, key=lambda verdict: verdict.strength, reverse=True)

    def ends(self, verdict: Verdict) -> list[CatalogueEntry]:
        names = filter(None, (verdict.name, verdict.other))
        return [self._entry(*(getattr(name, column) for column in _COLUMNS)) for name in names]

    def related(self, entries: Collection[CatalogueEntry]) -> list[tuple[CatalogueEntry, CatalogueEntry]]:
        """The pairs of these names that have a statement."""
        ids = [entry.id for entry in entries]
        found = Statement.objects.filter(source_name__in=ids, target_name__in=ids).distinct()
        return [(self.entries[a], self.entries[b]) for a, b in found.values_list("source_name", "target_name")]

    def stated(self, pairs: Collection[tuple[int, int]]) -> dict[tuple[int, int], set[str]]:
        """For each pair of names' ids, the types of relation that were stated from the first to the second."""
        if missing := [pair for pair in pairs if pair not in self._stated]:
            self._stated |= {pair: set() for pair in missing}
            found = Statement.objects.filter(among(missing, "source_name", "target_name"))
            for source, target, kind in found.values_list("source_name", "target_name", "type").distinct():
                self._stated[source, target].add(kind)
        return self._stated
