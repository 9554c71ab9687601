"""Moves dependencies to a replacement: if Billing needed Mailgun and Postmark replaced it, Billing needs Postmark.

This happens when the old option is retired, or when a choice between the two is reversed. Here a "user" is an entity
that needs an option, not a person.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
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
from graph.models import Mention, Relation, Statement


class Choice(NamedTuple):
    """A statement that one option won over another."""

    at: datetime
    winner: UUID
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
    """The choices that a layer sees, read as they are needed."""

    def __init__(self, layer: Layer, catalogue: Catalogue) -> None:
        self.layer, self.catalogue = layer, catalogue
        # By entity and then by its rival. Only pairs whose choices could replace something are kept.
        self.choices: dict[UUID, dict[UUID, list[Choice]]] = {}
        # The winner and the loser of each choice that retires the loser, whether or not a verdict denies it.
        self.retiring: set[Pair] = set()
        # The memory and the loser of each choice that a verdict denies.
        self.denied: set[tuple[UUID, UUID | None]] = set()
        # The facts behind the choices between two entities.
        self._facts: dict[Pair, set[int]] = {}
        # By entity, the users that one of its choices was made for. All others have the same replacements.
        self._named_users: dict[UUID, set[UUID | None]] = defaultdict(set)
        self._replacements_for = cache(self._replacements_of)

    def _read(self, entity_ids: Iterable[UUID]) -> None:
        if not (missing := set(entity_ids).difference(self.choices)):
            return
        names = [name.id for name in self.catalogue.of_entities(missing) if self.layer.sees(name.private_to_id)]
        needs = Statement.objects.filter(memory=OuterRef("memory"), target_name=OuterRef("source_name"))
        # A choice for the whole product is a choice for all its parts.
        needs = needs.filter(type__in=ontology.NEEDS).exclude(source__type="Product")
        stated = Statement.objects.filter(Q(source_name__in=names) | Q(target_name__in=names))
        rows = stated.filter(type__in=ontology.WEIGHED).values_list(
            *("source_name__entity_id", "target_name__entity_id", "type", "valid_from", "target__retired_at"),
            ArraySubquery(needs.values("source_name__entity_id")),
            *("memory_id", "fact_id", "source__occurred_at", "reason", "confidence"),
        )
        by_triple = defaultdict(list)
        for winner, loser, kind, start, retired_at, users, memory, fact, occurred_at, reason, confidence in rows:
            if winner and loser and winner != loser:
                support = Support(memory, fact, occurred_at, reason=reason, confidence=confidence)
                at, retires = retired_at or start or occurred_at, bool(retired_at)
                is_for_all = retires or (kind == "chosen_over" and not users)
                choice = Choice(at, winner, loser, frozenset(users), is_for_all, retires, support)
                by_triple[winner, kind, loser].append(choice)
                self.retiring |= {(winner, loser)} if retired_at else set()
        by_pair: dict[Pair, list[Choice]] = defaultdict(list)
        judged = verdicts.on_relations(self.layer, missing, self.catalogue)
        for (winner, kind, loser), stated_choices in by_triple.items():
            standing = verdicts.obey([choice.support for choice in stated_choices], judged[winner, kind, loser])
            self.denied |= {(c.support.memory_id, loser) for c in stated_choices if c.support not in standing}
            for pair in both_ways([(winner, loser)]):
                by_pair[pair] += [choice for choice in stated_choices if choice.support in standing]
        self.choices |= {entity_id: {} for entity_id in missing}
        for (entity_id, rival), choices in by_pair.items():
            self._facts[entity_id, rival] = {choice.support.fact_id for choice in choices}
            if entity_id in missing and any(c.retires_loser or c.winner != choices[0].winner for c in choices):
                self.choices[entity_id][rival] = sorted(choices, key=lambda choice: (choice.at, choice.support.reason))
                self._named_users[entity_id].update(*(choice.users for choice in choices))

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
        denied = both_ways(pair for pair in self.retiring.intersection(pairs) if not self._facts[pair])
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
