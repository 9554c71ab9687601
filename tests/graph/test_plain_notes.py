"""A plain note that denies a relation, or says what something is, outweighs a guess."""

import pytest

from graph.extraction.findings import Findings, PassageInContext
from graph.extraction.plain_notes import add_verdicts
from graph.fixes.services import make_fix
from graph.models import Statement
from graph.queries.lookup import get_entity
from memories.revisions import fade_memory
from tests.support.labelled import claims, spans
from tests.support.times import day

USES = "The [API|Component:a] runs on [Redis|Technology:r]. > a built_with r"


def verdicts_in(text):
    found = add_verdicts(Findings("none"), PassageInContext(text, day("2026-01-01"), product="Ledgerly")).verdicts
    return [
        (v.subject.surface, v.value, v.other.surface) if v.value else (v.subject.surface, v.types[0])
        for v in found
        if v.kind != "same"
    ]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Uber is our customer, not a competitor", ("Uber", "Organization")),
        ("Correction: Lumen isn't a library, it's a competitor.", ("Lumen", "Competitor")),
        ("Thanks. Acme Labs is not a competitor.", ("Acme Labs", "Organization")),
        ("Heron is a pricing plan.", ("Heron", "Plan")),
        ("RDS does not supersede PostgreSQL.", ("RDS", "supersedes", "PostgreSQL")),
        ("Mailgun was not replaced by Postmark.", ("Postmark", "supersedes", "Mailgun")),
        ("We don't use Kafka.", ("Ledgerly", "depends_on", "Kafka")),
        ("Tess does not work at Acme; she advises them.", ("Tess", "works_at", "Acme")),
    ],
)
def test_a_plain_sentence_gives_a_verdict(text, first):
    assert verdicts_in(text)[0] == first


@pytest.mark.parametrize(
    "text",
    [
        "Is Uber a competitor?",
        "Uber is a competitor in some markets.",
        "Uber is also a competitor.",
        "If Uber is a competitor, we have a problem.",
        "Lambda is a product.",
        "Ledgerly is a company.",
        "It is a feature.",
        "The API did not use Redis.",
    ],
)
def test_a_qualified_sentence_gives_none(text):
    assert verdicts_in(text) == []


def test_a_note_retypes_a_hub_until_it_is_faded_and_a_fix_outweighs_it(owner, state):
    rival = "[Ledgerly|Product:l] is up against [Uber|Competitor:u] in {}. > l competes_with u"
    note = state(owner, "Uber is our customer, not a competitor.", on="2020-01-01")
    state(owner, rival.format("Oslo"), rival.format("Lima"))
    assert (get_entity(actor=owner, entity="Uber").type, claims(owner)) == ("Organization", set())

    fix = make_fix(actor=owner, entity="Uber", type="Channel")
    later = state(owner, "Uber is our customer.")
    assert get_entity(actor=owner, entity="Uber").type == "Channel"

    for memory in (note, fix, later):
        fade_memory(actor=owner, memory_id=memory.id)
    assert get_entity(actor=owner, entity="Uber").type == "Competitor"


def test_a_denial_removes_an_event_even_when_the_note_itself_is_misread(owner, state):
    state(owner, "[RDS|Technology:r] hosts [PostgreSQL|Technology:p]. > r supersedes p", on="2025-01-01")
    state(owner, "[RDS|Technology:r] does not supersede [Postgres|Technology:p]. > r supersedes p")
    assert claims(owner, history=True) == set()


@pytest.mark.parametrize(("confidence", "history"), [(0.6, []), (None, [(None, "2025-06-01")])])
def test_a_denial_removes_a_guess_and_ends_what_was_surely_stated(owner, state, confidence, history):
    state(owner, USES, on="2025-01-01")
    Statement.objects.update(confidence=confidence)
    state(owner, "The API does not use Redis.", on="2025-06-01")
    assert spans(owner) == history

    state(owner, USES, on="2025-09-01")
    assert claims(owner) == {("API", "built_with", "Redis")}


@pytest.mark.parametrize("fields", [{"scope": "private"}, {"basis": "speculated"}, {"authority": "hearsay"}])
def test_a_private_or_unsure_note_changes_nothing_for_the_team(owner, teammate, state, fields):
    state(owner, USES, on="2025-01-01")
    state(owner, "The API does not use Redis. Redis is a competitor.", **fields)
    assert claims(teammate) == {("API", "built_with", "Redis")}
