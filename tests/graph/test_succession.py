"""What a replacement, a reversed choice or a departure ends without naming it."""

from itertools import pairwise

import pytest

from accounts.visibility import Layer
from graph.derivation.catalogue import Catalogue
from graph.derivation.pairs import both_ways
from graph.derivation.succession import Successions
from graph.queries.lookup import get_entity
from graph.queries.questions import why
from memories import revisions
from tests.support.labelled import claims
from tests.support.times import day

MAILGUN, POSTMARK, MAILER = "[Mailgun|Technology:m]", "[Postmark|Technology:p]", "[mailer|Component:c]"
CHOSEN = (
    f"We [chose {MAILGUN} over {POSTMARK}|Decision:d] for the {MAILER}."
    " > m chosen_over p > c depends_on m > d affects m > d affects p > d affects c"
)
REPLACED = f"We decided to replace {MAILGUN} with {POSTMARK}. > p supersedes m"


def stack(actor, part="mailer", when=None):
    return {target for *_, target in claims(actor, source=part, types=["built_with"], as_of=when and day(when))}


def first_decision_stands(actor, when=None):
    decisions = why(actor=actor, entity="Mailgun", as_of=when and day(when)).decisions
    return min(decisions, key=lambda each: each.decision.first_seen).stands


@pytest.mark.parametrize(
    ("news", "after"),
    [
        (REPLACED, {"Postmark"}),
        (f"We dropped {MAILGUN} for {POSTMARK} because it was slow at night. > p supersedes m", {"Postmark"}),
        (f"We replaced {MAILGUN} with {POSTMARK} in the {MAILER}. > p supersedes m > c depends_on p", {"Postmark"}),
        (f"We [chose {POSTMARK} over {MAILGUN}|Decision:d]. > p chosen_over m > d affects p", {"Postmark"}),
        (f"We chose {POSTMARK} over {MAILGUN} for the {MAILER}. > p chosen_over m > c depends_on p", {"Postmark"}),
        (f"We dropped {MAILGUN}.", set()),
        (f"We no longer use {MAILGUN}; it was too dear for us.", set()),
        (f"The {MAILER} no longer uses {MAILGUN}. > c depends_on m ended", set()),
        (f"We chose {POSTMARK} over {MAILGUN} for [alerts|Feature:a]. > p chosen_over m > a depends_on p", {"Mailgun"}),
        (f"[Acme|Organization:a] switched from {MAILGUN} to {POSTMARK}. > p supersedes m", {"Mailgun"}),
        (f"We plan to replace {MAILGUN} with {POSTMARK}. > p supersedes m", {"Mailgun"}),
        (f"[Acme|Organization:a] dropped {MAILGUN}.", {"Mailgun"}),
        (f"We removed {MAILGUN} from the slides.", {"Mailgun"}),
    ],
)
def test_a_need_and_its_decision_end_when_the_thing_is_given_up(state, owner, news, after):
    state(owner, news, on="2026-03-01")
    state(owner, CHOSEN, on="2025-01-15")

    assert (stack(owner), first_decision_stands(owner)) == (after, after == {"Mailgun"})
    assert (stack(owner, when="2026-01-01"), first_decision_stands(owner, "2026-01-01")) == ({"Mailgun"}, True)


def test_a_need_passes_down_a_chain_and_back_when_a_link_goes(state, owner, teammate):
    state(owner, CHOSEN, on="2024-01-01")
    first = state(owner, REPLACED, on="2025-01-01")
    state(
        teammate, f"We moved from {POSTMARK} to [SES|Technology:s]. > s supersedes p", on="2026-01-01", scope="private"
    )
    assert (stack(owner), stack(teammate), stack(teammate, when="2025-06-01")) == ({"Postmark"}, {"SES"}, {"Postmark"})

    revisions.delete_memory(actor=owner, memory_id=first.id)
    assert stack(owner) == stack(teammate) == {"Mailgun"}


def test_a_thing_that_comes_back_is_no_longer_retired(state, owner):
    state(owner, CHOSEN, on="2024-01-01")
    state(owner, REPLACED, on="2025-01-01")
    state(owner, f"We replaced {POSTMARK} with {MAILGUN}. > m supersedes p", on="2026-01-01")

    assert stack(owner) == {"Mailgun"}
    assert [get_entity(actor=owner, entity=name).retired_at for name in ("Mailgun", "Postmark")] == [
        None,
        day("2026-01-01"),
    ]


@pytest.mark.parametrize(
    ("news", "employers"),
    [
        ("quit and now works at [Oakfield|Organization:o]. > t works_at o ended", {"Oakfield"}),
        ("left in January to join [Oakfield|Organization:o]. > t works_at o began", {"Oakfield"}),
        ("resigned yesterday.", set()),
        ("has left the company.", set()),
        ("left.", {"Brightline"}),
        ("quit smoking.", {"Brightline"}),
        ("quit [Oakfield|Organization:o]. > t works_at o ended", {"Brightline"}),
        ("now works at [Oakfield|Organization:o]. > t works_at o", {"Brightline", "Oakfield"}),
    ],
)
def test_quitting_ends_the_job_that_one_had_and_its_description(state, owner, news, employers):
    state(owner, "[Tess|Person:t] is the chief buyer at [Brightline|Organization:b]. > t works_at b", on="2025-01-15")
    state(owner, f"[Tess|Person:t] {news}", on="2026-03-01")

    tess = get_entity(actor=owner, entity="Tess")
    assert {target for *_, target in claims(owner)} == employers
    assert ("Brightline" in tess.description, tess.retired_at) == ("Brightline" in employers, None)


def test_a_job_at_a_vendor_outlives_its_becoming_an_integration(state, owner):
    state(owner, "[Mia|Person:m] joined [Stripe|Organization:s]. > m works_at s began")
    state(owner, f"The {MAILER} calls [Stripe|Integration:s]. > c depends_on s")

    assert claims(owner) == {("Mia", "works_at", "Stripe"), ("mailer", "integrates_with", "Stripe")}


def test_a_chain_of_replacements_is_followed_only_for_what_needs_a_link_of_it(state, owner):
    tools = ["Mailgun", "Postmark", "Sendy", "Postfix", "Exim"]
    state(owner, f"The {MAILER} runs on {MAILGUN}. > c built_with m", on="2019-01-01")
    for year, (old, new) in enumerate(pairwise(tools), 2020):
        state(
            owner, f"We replaced [{old}|Technology:o] with [{new}|Technology:n]. > n supersedes o", on=f"{year}-01-01"
        )
    mailer, first, second = (get_entity(actor=owner, entity=name).id for name in ("mailer", *tools[:2]))
    successions = Successions(Layer(owner.workspace.id), Catalogue(owner.workspace.id))
    link = both_ways([(first, second)])

    widened = successions.widen(link, changed=link)

    assert stack(owner) == {"Exim"}
    assert len({pair for pair in widened if mailer in pair}) == 2 * len(tools)
    assert len({pair for pair in widened if mailer not in pair}) <= 4


def test_a_replacement_that_moved_no_need_is_not_followed(state, owner):
    state(owner, f"The {MAILER} runs on {MAILGUN}. > c built_with m", on="2019-01-01")
    for year, new in enumerate(["Postmark", "Sendy", "Exim"], 2020):
        state(owner, f"We replaced {MAILGUN} with [{new}|Technology:n]. > n supersedes m", on=f"{year}-01-01")
    mailer, *chain = (get_entity(actor=owner, entity=name).id for name in ("mailer", "Mailgun", "Postmark"))
    successions = Successions(Layer(owner.workspace.id), Catalogue(owner.workspace.id))

    assert successions.with_chains(both_ways([(mailer, chain[0])])) == both_ways((mailer, tool) for tool in chain)
    assert not successions.changed(both_ways([tuple(chain)]))
    assert stack(owner) == {"Postmark"}
