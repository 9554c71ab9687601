"""Measures the whole graph of real documents, from teams that the extractor was never trained on.

python -m benchmarks.documents PROSE [--tuning] [--errors]

PROSE is the folder of texts that the labels in training/prose/ point into.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import UUID

import click

from benchmarks.harness import throwaway_brain
from graph.resolution import spelling
from training import split
from training.documents import Document, read_documents
from training.scoring import overlap, triple

if TYPE_CHECKING:
    from graph.models import Entity, Relation

HUBS = 15
Triple = tuple[str, str, str]


@dataclass
class Label:
    """One thing, across a team's documents."""

    names: list[str]
    types: set[str] = field(default_factory=set)
    must: bool = False


def _cores(names: list[str]) -> set[str]:
    return {spelling.spelling(spelling.key(name)).core for name in names}


def _team_labels(documents: list[Document]) -> tuple[list[Label], dict[Triple, bool]]:
    """The documents were labelled one by one. Things that share a spelling are one."""
    labels: list[Label] = []
    relations: dict[Triple, bool] = {}
    for document in documents:
        called = {}
        for thing in document.things:
            label = next((each for each in labels if _cores(each.names) & _cores(thing.names)), None)
            if not label:
                labels.append(label := Label([]))
            label.names += thing.names
            label.types.update(thing.types)
            label.must |= thing.must
            called[thing.key] = label.names[0]
        for statement in document.statements:
            stated = triple(
                called[statement.relation.source], statement.relation.type, called[statement.relation.target]
            )
            relations[stated] = relations.get(stated, False) or bool(statement.relation.must)
    return labels, relations


def _match(entities: list[Entity], labels: list[Label]) -> dict[UUID, Label]:
    """One to one, the closest names first, so a second node for one thing is wrong."""
    pairs = [
        (max(overlap(entity.name, name) for name in label.names), entity.degree, entity, label)
        for entity, label in product(entities, labels)
    ]
    matched: dict[UUID, Label] = {}
    for closeness, _, entity, label in sorted(pairs, key=lambda pair: pair[:2], reverse=True):
        if closeness >= 0.5 and entity.id not in matched and label not in matched.values():
            matched[entity.id] = label
    return matched


def _count(
    documents: list[Document], entities: list[Entity], relations: list[Relation], *, errors: bool
) -> Counter[str]:
    labels, stated = _team_labels(documents)
    matched = _match(entities, labels)
    right = [entity for entity in entities if entity.id in matched and entity.type in matched[entity.id].types]
    called = {entity.id: f"?{entity.name}" for entity in entities} | {
        id_: each.names[0] for id_, each in matched.items()
    }
    found = {triple(called[each.source_id], each.type, called[each.target_id]) for each in relations}
    wanted = {key for key, must in stated.items() if must}
    if errors:
        print(*(f"+ {entity.name}: {entity.type}" for entity in entities if entity not in right), sep="\n")
        print(*(f"+ {' '.join(key)}" for key in sorted(found - stated.keys())), sep="\n")
        print(*(f"- {' '.join(key)}" for key in sorted(wanted - found)), sep="\n")
    hubs = sorted(entities, key=lambda entity: -entity.degree)[:HUBS]
    shares = {
        "hubs right": (sum(entity in right for entity in hubs), len(hubs)),
        "entity precision": (len(right), len(entities)),
        "entity recall": (sum(matched[entity.id].must for entity in right), sum(label.must for label in labels)),
        "relation precision": (len(found & stated.keys()), len(found)),
        "relation recall": (len(found & wanted), len(wanted)),
        "without a relation": (sum(not entity.degree for entity in entities), len(entities)),
    }
    return Counter(
        {name + end: count for name, pair in shares.items() for end, count in zip(("", " of"), pair, strict=True)}
    )


def _measure_team(documents: list[Document], *, errors: bool) -> Counter[str]:
    from accounts.models import Workspace
    from accounts.services import ensure_actor
    from brain.pipeline import work_until_idle
    from brain.transfer.importers.options import Options
    from brain.transfer.sources.folders import find_folders
    from brain.transfer.sources.local import import_listing
    from graph.queries import lookup

    actor = ensure_actor(workspace=documents[0].team, user="benchmark")
    Workspace.objects.filter(id=actor.workspace.id).update(product=documents[0].product)
    for folder in find_folders([document.path for document in documents]):
        import_listing(
            actor=actor, listing=folder.listing(), files=folder.files, options=Options(date_order="month-first")
        )
    work_until_idle(actor.workspace.id)
    entities, relations = lookup.find_entities(actor=actor), lookup.find_relations(actor=actor, history=True)
    return _count(documents, list(entities), list(relations), errors=errors)


@click.command(help=__doc__)
@click.argument("prose", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--tuning", is_flag=True, help="Measure the tuning teams, whose errors one may read and mend.")
@click.option("--errors", is_flag=True, help="Print each error: + for what is wrong, - for what is missing.")
def main(prose: Path, tuning: bool, errors: bool) -> None:
    documents = [each for each in read_documents(prose) if each.team in (split.TUNING if tuning else split.HELD_OUT)]
    counts: Counter[str] = Counter()
    with throwaway_brain():
        for team in sorted({document.team for document in documents}):
            counts.update(_measure_team([each for each in documents if each.team == team], errors=errors))
    for name in (name for name in counts if not name.endswith(" of")):
        print(f"{name}: {counts[name] / max(counts[f'{name} of'], 1):.2f} of {counts[f'{name} of']}")


if __name__ == "__main__":
    main()
