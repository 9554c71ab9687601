"""Uploads of a name that Brain has, undoing, and removing a source."""

import io
import json
from zipfile import ZipFile

import pytest

from accounts.errors import ConflictError, ForbiddenError, NotFoundError
from brain.transfer.importers import tasks, uploads
from brain.transfer.importers.readers import prose
from brain.transfer.sources import services
from brain.transfer.sources.undo import undo_import
from memories import revisions
from memories.imports.models import Import, ImportChunk
from memories.models import Memory
from memories.sources.models import Source

OLD, NEW = "Starter costs 9 euros.", "Starter costs 12 euros."


@pytest.fixture
def send(upload):
    def run(contents, **options):
        started = upload(contents, **options)
        tasks.read_upload(started.id)
        return Import.objects.get(id=started.id)

    return run


def test_an_upload_replaces_ones_own_and_stands_beside_anothers(send, teammate, active):
    send({"prices.md": OLD})
    send({"prices.md": NEW})
    for text in ("Bolts cost a cent.", "Bolts cost two cents."):
        report = send({"prices.md": text}, actor=teammate)

    assert (active(), report.files.get().name) == (["Bolts cost two cents.", NEW], "prices (2).md")


def test_projects_do_not_replace_each_others_files(send, active):
    send({"README.md": OLD}, project="shop")
    send({"README.md": NEW}, project="bank")

    assert active() == [NEW, OLD]


def test_a_file_that_brain_has_is_not_doubled_under_another_name(send, save, bring):
    bring(save("prices.md", OLD))

    report = send({"prices (1).md": OLD})

    assert (report.known, Memory.objects.count()) == (1, 1)


def test_a_folder_takes_over_a_file_that_was_uploaded_before(send, save, bring, active):
    send({"prices.md": OLD})

    assert bring(save("prices.md", OLD).parent) == (0, [])

    bring(save("prices.md", NEW).parent)
    assert active() == [NEW]


@pytest.mark.parametrize("older", [OLD, "Date: 2020-01-01\n\nStarter costs 5 euros."])
def test_an_older_upload_replaces_a_newer_one_only_when_told_to(send, active, older):
    send({"prices.md": OLD})
    send({"prices.md": f"Date: 2026-01-01\n\n{NEW}"})

    assert "Brain has" in send({"prices.md": older}).files.get().notes[0]
    assert active() == [NEW]

    send({"prices.md": older}, same_name="replace")
    assert active() == [older.splitlines()[-1]]


@pytest.mark.parametrize(("choice", "texts"), [("replace", [NEW]), ("keep-both", [NEW, OLD]), ("", [OLD])])
def test_asking_shows_the_change_and_waits(send, owner, active, choice, texts):
    send({"prices.md": OLD}, same_name="ask")

    asked = send({"prices.md": NEW}, same_name="ask")
    assert (asked.stage, asked.files.get().preview, active()) == (
        "asking",
        {"added": [NEW], "superseded": [OLD]},
        [OLD],
    )

    uploads.answer(actor=owner, import_id=asked.id, same_name=choice)
    tasks.read_upload(asked.id)
    assert (active(), ImportChunk.objects.count()) == (texts, 0)


def test_a_dropped_folder_honours_its_gitignore_and_retires_what_it_lacks(send, active):
    files = {".gitignore": "mine.md", "mine.md": "A raise.", "a.md": OLD, "b.md": "Fax us."}
    send(files, paths=[f"docs/{name}" for name in files])
    assert active() == ["Fax us.", OLD]

    send({"a.md": NEW}, paths=["docs/a.md"], same_name="replace")
    assert active() == [NEW]


def test_an_edit_is_read_in_turns_like_any_file(send, upload, active, monkeypatch):
    send({"a.md": "One.\n\nTwo.\n\nThree.\n\nFour."})
    monkeypatch.setattr("brain.transfer.importers.batches.BATCH", 2)
    monkeypatch.setattr(tasks, "TURN_SECONDS", 0)
    started = upload({"a.md": "One.\n\nTwo.\n\nFive.\n\nFour.\n\nSix."})

    for _ in range(5):
        tasks.read_upload(started.id)

    assert (active(), started.files.get().superseded) == (["Five.", "Four.", "One.", "Six.", "Two."], 1)


def test_imports_are_undone_latest_first_and_only_by_their_importer(send, owner, teammate, active):
    first, second = send({"prices.md": OLD}), send({"prices.md": NEW})
    with pytest.raises(ConflictError, match="undo that one first"):
        undo_import(actor=owner, import_id=first.id)
    with pytest.raises(NotFoundError):
        undo_import(actor=teammate, import_id=second.id)

    undo_import(actor=owner, import_id=second.id)
    assert (active(), Memory.objects.count()) == ([OLD], 1)

    undo_import(actor=owner, import_id=first.id)
    assert not Memory.objects.exists()
    assert send({"prices.md": OLD}).added == 1


@pytest.mark.parametrize("how", ["undo", "remove"])
def test_a_take_back_outlasts_undoing_and_removing(send, owner, teammate, active, how):
    files = {"a.md": f"{OLD}\n\nKasimir is on sick leave."}
    report = send(files)
    revisions.change_scope(actor=owner, memory_id=Memory.objects.get(text__contains="sick").id, scope="private")

    if how == "undo":
        undo_import(actor=owner, import_id=report.id)
    else:
        services.remove_source(actor=owner, source_id=report.source_id)
    assert active(teammate) == []

    send(files)
    assert (active(teammate), len(active())) == ([OLD], 2)


@pytest.mark.parametrize("how", ["undo", "remove"])
def test_rows_that_the_file_marks_private_go_with_the_rest(send, owner, how):
    report = send({"a.csv": f"text,private\n{OLD},no\nKasimir is on sick leave.,yes"})
    assert Memory.objects.filter(private_to=owner.user).count() == 1

    if how == "undo":
        undo_import(actor=owner, import_id=report.id)
    else:
        services.remove_source(actor=owner, source_id=report.source_id)

    assert not Memory.objects.exists()


def test_a_member_removes_only_a_source_that_is_all_their_own(send, save, bring, teammate, active):
    shared = send({"prices.md": OLD}).source
    bring(save("mine.md", NEW), actor=teammate)

    with pytest.raises(ForbiddenError):
        services.remove_source(actor=teammate, source_id=shared.id)
    services.remove_source(actor=teammate, source_id=Source.objects.get(name="docs").id)

    assert (active(), Source.objects.get()) == ([OLD], shared)


def test_the_api_lists_sources_to_those_who_may_see_them(send, api, owner, teammate, outsider):
    shared = send({"prices.md": f"# Prices\n\n{OLD}"}).source
    send({"diary.md": "A raise."}, private=True)

    assert [len(api(each).get("/api/v1/sources/").data["results"]) for each in (owner, teammate, outsider)] == [2, 1, 0]
    [document] = api(teammate).get(f"/api/v1/sources/{shared.id}/documents/").data["results"]
    assert (document["path"], document["title"], document["memories"]) == ("prices.md", "Prices", 1)


def zipped(files):
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_a_zips_documents_follow_its_next_edition_and_settle_each_others_dates(send, active, monkeypatch):
    monkeypatch.setattr("brain.transfer.importers.chunks.CHUNK_BYTES", 100)
    queues = "Date: 04/07/2019\n\nJobs go through SQS."
    send({"wiki.zip": zipped({"a.md": queues, "b.md": f"Date: 28/02/2019\n\n{OLD}", "c.md": "Fax us."})})

    report = send({"wiki.zip": zipped({"a.md": queues, "b.md": f"Date: 28/02/2019\n\n{NEW}"})})

    assert (active(), report.replaced, report.retired) == (["Jobs go through SQS.", NEW], 1, 1)
    assert Memory.objects.get(text__contains="SQS").occurred_at.month == 7


def test_a_chat_with_an_assistant_is_private_until_it_is_shared(send, teammate, active):
    message = {
        "uuid": "m",
        "sender": "human",
        "text": "How do I ask for a raise?",
        "created_at": "2026-01-05T09:00Z",
    }
    files = {"conversations.json": json.dumps([{"uuid": "c", "name": "Salary", "chat_messages": [message]}])}

    send(files)
    assert (len(active()), active(teammate), list(services.list_sources(actor=teammate))) == (1, [], [])

    send(files, shared=True)
    assert len(active()) == len(active(teammate)) == 1


def test_a_later_turn_does_not_read_a_zips_stored_files_again(send, upload, active, monkeypatch):
    log = "# ADR {0}: Use {1}\n\nStatus: Accepted\n\n## Decision\n\nWe use it.\n\n"
    records = [log.format(*each) for each in enumerate(("Solr", "SQS", "Loki"), 1)]
    send({"wiki.zip": zipped({"a.md": "".join(records), "b.md": OLD, "c.md": "Fax us."})})
    read, real = [], prose.read_document
    monkeypatch.setattr(prose, "read_document", lambda file, *more: read.append(file.path.name) or real(file, *more))
    monkeypatch.setattr(tasks, "TURN_SECONDS", -1)

    started = upload({"wiki.zip": zipped({"a.md": "".join(records[:2]), "b.md": NEW, "d.md": "Call us."})})
    for _ in range(15):
        tasks.read_upload(started.id)

    assert read == sorted(read)
    assert active() == ["Call us.", NEW, "Use SQS\n\nWe use it.", "Use Solr\n\nWe use it."]


def test_a_slack_reply_finds_its_thread_in_an_earlier_import(send, owner):
    def day(name, text, ts, thread):
        return {name: json.dumps([{"user": "U1", "username": "Bo", "text": text, "ts": ts, "thread_ts": thread}])}

    opening = "1772409600.000000"
    send(day("2026-03-02.json", "SQS or Kafka?", opening, opening))
    send(day("2026-03-03.json", "SQS.", "1772496000.000000", opening))
    assert Memory.objects.get(text="Bo: SQS.").heading == "SQS or Kafka?"
    revisions.take_back(actor=owner, memory_id=Memory.objects.get(text__contains="Kafka").id)
    send(day("2026-03-04.json", "Done.", "1772582400.000000", opening))

    assert [Memory.objects.get(text=text).heading for text in ("Bo: SQS.", "Bo: Done.")] == ["", ""]


def test_what_lies_beside_stored_chats_is_not_shared_when_it_comes_alone(send, teammate, active):
    chats = [{"uuid": "c", "chat_messages": [{"uuid": "m", "sender": "human", "text": "How do I ask for a raise?"}]}]
    others = {"users.json": "[]", "projects.json": json.dumps([{"description": "My job hunt."}]), "cv.md": "I code."}
    send({"conversations.json": json.dumps(chats)})

    send(others)

    assert (active(), active(teammate)) == (["I code.", "User: How do I ask for a raise?"], [])


def test_a_waiting_upload_cannot_be_read_without_the_secret_key(upload, settings):
    started = upload({"a.md": "Connect to postgres://app:hunter2@db/app."})
    assert b"hunter2" not in bytes(ImportChunk.objects.get().data)
    settings.SECRET_KEY = "another"

    tasks.read_upload(started.id)

    assert "upload it again" in Import.objects.get().files.get().problems[0]
