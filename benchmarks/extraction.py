"""Measures the local extractor, through the whole pipeline, on companies that it was never trained on.

python -m benchmarks.extraction [--tuning] [--weights FOLDER] [--errors]
"""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import combinations
from pathlib import Path
from statistics import mean, median
from typing import TYPE_CHECKING
from unittest import mock
from uuid import UUID

import click

from benchmarks.harness import throwaway_brain
from graph.extraction.findings import PassageInContext
from graph.extraction.local import LocalExtractor
from graph.extraction.weights import SHIPPED, Weights
from graph.extraction.windows import split_context
from training import split
from training.labels import PRODUCT_KEY, ROLE, Example
from training.scoring import overlap, triple

if TYPE_CHECKING:
    from graph.models import Entity, Relation

START = datetime(2026, 1, 5, tzinfo=UTC)


@dataclass
class Scores:
    counts: Counter[str] = field(default_factory=Counter)
    # Each relation's confidence, and whether it was right.
    judged: list[tuple[float, bool]] = field(default_factory=list)

    def add(self, part: str, right: int, found: int, wanted: int) -> None:
        self.counts.update({f"{part} right": right, f"{part} found": found, f"{part} wanted": wanted})

    def f1(self, part: str) -> float:
        return 2 * self.counts[f"{part} right"] / max(self.counts[f"{part} found"] + self.counts[f"{part} wanted"], 1)

    def figures(self, part: str) -> str:
        right, found, wanted = (self.counts[f"{part} {count}"] for count in ("right", "found", "wanted"))
        return f"{right / max(found, 1):.2f} / {right / max(wanted, 1):.2f} / {self.f1(part):.2f}"

    def share(self, part: str) -> str:
        return f"{self.counts[f'{part} right']} of {self.counts[f'{part} wanted']}"


def _match(example: Example, entities: list[Entity]) -> dict[UUID, str]:
    """Each found entity's label key. One to one, the closest names first."""
    candidates = sorted(
        (-overlap(name, example.text[span.start : span.end]), span.type != entity.type, entity.id, span.key)
        for entity in entities
        for name in (entity.name, *entity.aliases)
        for span in example.spans
        if span.type != ROLE
    )
    keys = {entity.id: PRODUCT_KEY for entity in entities if entity.name == example.product}
    for closeness, _, entity_id, key in candidates:
        if closeness <= -0.5 and entity_id not in keys and key not in keys.values():
            keys[entity_id] = key
    return keys


def _judge(
    tally: Scores, example: Example, entities: list[Entity], relations: list[Relation], types: dict[str, str]
) -> list[str]:
    """Counts one memory, and describes its errors."""
    keys, wanted_keys = _match(example, entities), {span.key for span in example.spans if span.type != ROLE}
    wanted_keys |= {end for relation in example.relations for end in (relation.source, relation.target)}
    right = {keys[entity.id] for entity in entities if entity.id in keys and types[keys[entity.id]] == entity.type}
    tally.add("entities", len(right), len(entities), len(wanted_keys))
    tally.add("empty", not wanted_keys and not entities, 0, not wanted_keys)
    found = {
        triple(keys.get(r.source.id, r.source.name), r.type, keys.get(r.target.id, r.target.name)): r for r in relations
    }
    wanted = {triple(relation.source, relation.type, relation.target): relation for relation in example.relations}
    tally.add("relations", len(found.keys() & wanted.keys()), len(found), len(wanted))
    ended = [key for key, relation in wanted.items() if relation.phase == "ended"]
    tally.add("ended", sum(key in found and found[key].valid_to is not None for key in ended), 0, len(ended))
    tally.judged += [(relation.confidence or 1, key in wanted) for key, relation in found.items()]
    wrong = [f"+{entity.name}:{entity.type}" for entity in entities if keys.get(entity.id) not in right]
    wrong += [f"-{key}:{types[key]}" for key in wanted_keys - right]
    return wrong + [f"{'+' if key in found else '-'}({' '.join(key)})" for key in found.keys() ^ wanted.keys()]


def _heading_and_text(example: Example) -> tuple[str, str]:
    context = split_context(example.text)
    return context["heading"] or "", example.text[context.end() :]


def measure_company(tally: Scores, examples: list[Example], *, errors: bool = False) -> None:
    from accounts.models import Workspace
    from accounts.services import ensure_actor
    from brain.pipeline import work_until_idle
    from graph.queries import lookup
    from memories.drafts import Draft
    from memories.services import add_memories

    actor = ensure_actor(workspace=examples[0].company, user="benchmark")
    Workspace.objects.filter(id=actor.workspace.id).update(product=examples[0].product)
    drafts = [
        Draft(text=text, heading=heading, occurred_at=START + timedelta(days=n))
        for n, (heading, text) in enumerate(map(_heading_and_text, examples))
    ]
    written = add_memories(actor=actor, drafts=drafts)
    work_until_idle(actor.workspace.id)
    # A Hypothesis that was acted on is judged by what it became.
    types = {span.key: span.type for example in examples for span in example.spans} | {PRODUCT_KEY: "Product"}
    matched: list[tuple[UUID, str]] = []
    for example, row in zip(examples, written, strict=True):
        entities = list(lookup.find_entities(actor=actor, memory=row.memory.id))
        relations = lookup.with_ends(actor, lookup.find_relations(actor=actor, memory=row.memory.id, history=True))
        matched += _match(example, entities).items()
        if (wrong := _judge(tally, example, entities, relations, types)) and errors:
            print(example.text, "\n   ", *wrong)
    for (first_id, first_key), (second_id, second_key) in combinations(matched, 2):
        merged, same = first_id == second_id, first_key == second_key
        tally.add("merges", merged and same, merged, same)


def _milliseconds(extractor: LocalExtractor, examples: list[Example]) -> list[float]:
    """The thread's own time, which other work on the machine disturbs least."""
    times = []
    for example in examples:
        started = time.thread_time()
        extractor.extract(PassageInContext(example.text, START))
        times.append(1000 * (time.thread_time() - started))
    return times


def _report(tallies: dict[str, Scores]) -> None:
    print("precision / recall / F1\n\n| kind | entities | relations | merges | left empty | ended ones closed |")
    for kind, tally in tallies.items():
        cells = [*map(tally.figures, ("entities", "relations", "merges")), *map(tally.share, ("empty", "ended"))]
        print("|", " | ".join([kind, *cells]), "|")
    print("\n| confidence | relations | mean confidence | right |")
    judged = [row for tally in tallies.values() for row in tally.judged]
    for low, high in ((0, 0.65), (0.65, 0.85), (0.85, 0.95), (0.95, 1.01)):
        if rows := [row for row in judged if low <= row[0] < high]:
            print(f"| from {low} | {len(rows)} | {mean(r[0] for r in rows):.2f} | {mean(r[1] for r in rows):.2f} |")


@click.command(help=__doc__)
@click.option("--tuning", is_flag=True, help="Measure the tuning companies, whose errors one may read and mend.")
@click.option("--weights", type=click.Path(exists=True, path_type=Path), default=SHIPPED)
@click.option("--errors", is_flag=True, help="Print each error: + for what is wrong, - for what is missing.")
def main(tuning: bool, weights: Path, errors: bool) -> None:
    examples = split.of(split.TUNING if tuning else split.HELD_OUT)
    tallies: dict[str, Scores] = defaultdict(Scores)
    with throwaway_brain():
        from django.conf import settings

        extractor = LocalExtractor(settings.MODELS_DIR, Weights(weights))
        with mock.patch("graph.extraction.dispatch.local_extractor", return_value=extractor):
            for company in dict.fromkeys(example.company for example in examples):
                own = [example for example in examples if example.company == company]
                measure_company(tallies[company.partition("-")[0]], own, errors=errors)
    _report(tallies)
    times = _milliseconds(extractor, examples)
    print(f"\n{len(examples)} memories: mean {mean(times):.1f} ms, median {median(times):.1f} ms each, on one thread")


if __name__ == "__main__":
    main()
