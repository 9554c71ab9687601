"""The trained network, through the whole pipeline. `benchmarks/extraction.py` measures it; these pin what must hold."""

import pytest

from accounts.models import Workspace
from graph import ontology
from graph.extraction.dispatch import local_extractor
from graph.extraction.findings import PassageInContext
from graph.models import Fact
from graph.queries.lookup import find_entities, find_relations
from tests.support.labelled import claims, names, spans
from tests.support.times import day


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("The route planner is written in Elixir.", {("route planner", "built_with", "Elixir")}),
        ("The invoice worker sends mail through Mailgun.", {("invoice worker", "integrates_with", "Mailgun")}),
        ("The Studio plan comes with gift cards.", {("Studio plan", "includes", "gift cards")}),
        ("Imani Okoro owns the booking service.", {("Imani Okoro", "owns", "booking service")}),
        ("The route planner does not use Redis.", set()),
        ("Should the route planner move to Kafka?", set()),
        ("I wish the route planner ran on Rust.", set()),
    ],
)
def test_only_what_is_stated_becomes_a_relation(tell, owner, text, stated):
    tell(owner, text)

    assert (claims(owner, history=True), len(names(owner))) == (stated, 2)


def test_small_talk_adds_nothing(tell, owner):
    tell(owner, "Cake in the kitchen at three.", "Back on Monday, have a good weekend all!", "…", "支付页面经常超时")

    assert names(owner) == set()


def test_a_choice_gives_a_decision_named_with_its_verb(tell, owner):
    tell(owner, "We chose Postmark over Mailgun because too much mail bounced.")

    assert find_entities(actor=owner, types=["Decision"]).get().name == "chose Postmark over Mailgun"
    assert (
        find_relations(actor=owner, types=["chosen_over"], source="postmark").get().reason
        == "because too much mail bounced"
    )


def test_a_move_is_read_with_its_dates_and_role(tell, owner):
    tell(owner, "Ines left Petal Ltd in May and joined Stemwell Labs as head buyer last Tuesday.", on="2026-06-11")

    assert spans(owner, target="petal") == [(None, "2026-05-01")]
    assert spans(owner, target="stemwell labs") == [("2026-06-09", None)]
    assert find_relations(actor=owner).get().role() == "head buyer"


def test_a_start_is_not_taken_for_an_end(tell, owner):
    tell(owner, "The billing service has called Stripe since March 2025.", "The tax service now calls Avalara.")

    assert len(claims(owner)) == 2


def test_a_pronoun_is_replaced_by_its_subject(tell, owner):
    tell(owner, "The route planner shipped today. It stores its data in MongoDB.")

    assert Fact.objects.filter(text="route planner stores its data in MongoDB.").exists()


def test_every_span_of_a_long_and_odd_text_points_at_its_words():
    odd = "İ 🎉 [SEP] ﬁ https://example.com/Redis\r\n\r\n" + "x-" * 400 + "\n\n"
    text = (odd + "The route planner is written in Elixir.\n\n") * 3

    mentions = local_extractor().extract(PassageInContext(text, day("2026-01-01"))).mentions

    assert [text[m.start : m.end] for m in mentions if m.surface in {"Elixir", "Redis"}] == ["Elixir"] * 3
    assert all(m.fact.start <= m.start < m.end <= m.fact.end for m in mentions)


@pytest.fixture
def fernway(owner):
    Workspace.objects.filter(id=owner.workspace.id).update(product="Acme Fernway")


@pytest.mark.usefixtures("fernway")
class TestInAWorkspaceWithAProduct:
    def test_we_stands_for_the_product(self, tell, owner):
        tell(owner, "We keep bookings in MariaDB.")

        assert claims(owner) == {("Acme Fernway", "built_with", "MariaDB")}

    def test_the_end_of_its_name_stands_for_it(self, tell, owner):
        tell(owner, "Acme Fernway is written in Elixir.", "Fernway is aimed at florists.")

        assert find_entities(actor=owner, types=["Product"]).get().degree == 2

    def test_a_heading_says_what_a_list_holds(self, tell, owner):
        tell(owner, "- Bloomcart\n- Stemly", heading="Market > Competitors")

        assert {entity.name for entity in find_entities(actor=owner, types=["Competitor"])} == {"Bloomcart", "Stemly"}

    @pytest.mark.parametrize(
        "text",
        [
            "The route planner runs without Redis.",
            "The route planner could alternatively use OpenAI.",
            "[ ] Move billing to Kafka",
            "Select the plan from the dropdown.",
            "AWS provide Elasticache, which has a Redis engine.",
        ],
    )
    def test_what_states_nothing_gives_no_relation_and_no_decision(self, tell, owner, text):
        tell(owner, text)

        assert (claims(owner, history=True), find_entities(actor=owner, types=["Decision"]).count()) == (set(), 0)

    def test_the_reason_for_a_choice_is_not_given_as_why_a_part_belongs_to_the_product(self):
        text = "We chose WorkOS over Auth0 for the auth service because it charges per company and not per user."

        found = local_extractor().extract(PassageInContext(text, day("2026-01-31"), product="Ovenbird"))

        assert {each.reason for each in found.statements if each.type == "part_of"} == {text}

    def test_what_was_decided_against_is_not_needed(self, tell, owner):
        tell(owner, "We decided against Elasticsearch.")

        assert not find_relations(actor=owner, types=list(ontology.NEEDS), history=True).exists()

    def test_what_the_sentence_before_states_is_not_claimed_of_the_next(self):
        before = "The route planner is written in Elixir."
        passage = PassageInContext(
            "This was settled long ago.", day("2026-01-31"), heading="Architecture", before=before
        )

        assert local_extractor().extract(passage).statements == []

    def test_a_tool_that_a_document_names_in_passing_takes_several_mentions(self, tell, owner):
        tell(owner, "Some teams like Haskell, and say so often.", "Ask about Haskell.", heading="Essays > Taste")
        assert names(owner) == set()

        tell(owner, "There was a talk about Haskell at the meet-up.", heading="Essays > Events")
        tell(owner, "Haskell has a steep learning curve.", "Few schools teach Haskell.", heading="Essays > Learning")
        assert names(owner) == {"Haskell"}
