"""Seeded random histories: whatever happens, and in whatever order, the graph is a function of the visible memories."""

import random
import re
from dataclasses import dataclass, replace

import numpy as np
import pytest

from accounts.services import ensure_actor
from brain import pipeline
from graph import evidence, ontology
from graph.fixes.schema import Fix, FixedName, name_rule
from graph.fixes.services import add_fix
from graph.models import Entity, Name, Relation
from graph.queries import lookup
from graph.readings.services import give_reading
from memories import revisions
from memories.embeddings.embedder import Embedder, TextVectors
from memories.models import Memory
from memories.readings.content import Reading
from tests.support.times import day

SEEDS = range(3)
THINGS = {
    "Person": ["Sarah", "Sarah Chen", "Sarah Okoye", "Chen", "Ivo"],
    "Organization": ["Acme", "Acme Corp", "Acme Labs", "Beta Inc"],
    "Component": ["gateway", "ingest gateway", "API gateway", "billing service", "Billing"],
    "Feature": ["Checkout", "checkout flow", "Stripe Checkout", "SSO", "single sign-on"],
    "Technology": ["Postgres", "PostgreSQL", "Stripe", "Redis", "S3", "Amazon S3"],
    "Integration": ["Stripe", "Redis"],
    "Hypothesis": ["annual billing cuts churn", "the churn theory"],
    "Decision": ["offer annual billing", "drop annual billing"],
}
CLAIMS = [
    (source, kind, target)
    for kind in ("works_at", "depends_on", "affects", "owns", "requests", "competes_with", "supersedes")
    for source in THINGS
    for target in THINGS
    if ontology.fit(kind, source, target)
]
OPTIONS, PARTS = ["Postgres", "Redis", "S3"], ["gateway", "billing service"]
SUCCESSIONS = [
    "The {part} needs {old}. Note {n}. > p depends_on o",
    "We replaced {old} with {new}. Note {n}. > n supersedes o",
    "We chose {new} over {old}. Note {n}. > n chosen_over o",
    "We chose {new} over {old} for the {part}. Note {n}. > n chosen_over o > p depends_on n",
]


@dataclass(frozen=True)
class Note:
    labelled: str | Fix
    on: str
    author: int
    scope: str
    # The reading that an agent gives for it.
    reading: Reading | None


def reading_of(rng, labelled):
    """For some notes: the same two names, with whichever types and relation."""
    named = re.findall(r"\[([^|]+)", labelled)[:2]
    if rng.random() > 0.3 or len(set(named)) < 2:
        return None
    source, kind, target = rng.choice(CLAIMS)
    relation = {"source": named[0], "type": kind, "target": named[1], "ended": rng.random() < 0.2}
    return Reading(entities=[[named[0], source], [named[1], target]], relations=[relation])


def with_verdicts(rng, notes):
    """Adds fixes and plain notes about what these notes state, shared and private, and of any date."""
    found = list(notes)
    for note in notes:
        stated = re.fullmatch(r"\[(.+?)\|(\w+):.* and \[(.+?)\|(\w+):.* > \S+ (\w+) .*", note.labelled)
        if not stated or rng.random() < 0.5:
            continue
        first, first_type, second, second_type, relation = stated.groups()
        names = [
            FixedName(name=name, spelling=name, read_as=kind if kind in ontology.CLAUSES or rng.random() < 0.2 else "")
            for name, kind in ((first, first_type), (second, second_type))
        ]
        on, other = f"202{rng.randint(3, 5)}-0{rng.randint(1, 9)}-02", rng.choice(THINGS[first_type])
        alike = [names[0], FixedName(name=other, spelling=other, read_as=names[0].read_as)]
        verdict = rng.choice(
            [
                Fix(kind="type", names=names[1:], type=rng.choice(["Technology", "Component", "Organization"])),
                Fix(kind="remove", names=names[:1]),
                *(Fix(kind=kind, names=alike) for kind in ("name", "same", "different")),
                *(Fix(kind=kind, names=names, type=relation, until=day(on)) for kind in ("deny", "deny", "end")),
                f"{first} does not {rng.choice(['use', 'supersede', 'own'])} {second}.",
                f"{second} is our {rng.choice(['customer', 'feature'])}.",
            ]
        )
        added = Note(verdict, on, rng.randrange(2), rng.choice(["shared", "shared", "private"]), None)
        found.insert(rng.randrange(len(found) + 1), added)
    return found


def succession(rng, number, forms=SUCCESSIONS):
    old, new = (f"[{name}|Technology:{key}]" for name, key in zip(rng.sample(OPTIONS, 2), "on", strict=True))
    return rng.choice(forms).format(old=old, new=new, part=f"[{rng.choice(PARTS)}|Component:p]", n=number)


def random_note(rng, number, scopes=("shared", "shared", "private")):
    source, kind, target = rng.choice(CLAIMS)
    first, second = (key + rng.choice(["", "", "", "-"]) for key in "ab")
    when = rng.choice(["", "", " in March 2024", " in May 2025"])
    labelled = (
        f"[{rng.choice(THINGS[source])}|{source}:{first}] and [{rng.choice(THINGS[target])}|{target}:{second}]{when}, "
        f"note {number}. > {first} {kind} {second}{rng.choice(['', '', ' began', ' ended'])}"
    )
    if rng.random() < 0.08:
        labelled = f"[{rng.choice(THINGS['Technology'])}|Technology:a] was retired{when}. Note {number}."
    elif rng.random() < 0.35:
        labelled = succession(rng, number)
    on = f"202{rng.randint(3, 5)}-0{rng.randint(1, 9)}-01"
    return Note(labelled, on, rng.randrange(2), rng.choice(scopes), reading_of(rng, labelled))


@pytest.fixture(autouse=True)
def no_embedding(monkeypatch):
    """Hundreds of writes, none of which is recalled."""
    monkeypatch.setattr(Embedder, "read_memory", lambda self, text: TextVectors(np.ones(384, dtype=np.float32), {}))


@pytest.fixture
def team(db):
    def make(name):
        members = [ensure_actor(workspace=name, user=user) for user in ("ada", "bob")]
        for first, second, same in (("Ivo", "Chen", True), ("S3", "Amazon S3", False)):
            add_fix(actor=members[0], fix=name_rule(first, second, same=same)[0], occurred_at=day("2024-01-01"))
        return members

    return make


@pytest.fixture
def write(state):
    def write_and_read(members, note):
        if isinstance(note.labelled, Fix):
            return add_fix(actor=members[note.author], fix=note.labelled, occurred_at=day(note.on), scope=note.scope)
        memory = state(members[note.author], note.labelled, on=note.on, scope=note.scope)
        if note.reading:
            give_reading(actor=members[note.author], memory_id=memory.id, reading=note.reading)
        return memory

    return write_and_read


def graph_of(actor):
    """Without ids, which depend on what came first."""
    texts = dict(Memory.objects.values_list("id", "text"))
    entities = [
        (e.name, e.type, e.aliases, e.description, e.evidence_count, e.degree, e.first_seen, e.retired_at)
        for e in lookup.find_entities(actor=actor)
    ]
    relations = []
    for r in lookup.with_ends(actor, lookup.find_relations(actor=actor, history=True)):
        ends = [r.source.name, r.target.name]
        ends = sorted(ends) if r.type in ontology.SYMMETRIC else ends
        relations.append(
            (*ends, r.type, r.valid_from, r.since, r.valid_to, r.reason, sorted(map(texts.get, r.memories)))
        )
    assert len(relations) == lookup.find_relations(actor=actor, history=True).count(), "a relation lost an end"
    return sorted(map(repr, entities)), sorted(map(repr, relations))


def derive_afresh(members, monkeypatch):
    """Without the shortcut of the private layers: each derives every pair."""
    users = [member.user.id for member in members]
    monkeypatch.setattr("graph.derivation.layers.differing_pairs", lambda _, pairs, __: {u: set(pairs) for u in users})
    Relation.objects.all().delete()
    Entity.objects.all().delete()
    Name.objects.update(entity_id=None)
    evidence.resolve_again(members[0].workspace.id)


def change_something(rng, members, memories):
    memory = memories.pop(rng.randrange(len(memories)))
    author = next(member for member in members if member.user == memory.author)
    action = rng.choice([revisions.delete_memory, revisions.fade_memory, revisions.change_scope])
    if action is revisions.change_scope:
        memories.append(action(actor=author, memory_id=memory.id, scope="shared" if memory.private_to else "private"))
    else:
        action(actor=author, memory_id=memory.id)
    pipeline.work_until_idle(author.workspace.id)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_graph_built_step_by_step_equals_the_one_derived_afresh(seed, team, write, monkeypatch):
    if seed % 2:
        monkeypatch.setattr("graph.derivation.groups.CROWD", 1)
        monkeypatch.setattr("graph.derivation.groups.FEW", 2)
    rng, members, memories = random.Random(seed), team("steps"), []
    for note in with_verdicts(rng, [random_note(rng, number) for number in range(24)]):
        memories.append(write(members, note))
        if rng.random() < 0.35:
            change_something(rng, members, memories)
    stepwise = [graph_of(member) for member in members]

    derive_afresh(members, monkeypatch)

    assert stepwise[0][1]
    assert [graph_of(member) for member in members] == stepwise


@pytest.mark.parametrize("seed", SEEDS[:2])
def test_needs_move_step_by_step_as_they_do_afresh(seed, team, write, monkeypatch):
    rng, members, memories = random.Random(300 + seed), team("moves"), []
    for number in range(18):
        labelled = succession(rng, number, [*SUCCESSIONS, SUCCESSIONS[0]])
        on, scope = f"202{rng.randint(3, 5)}-0{rng.randint(1, 9)}-01", rng.choice(["shared", "shared", "private"])
        memories.append(write(members, Note(labelled, on, rng.randrange(2), scope, None)))
        if rng.random() < 0.2:
            change_something(rng, members, memories)
    stepwise = [graph_of(member) for member in members]

    derive_afresh(members, monkeypatch)

    assert [graph_of(member) for member in members] == stepwise


@pytest.mark.parametrize("seed", SEEDS)
def test_the_order_of_arrival_does_not_matter(seed, team, write):
    rng = random.Random(100 + seed)
    notes, graphs = with_verdicts(rng, [random_note(rng, number) for number in range(16)]), []
    for name in ("one", "other"):
        members = team(name)
        for note in rng.sample(notes, len(notes)):
            write(members, note)
        graphs.append([graph_of(member) for member in members])

    assert graphs[0][0][1]
    assert graphs[0] == graphs[1]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_private_write_changes_no_answer_that_a_teammate_gets(seed, team, write, api):
    rng, (ada, bob) = random.Random(200 + seed), team("secrets")
    client = api(bob)

    def answers():
        routes = [
            "entities/",
            "relations/?history=true",
            "graph/",
            "memories/",
            "status/",
            "graph/fixes/",
            "graph/?as_of=2024-06-01",
        ]
        routes += ["graph/shape/?since=2020-01-01&as_of=2026-01-01", "graph/connections/?source=Sarah&target=Stripe"]
        routes += [f"graph/{question}/?entity=Stripe" for question in ("why", "impact", "neighbourhood")]
        return [client.get(f"/api/v1/{route}").json() for route in routes]

    for turn in range(3):
        notes = [random_note(rng, f"{turn}.{number}") for number in range(6)]
        for note in with_verdicts(rng, notes):
            write([ada, bob], note)
        before, own_before = answers(), graph_of(ada)
        for note in with_verdicts(rng, notes):
            if note not in notes:
                write([ada], replace(note, author=0, scope="private"))
        for number in range(5):
            note = random_note(rng, f"{turn}.{number} private")
            secret = write([ada], replace(note, author=0, scope="private"))
        revisions.update_memory(actor=ada, memory_id=secret.id, text=secret.text, occurred_at=day("2022-01-01"))
        pipeline.work_until_idle(ada.workspace.id)

        assert answers() == before
        assert graph_of(ada) != own_before
