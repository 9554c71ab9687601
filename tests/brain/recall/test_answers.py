import pytest

from brain.mcp.tools import TOOLS
from brain.recall.answers import answer
from memories.edges.authored import relate
from tests.support.chat_server import fails, says

URL = "/api/v1/answers/"
OFFICE = [
    "Invoices go out on the first of the month.",
    "Deploys freeze on Fridays.",
    "Laptops are replaced after three years.",
    "Our price per seat is 12 euros.",
]
HOURS = "Support answers within four hours on weekdays."


@pytest.fixture(autouse=True)
def office(write, owner):
    write(owner, *OFFICE, on="2026-01-15")


@pytest.fixture
def support(write, owner):
    text = f"The team sits in Lisbon and has five people. {HOURS} It tracks its work on a board."
    return write(owner, text, on="2026-02-01", source="handbook/support.md")[0]


@pytest.fixture
def graph(state, owner):
    for name in ("SSO", "audit logs", "webhooks"):
        state(owner, f"The [Business plan|Plan:p] includes [{name}|Feature:f]. > p includes f", project="sales")
    state(
        owner,
        "The [Starter plan|Plan:p] includes [dark mode|Feature:f]. > p includes f",
        "[Fernway|Product:p] competes with [Tallybook|Competitor:c]. > p competes_with c",
        "We lost two deals to [Quillo|Competitor:c].",
        "The [ledger|Component:l] is built with [Redis|Technology:r]. > l built_with r",
        "[Checkout|Feature:c] depends on the [ledger|Component:l]. > c depends_on l",
        "[Globex|Organization:g] asked for [SSO|Feature:s]. > g requests s",
        "[Priya|Person:p] owns the [ledger|Component:l]. > p owns l",
    )


def members(actor, question, **filters):
    return {member.entity.name for member in answer(actor=actor, question=question, **filters).entities.members}


def test_the_sentence_that_answers_comes_with_its_document_date_and_author(support, api, owner):
    reply = api(owner, read_only=True).post(URL, {"question": "How quickly does support reply?"}).json()
    best = reply["sentences"][0]
    assert (reply["known"], reply["text"].startswith(HOURS), reply["entities"]) == (True, True, [])
    assert (best["text"], best["memory"], best["document"]) == (HOURS, str(support.id), "handbook/support.md")
    assert (best["occurred_at"][:10], best["author"]) == ("2026-02-01", "ada")


@pytest.mark.parametrize("question", ["what is the recipe for lasagne?", "What is our price per seat in Japan?", "?"])
def test_what_nothing_answers_is_declined_with_the_nearest_apart(api, owner, question):
    reply = api(owner).post(URL, {"question": question}).json()
    assert (reply["known"], reply["sentences"], len(reply["nearest"])) == (False, [], 3)


def test_a_price_is_not_answered_by_a_sentence_without_one(write, owner):
    write(owner, "We track monthly churn for the Starter plan.", "The Starter plan includes invoicing.")
    questions = ("How much is the Starter plan?", "What do we charge for the Starter plan?")
    assert [answer(actor=owner, question=each).known for each in questions] == [False, False]
    write(owner, price := "The Starter plan costs 29 euros a month.")
    assert [answer(actor=owner, question=each).sentences[0].text for each in questions] == [price, price]


def test_the_tool_quotes_the_sentence_or_says_that_it_does_not_know(support, owner):
    assert f'[1] "{HOURS}" | {support.id}' in TOOLS["ask"].call(owner, {"question": "How quickly does support reply?"})
    assert "Nothing stored answers this." in TOOLS["ask"].call(owner, {"question": "Who won the cup?"})


def test_an_empty_workspace_knows_nothing(outsider):
    assert not answer(actor=outsider, question="When do invoices go out?").known


def test_a_private_memory_answers_only_its_author(write, owner, teammate):
    write(owner, "The safe's code is 4711.", scope="private")
    assert [answer(actor=who, question="What is the safe's code?").known for who in (owner, teammate)] == [True, False]


def test_sets_come_whole_from_the_graph(graph, owner):
    expected = {
        "what comes with the Business plan?": {"SSO", "audit logs", "webhooks"},
        "Which plan has dark mode?": {"Starter plan"},
        "Who competes with us?": {"Tallybook", "Quillo"},
        "What breaks if Redis goes down?": {"ledger", "Checkout"},
        "What does the ledger depend on?": {"Redis"},
        "Who asked for SSO?": {"Globex"},
        "Who looks after the ledger?": {"Priya"},
        "Who owns the ledger in Japan?": set(),
        "Who competes with Zanzibar?": set(),
        "How much is the Business plan?": set(),
    }
    assert {question: members(owner, question) for question in expected} == expected


def test_a_set_reads_well_whether_a_name_is_singular_or_plural(graph, owner):
    assert answer(actor=owner, question="Who asked for SSO?").text == "Asked for SSO: Globex."
    assert answer(actor=owner, question="Which plan has audit logs?").text == "Includes audit logs: Business plan."


def test_each_member_has_its_sentence_and_keeps_to_the_filters(graph, api, owner):
    reply = api(owner).post(URL, {"question": "What is in the Business plan?", "project": "sales"}).json()
    assert reply["text"] == "Included in Business plan: SSO, audit logs and webhooks."
    assert all(each["name"] in each["sentence"]["text"] for each in reply["entities"])
    assert len(reply["sentences"]) == 3
    assert not members(owner, "Who competes with us?", project="sales")


def test_a_private_member_stays_out_of_a_teammates_set(graph, state, owner, teammate):
    state(owner, "[Zanzibar|Competitor:c] undercuts us.", scope="private")
    assert members(owner, "Who are our rivals?") - members(teammate, "Who are our rivals?") == {"Zanzibar"}


def test_of_two_statements_it_gives_the_later_and_shows_the_other(write, owner):
    (new,) = write(owner, "Our error tracker is Rollbar.", on="2026-06-01")
    (old,) = write(owner, "Our error tracker is Sentry.", on="2025-02-01")
    found = answer(actor=owner, question="What is our error tracker?")
    assert (found.text, [each.text for each in found.earlier]) == (new.text, [old.text])


def test_a_contradiction_is_settled_by_date(write, owner):
    (old,) = write(owner, "Backups run every night.", on="2025-02-01")
    (new,) = write(owner, "The cron job that takes a copy of the database only fires on Sundays.", on="2026-06-01")
    relate(actor=owner, memory_id=old.id, type="contradicts", target=new.id)
    found = answer(actor=owner, question="How often do backups run?")
    assert (found.sentences[0].text, [each.text for each in found.earlier]) == (new.text, [old.text])


def test_a_language_models_claim_without_a_citation_is_dropped(support, chat, owner):
    claims = [{"text": "In four hours.", "sentence": 1}, {"text": "Also at night."}, {"text": "Free.", "sentence": 9}]
    chat.will(says({"claims": claims}))
    assert answer(actor=owner, question="How quickly does support reply?").text == "In four hours. [1]"
    assert chat.last_data["sentences"][0]["text"] == HOURS


def test_a_secret_in_a_question_is_not_sent_to_the_language_model(support, chat, owner):
    chat.will(says({"claims": []}))
    answer(actor=owner, question="How quickly does support reply at https://ada:hunter2@help.example.org?")
    assert "ada:[masked]@" in chat.last_data["question"]


def test_the_sentences_stand_when_the_language_model_fails_and_it_is_not_asked_in_vain(support, chat, owner):
    assert not answer(actor=owner, question="what is the recipe for lasagne?").known
    assert chat.requests == []
    chat.will(fails(401))
    assert answer(actor=owner, question="How quickly does support reply?").text.startswith(HOURS)


@pytest.mark.parametrize("question", [" ", "a\x00b", "x" * 4001], ids=["blank", "null", "long"])
def test_a_bad_question_is_refused(api, owner, question):
    response = api(owner).post(URL, {"question": question})
    assert (response.status_code, "question" in response.text) == (400, True)


def test_relevant_only_gives_what_bears_on_a_prompt_and_else_nothing(api, owner):
    def texts(prompt):
        found = api(owner).post("/api/v1/recall/", {"query": prompt, "relevant_only": True}).json()
        return [each["text"] for each in found["memories"]]

    assert texts("Make the deploy script refuse to run on a Friday") == ["Deploys freeze on Fridays."]
    assert texts("Rename tmp to total in utils.py") == texts("yes, go ahead") == []
