import pytest

from memories.models import Embedding

NOTES = [
    "The C++ parser lives in src/pay-v2.",
    "The C# parser lives in src/pay-v3.",
    "Error ERR_4012 means that the card has expired.",
    "Error ERR_4013 means that the card was stolen.",
    "支付页面经常超时",
    "登录页面已经改版",
    "Zoë looks after the café.",
    "Receipts go out through Postmark.",
    "The bread is delivered at six.",
    "Trials last 14 days.",
]


@pytest.fixture
def notes(write, owner):
    return write(owner, *NOTES)


def test_meaning_finds_a_memory_with_none_of_the_words(notes, ask, owner, either_search):
    text, why = next(iter(ask(owner, "How long is the free evaluation period?").items()))
    assert text == "Trials last 14 days."
    assert "in meaning" in why[0]


@pytest.mark.parametrize(
    ("query", "number"),
    [("src/pay-v2 (C++) & !", 0), ("c#", 1), ("err_4012", 2), ("ERR_4013", 3), ("支付超时", 4), ("zoe", 6)],
)
def test_identifiers_paths_and_scripts_match_exactly(notes, first, owner, query, number):
    assert first(owner, query) == NOTES[number]


@pytest.mark.parametrize("slip", ["postmrk", "psotmark", "postmarkk", "postmork"])
def test_a_typing_slip_finds_the_word_and_says_so(notes, ask, owner, slip):
    text, why = next(iter(ask(owner, slip).items()))
    assert text == "Receipts go out through Postmark."
    assert f"has a word spelled like “{slip}”" in why


def test_an_everyday_word_is_not_taken_for_a_slip(notes, ask, owner):
    assert not [phrase for why in ask(owner, "break").values() for phrase in why if "spelled" in phrase]


@pytest.mark.parametrize("compound", ["uptime", "login"])
def test_a_compound_of_everyday_words_is_not_taken_for_a_slip(write, ask, owner, compound):
    write(owner, "The Ultimate plan has its own logic.")
    assert not [phrase for why in ask(owner, compound).values() for phrase in why if "spelled" in phrase]


@pytest.mark.parametrize("query", ["?", "the", "%s {x} '; -- \\", "x " * 1999, "🎉", "in 0001-01-01 or 999 years ago"])
def test_any_text_is_a_query_and_every_answer_says_why(notes, ask, owner, query):
    found = ask(owner, query)
    assert len(found) == len(NOTES)
    assert all(found.values())


def test_a_memory_without_a_vector_is_found_by_its_words(notes, first, owner):
    Embedding.objects.filter(memory=notes[7]).delete()
    assert first(owner, "Do we use Postmark?") == NOTES[7]


def test_recall_goes_by_words_while_the_model_is_broken(notes, ask, owner, monkeypatch):
    monkeypatch.setattr("memories.embeddings.embedder.embedder", lambda: 1 / 0)
    assert ask(owner, "Postmark") == {NOTES[7]: ["has “Postmark”"]}


def test_a_word_at_the_end_of_a_very_long_memory_is_found(notes, write, first, owner):
    (long,) = write(owner, "The minutes go on and on. " * 400 + "Kombucha was approved.")
    assert first(owner, "kombucha") == long.text


def test_an_empty_workspace_recalls_nothing(ask, owner):
    assert ask(owner, "What broke last week?") == {}
