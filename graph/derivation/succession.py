"""Moves dependencies to a replacement: if Billing needed Mailgun and Postmark replaced it, Billing needs Postmark.

This happens when the old option is retired, or when a choice between the two is reversed. Here a "user" is an entity
that needs an option, not a person.
"""

from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, cached_property
from itertools import chain, pairwise
from typing import NamedTuple
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import OuterRef, Q

from accounts.visibility import Layer
from graph import ontology
from graph.derivation import verdicts
from graph.derivation.catalogue import Catalogue
from graph.derivation.intervals import Support
from graph.derivation.pairs import Pair, among, both_ways
from graph.derivation.verdicts import Triple
from graph.models import Mention, Relation, Statement, Verdict


class Choice(NamedTuple):
    """A statement that one option won over another."""

    at: datetime
    winner: UUID
    type: str
    loser: UUID
    # The entities that the choice was made for, such as Billing.
    users: frozenset[UUID | None]
    # Whether it applies to every user: it retires the loser, or it is a `chosen_over` that names no user.
    is_for_all: bool
    retires_loser: bool
    support: Support


@dataclass(frozen=True)
class Replacement:
    at: datetime
    old: UUID
    new: UUID
    support: Support

    @cached_property
    def closing(self) -> Support:
        return replace(self.support, valid_to=self.at, only_closes=True)

    @property
    def opening(self) -> Support:
        return replace(self.support, valid_from=None if self.at == self.support.occurred_at else self.at)


def _replacements(choices: list[Choice], user: UUID | None) -> Iterator[Replacement]:
    """The replacements that follow for one user from the choices between two options, which come oldest first.

    With `user=None`, only the choices that apply to every user count.
    """
    own = [choice for choice in choices if choice.is_for_all or (user and user in choice.users)]
    reversals = [later for earlier, later in pairwise(own) if earlier.winner == later.loser and earlier.at < later.at]
    for choice in own:
        if choice.retires_loser or choice in reversals:
            yield Replacement(choice.at, choice.loser, choice.winner, choice.support)


class Successions:
    """The choices that a layer sees, read as they are needed. A private layer adds its own to those `below`."""

    def __init__(self, layer: Layer, catalogue: Catalogue, below: "Successions | None" = None) -> None:
        self.layer, self.catalogue, self._below = layer, catalogue, below
        # By entity and then by its rival. Only pairs whose choices could replace something are kept.
        self.choices: dict[UUID, dict[UUID, list[Choice]]] = {}
        # The winner and the loser of each choice that retires the loser, whether or not a verdict denies it.
        self.retiring: set[Pair] = set()
        # The memory and the loser of each choice that a verdict denies.
        self.denied: set[tuple[UUID, UUID | None]] = set()
        # Like `choices`: all that this layer itself states, before any verdict.
        self._stated: dict[UUID, dict[UUID, list[Choice]]] = {}
        # The facts behind the choices between two entities.
        self._facts: ChainMap[Pair, set[int]] = below._facts.new_child() if below else ChainMap()
        # By entity, the users that one of its choices was made for. All others have the same replacements.
        self._named_users: dict[UUID, set[UUID | None]] = {}
        self._replacements_for = cache(self._replacements_of)

    def _own_choices(self, entity_ids: set[UUID]) -> Iterator[Choice]:
        own = (name for name in self.catalogue.of_entities(entity_ids) if name.private_to_id == self.layer.user_id)
        names = [name.id for name in own]
        needs = Statement.objects.filter(memory=OuterRef("memory"), target_name=OuterRef("source_name"))
        # A choice for the whole product is a choice for all its parts.
        needs = needs.filter(type__in=ontology.NEEDS).exclude(source__type="Product")
        stated = Statement.objects.filter(Q(source_name__in=names) | Q(target_name__in=names))
        rows = stated.filter(type__in=ontology.WEIGHED).values_list(
            *("source_name__entity_id", "target_name__entity_id", "type", "valid_from", "target__retired_at"),
            ArraySubquery(needs.values("source_name__entity_id")),
            *("memory_id", "fact_id", "source__occurred_at", "reason", "confidence"),
        )
        for winner, loser, kind, start, retired_at, users, memory, fact, occurred_at, reason, confidence in rows:
            if winner and loser and winner != loser:
                support = Support(memory, fact, occurred_at, reason=reason, confidence=confidence)
                at, retires = retired_at or start or occurred_at, bool(retired_at)
                is_for_all = retires or (kind == "chosen_over" and not users)
                yield Choice(at, winner, kind, loser, frozenset(users), is_for_all, retires, support)

    def _weigh(self, entity_id: UUID, rival: UUID, judged: Mapping[Triple, list[Verdict]]) -> None:
        """Keeps the choices between the two that no verdict denies."""
        by_triple = defaultdict(list)
        for layer in filter(None, (self._below, self)):
            for choice in layer._stated[entity_id].get(rival, ()):
                by_triple[choice.winner, choice.type, choice.loser].append(choice)
        choices = []
        for triple, stated in by_triple.items():
            standing = set(verdicts.obey([choice.support for choice in stated], judged[triple]))
            choices += [choice for choice in stated if choice.support in standing]
            self.denied.update((c.support.memory_id, c.loser) for c in stated if c.support not in standing)
            self.retiring.update((choice.winner, choice.loser) for choice in stated if choice.retires_loser)
        self._facts[entity_id, rival] = {choice.support.fact_id for choice in choices}
        self.choices[entity_id].pop(rival, None)
        if any(choice.retires_loser or choice.winner != choices[0].winner for choice in choices):
            self.choices[entity_id][rival] = sorted(choices, key=lambda choice: (choice.at, choice.support.reason))
            self._named_users[entity_id].update(*(choice.users for choice in choices))

    def _read(self, entity_ids: Iterable[UUID]) -> None:
        if not (missing := set(entity_ids).difference(self.choices)):
            return
        if below := self._below:
            below._read(missing)
            self.retiring |= below.retiring
            self.denied |= below.denied
        for entity_id in missing:
            self._stated[entity_id] = defaultdict(list)
            self.choices[entity_id] = dict(below.choices[entity_id]) if below else {}
            self._named_users[entity_id] = set(below._named_users[entity_id]) if below else set()
        for choice in self._own_choices(missing):
            for entity_id, rival in ((choice.winner, choice.loser), (choice.loser, choice.winner)):
                if entity_id in missing:
                    self._stated[entity_id][rival].append(choice)
        judged = verdicts.on_relations(self.layer, missing, self.catalogue)
        pairs = both_ways((winner, loser) for winner, kind, loser in judged if kind in ontology.WEIGHED)
        pairs.update((entity_id, rival) for entity_id in missing for rival in self._stated[entity_id])
        for entity_id, rival in pairs:
            if entity_id in missing:
                self._weigh(entity_id, rival, judged)

    def retirements(self, entity_ids: Collection[UUID]) -> dict[UUID | None, list[Support]]:
        """Each entity's retirements. One is left out if a verdict denies the replacement that it came with."""
        names = [name for name in self.catalogue.of_entities(entity_ids) if self.layer.sees(name.private_to_id)]
        tallies = self.catalogue.tallies(names)
        retired = {name.id: name.entity_id for name in names if name.id in tallies and tallies[name.id].retired_at}
        self._read(filter(None, retired.values()))
        found = defaultdict(list)
        for mention in Mention.objects.filter(name__in=retired, retired_at__isnull=False):
            if (mention.memory_id, retired[mention.name_id]) not in self.denied:
                evidence = mention.memory_id, mention.fact_id, mention.occurred_at
                found[retired[mention.name_id]].append(
                    Support(*evidence, valid_to=mention.retired_at, only_closes=True)
                )
        return found

    def _replacements_of(self, option: UUID, user: UUID | None) -> list[Replacement]:
        return [each for choices in self.choices[option].values() for each in _replacements(choices, user)]

    def replacing(self, user: UUID, option: UUID) -> list[Replacement]:
        """The replacements, for this user, in which the option is the old thing or the new."""
        return self._replacements_for(option, user if user in self._named_users[option] else None)

    def changed(self, pairs: Collection[Pair]) -> set[Pair]:
        """Those of the pairs whose choices are not the ones that their stored relations cite."""
        self._read(option for _, option in pairs)
        stored = Relation.objects.filter(self.layer.visible, type__in=ontology.WEIGHED).order_by()
        cited: dict[Pair, set[int]] = defaultdict(set)
        rows = stored.filter(among(pairs, "source_id", "target_id")).values_list("source_id", "target_id", "facts")
        for winner, loser, facts in rows:
            for pair in both_ways([(winner, loser)]):
                cited[pair].update(facts)
        # Where a verdict denies a retirement, neither side has a fact to show for it.
        denied = both_ways(pair for pair in self.retiring.intersection(pairs) if not self._facts.get(pair))
        return denied | {pair for pair in pairs if cited.get(pair, set()) != self._facts.get(pair, set())}

    def _bearing(self, pairs: Collection[Pair]) -> set[Pair]:
        """The dependencies that a choice between one of these pairs affects now, or did before."""
        stored = Relation.objects.filter(self.layer.visible).order_by()
        weighed = stored.filter(among(pairs, "source_id", "target_id"), type__in=ontology.WEIGHED)
        cited = {memory for memories in weighed.values_list("memories", flat=True) for memory in memories}
        found, replaced = set(), set()
        for option, rival in pairs:
            choices = self.choices[option].get(rival, [])
            replaced |= {each.old for each in _replacements(choices, None)}
            found |= {(user, option) for choice in choices for user in choice.users if user}
        if cited or replaced:
            needs = stored.filter(Q(memories__overlap=list(cited)) | Q(target_id__in=replaced), type__in=ontology.NEEDS)
            found.update(needs.values_list("source_id", "target_id"))
        if retired := [loser for _, loser in self.retiring.intersection(pairs)]:
            found.update(stored.touching(retired).values_list("source_id", "target_id"))
        return found

    def with_chains(self, pairs: set[Pair]) -> set[Pair]:
        """Adds the pairs that a stored dependency has moved to or from, since a chain is derived as a whole.

        It moved only where a replacement ended it, so most of an option's replacements lead nowhere.
        """
        self._read(option for _, option in pairs)
        users = {user for user, option in pairs if self.choices[option]}
        stored = Relation.objects.filter(self.layer.visible, source_id__in=users, valid_to__isnull=False).order_by()
        ends: dict[UUID, set[tuple[UUID, datetime | None]]] = defaultdict(set)
        for user, option, ended_at in stored.values_list("source_id", "target_id", "valid_to"):
            ends[user].add((option, ended_at))
        fresh = {(user, option) for user, option in pairs if user in ends}
        found = set(fresh)
        while fresh:
            fresh = {
                (user, end)
                for user, option in fresh
                for choice in chain.from_iterable(self.choices[option].values())
                if (choice.loser, choice.at) in ends[user]
                for end in (choice.loser, choice.winner)
            } - found
            found |= fresh
            self._read(option for _, option in fresh)
        pairs = pairs | both_ways(found)
        self._read(option for _, option in pairs)
        return pairs

    def widen(self, pairs: set[Pair], changed: set[Pair]) -> set[Pair]:
        """Adds the stored dependencies that may move, or move back. The choices between the `changed` pairs are new."""
        self._read(option for _, option in pairs)
        # The user may have come to be named by a choice when one of its names moved.
        rivals = (
            (user, rival)
            for user, option in pairs
            if user in self._named_users[option]
            for rival, choices in self.choices[option].items()
            if any(user in choice.users for choice in choices)
        )
        return self.with_chains(pairs | both_ways((*rivals, *self._bearing(changed))))
