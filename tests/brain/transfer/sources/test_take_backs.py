"""What was taken back or deleted is not shared again in other words."""

import io
import json
from zipfile import ZipFile

import pytest

from accounts.errors import NotFoundError
from brain.transfer.importers import batches, tasks
from brain.transfer.sources import services
from brain.transfer.sources.undo import undo_import
from memories import revisions
from memories.models import Memory
from memories.sources.models import Document
from tests.support.importing import import_paths

LAUNCH, OFFICE, NOTES = "The launch moves to May.", "The office closes on Friday.", "Bo took notes."
SECRET, REWRITTEN = "Kasimir is on sick leave.", "Our designer stays in hospital until June."


@pytest.fixture(params=[revisions.take_back, revisions.delete_memory], ids=["taken back", "deleted"])
def withhold(request, owner):
    return lambda: request.param(actor=owner, memory_id=Memory.objects.get(text__contains="sick").id)


def markdown(*texts):
    return "\n\n".join(texts)


def log(*texts):
    return "".join(f"{json.dumps({'text': text})}\n" for text in texts)


def zipped(name, *texts):
    with ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(name, markdown(*texts))
    return data.getvalue()


@pytest.mark.parametrize(
    ("before", "after", "content"),
    [
        ("a.md", "a.md", lambda _, *texts: markdown(*texts)),
        ("a.md", "b.md", lambda _, *texts: markdown(*texts)),
        ("a.jsonl", "a.jsonl", lambda _, *texts: log(*texts)),
        ("a.zip", "a.zip", zipped),
    ],
    ids=["document", "renamed", "log", "renamed in a zip"],
)
def test_a_rewrite_in_its_place_is_private(save, bring, docs, teammate, active, withhold, before, after, content):
    bring(save(before, content("old.md", LAUNCH, SECRET, OFFICE)).parent)
    withhold()
    (docs / before).unlink()

    for wording in (REWRITTEN, "He will be back by autumn."):
        bring(save(after, content("new.md", LAUNCH, wording, OFFICE, NOTES)).parent)

        assert active(teammate) == [NOTES, LAUNCH, OFFICE]
        assert active() == sorted([NOTES, LAUNCH, OFFICE, wording])


@pytest.mark.parametrize(
    ("texts", "shared"),
    [
        (["The launch moves to June.", REWRITTEN, OFFICE], ["The launch moves to June.", OFFICE]),
        ([LAUNCH, REWRITTEN, "It is his heart.", OFFICE], [LAUNCH, OFFICE]),
        ([f"{LAUNCH} He is ill, alas.", OFFICE], [OFFICE]),
        ([REWRITTEN, OFFICE, LAUNCH], [LAUNCH, OFFICE]),
        ([LAUNCH, OFFICE, NOTES], [NOTES, LAUNCH, OFFICE]),
        ([LAUNCH, NOTES, SECRET, OFFICE], [NOTES, LAUNCH, OFFICE]),
    ],
    ids=["neighbour edited", "split", "joined", "neighbour moved", "removed", "unchanged"],
)
def test_other_edits_are_told_from_it(save, bring, owner, teammate, active, texts, shared):
    bring(save("a.md", markdown(LAUNCH, SECRET, OFFICE)))
    revisions.delete_memory(actor=owner, memory_id=Memory.objects.get(text=SECRET).id)

    bring(save("a.md", markdown(*texts)))

    assert active(teammate) == shared


@pytest.mark.parametrize("is_file_gone", [True, False])
def test_a_take_back_that_leaves_and_returns_reworded_is_private(save, bring, owner, teammate, active, is_file_gone):
    path = save("a.md", markdown(LAUNCH, SECRET))
    bring(path.parent)
    revisions.take_back(actor=owner, memory_id=Memory.objects.get(text=SECRET).id)
    path.unlink() if is_file_gone else save("a.md", LAUNCH)
    bring(path.parent)

    bring(save("a.md", markdown(LAUNCH, "Kasimir is still on sick leave.", NOTES)).parent)

    assert (active(teammate), len(active())) == ([NOTES, LAUNCH], 3)


def test_it_is_followed_through_other_files_and_other_importers(save, bring, docs, teammate, withhold):
    bring(save("a.md", markdown(LAUNCH, SECRET)).parent)
    withhold()

    for first, second in [
        ([LAUNCH], [OFFICE, SECRET]),
        ([LAUNCH], [OFFICE, REWRITTEN]),
        ([REWRITTEN, LAUNCH], [OFFICE]),
        (["He will be back by autumn.", LAUNCH], [OFFICE]),
    ]:
        save("a.md", markdown(*first))
        save("b.md", markdown(*second))
        bring(docs, actor=teammate)

        assert sorted(Memory.objects.filter(private_to=None).values_list("text", flat=True)) == [LAUNCH, OFFICE]


@pytest.mark.parametrize("is_first", [True, False])
def test_one_of_two_copies_is_reworded(save, bring, teammate, active, withhold, is_first):
    bring(save("a.md", markdown(SECRET, LAUNCH, SECRET)))
    withhold()

    bring(save("a.md", markdown(*[SECRET, LAUNCH, "Kasimir is still on sick leave.", NOTES][:: -1 if is_first else 1])))

    assert (active(teammate), "Kasimir is still on sick leave." in active()) == ([NOTES, LAUNCH], True)


def test_a_copy_is_reworded_in_another_file(save, bring, owner, teammate, active):
    bring(save("a.md", markdown(LAUNCH, SECRET)).parent)
    revisions.take_back(actor=owner, memory_id=Memory.objects.get(text=SECRET).id)

    bring(save("b.md", markdown("Kasimir is still on sick leave.", NOTES)).parent)

    assert (active(teammate), len(active())) == ([NOTES, LAUNCH], 4)


def test_a_new_row_is_not_taken_for_a_copy_because_of_its_column_names(save, bring, teammate, active, withhold):
    rows = "Team member,Days off,Reason given\nKasimir,3,sick\n"
    bring(save("a.csv", rows))
    withhold()

    bring(save("a.csv", f"{rows}Bo,5,holiday"))

    assert ["holiday" in text for text in active(teammate)] == [True]


def test_a_title_goes_with_the_last_passage(save, bring, owner, teammate, withhold):
    save("0001.md", "# 1. Hire nobody\n\nStatus: Superseded by ADR 2\n\n## Decision\n\nWe hire nobody.")
    bring(save("0002.md", f"# 2. Replace Kasimir\n\n## Decision\n\n{SECRET}").parent)
    document = Document.objects.get(path="0002.md")

    def seen(actor):
        titles = [each.title for each in services.list_documents(actor=actor, source=document.source)]
        said = [f"{each.heading} {each.text}" for each in Memory.objects.visible_to(actor)]
        return "Replace Kasimir" in str(titles), "Replace Kasimir" in str(said)

    assert seen(teammate) == (True, True)
    withhold()

    assert (seen(teammate), seen(owner)[0]) == ((False, False), True)
    assert services.get_source(actor=teammate, source_id=document.source_id).document_count == 1
    with pytest.raises(NotFoundError):
        services.get_document(actor=teammate, document_id=document.id)


def test_its_place_is_known_after_moves_and_an_undo(save, bring, owner, teammate, active):
    bring(save("a.md", markdown(SECRET, NOTES, LAUNCH, OFFICE)))
    revisions.take_back(actor=owner, memory_id=Memory.objects.get(text=SECRET).id)
    bring(save("a.md", markdown(NOTES, LAUNCH, SECRET, OFFICE)))
    [moved] = import_paths(owner, save("a.md", markdown(LAUNCH, OFFICE, NOTES, SECRET)))
    undo_import(actor=owner, import_id=moved.id)

    bring(save("a.md", markdown(NOTES, LAUNCH, REWRITTEN, OFFICE)), actor=teammate)

    assert active() == [NOTES, LAUNCH, OFFICE]


def test_an_import_in_many_turns_finds_it_too(upload, owner, teammate, active, monkeypatch):
    tasks.read_upload(upload({"a.md": markdown(LAUNCH, SECRET, OFFICE)}).id)
    revisions.take_back(actor=owner, memory_id=Memory.objects.get(text=SECRET).id)
    monkeypatch.setattr(tasks, "TURN_SECONDS", -1)
    monkeypatch.setattr(batches, "BATCH", 1)

    started = upload({"a.md": markdown(NOTES, LAUNCH, REWRITTEN, "It is his heart.", OFFICE)})
    for _ in range(12):
        tasks.read_upload(started.id)

    assert (active(teammate), len(active()), started.files.get().added) == ([NOTES, LAUNCH, OFFICE], 5, 3)


def test_a_row_with_an_id_stays_private_until_it_is_shared_again(save, bring, owner, teammate, active, withhold):
    bring(save("a.csv", f"external_id,text\n1,{SECRET}"))
    withhold()
    bring(save("a.csv", f"external_id,text\n1,{REWRITTEN}"))
    assert active(teammate) == []

    revisions.change_scope(actor=owner, memory_id=Memory.objects.get(text=REWRITTEN).id, scope="shared")
    bring(save("a.csv", "external_id,text\n1,He is back."))

    assert active(teammate) == ["He is back."]


def test_a_threads_opening_leaves_the_headings_of_its_replies(save, bring, docs, teammate, withhold):
    def day(*texts):
        stamps = [f"177240960{number}.000100" for number in range(len(texts))]
        said = [
            {"user": "U1", "text": t, "ts": ts, "thread_ts": stamps[0]} for t, ts in zip(texts, stamps, strict=True)
        ]
        return save("ops/2026-03-02.json", json.dumps(said)).parents[1]

    def headings():
        return list(Memory.objects.visible_to(teammate).values_list("heading", flat=True))

    bring(day(SECRET, "Get well."))
    assert f"#ops > {SECRET}" in headings()

    withhold()
    assert headings() == ["#ops"]

    bring(day(SECRET, "Get well.", "I will stand in."))
    assert headings() == ["#ops", "#ops"]


@pytest.mark.parametrize("key", ["HR-1", ""])
def test_a_tickets_words_leave_its_comments(save, bring, teammate, withhold, key):
    def export(status, *comments):
        header = "Summary,Issue key,Status,Ward" + ",Comment" * len(comments)
        return save("Jira.csv", f"{header}\n{SECRET},{key},{status},Cardiology,{','.join(comments)}")

    def seen():
        return [f"{m.heading} {m.text} {m.metadata}" for m in Memory.objects.visible_to(teammate)]

    bring(export("Open", "Get well."))
    withhold()
    left = seen()
    bring(export("Done", "Get well.", "I will stand in."))

    assert len(left) == 1
    assert not [words for words in left + seen() if "sick" in words or "Cardiology" in words]
