"""What an edit does to a document's memories."""

import json
import os
import re

import pytest

from memories import revisions
from memories.models import Edge, Memory, Pending
from memories.sources.models import Document
from tests.support.importing import import_paths
from tests.support.times import day

PRICES = "# Prices\n\nStarter costs 9 euros.\n\nTrials last 30 days.\n"
MEETING = "The launch moves to May.\n\nKasimir is on sick leave.\n"


def memory(words):
    return Memory.objects.get(text__contains=words)


def pdf(line):
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    content = f"BT /F 12 Tf 72 700 Td ({line}) Tj ET"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R]/Count 1>>"]
    objects += [f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R{font}>>"]
    objects += [f"<</Length {len(content)}>>stream\n{content}\nendstream"]
    body = "".join(f"{number} 0 obj{each} endobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>".encode()


def test_an_edit_supersedes_what_changed_and_keeps_the_rest(save, bring, docs, owner, active):
    save(
        "prices.md", "# Prices (draft)\n\nDate: 2026-01-05\n\nStarter costs 9 euros.\n\nTrials last 30 days.\n\nAsk Bo."
    )
    bring(docs)
    trials = memory("Trials")
    save("prices.md", "# Prices\n\nDate: 2026-03-05\n\nTrials last\n30 days.\n\nStarter costs 12 euros.")

    [report] = import_paths(owner, docs)

    assert active() == ["Starter costs 12 euros.", "Trials last 30 days."]
    assert (report.added, report.replaced, report.retired, report.updated) == (1, 1, 1, 1)
    now = memory("Trials")
    assert (now.id, now.heading, now.occurred_at) == (trials.id, "Prices", day("2026-03-05"))
    assert Edge.objects.get(type="supersedes").target == memory("9 euros")
    assert memory("9 euros").superseded_at == day("2026-03-05")
    assert Memory.objects.values("episode").order_by().distinct().count() == 1


def test_an_unchanged_passage_is_not_read_again(save, bring, docs):
    bring(save("prices.md", PRICES).parent)
    Pending.objects.all().delete()

    assert bring(save("prices.md", PRICES + "\nRefunds take a week.").parent) == (1, [])
    assert Pending.objects.get().memory == memory("Refunds")


def test_a_passage_that_comes_back_holds_again(save, bring, active):
    for price in (9, 12, 9):
        bring(save("prices.md", f"Starter costs {price} euros."))

    assert (active(), Memory.objects.count()) == (["Starter costs 9 euros."], 2)


def test_the_same_words_under_two_headings_are_two_memories(save, bring):
    assert bring(save("plans.md", "# Plans\n## Team\nIt has SSO.\n\nIt has SSO.\n## Business\nIt has SSO.")) == (2, [])


def test_a_masked_secret_does_not_make_a_passage_look_changed(save, bring):
    text = f"The release job pushes with the token ghp_{'Xq7r' * 9}."
    bring(save("a.md", text))

    assert bring(save("a.md", f"{text}\n\nIt runs nightly.")) == (1, [])
    assert not Memory.objects.exclude(status="active").exists()


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_renamed_file_keeps_its_memories(save, bring, docs, is_edited):
    bring(save("prices.md", PRICES).parent)
    ids = set(Memory.objects.values_list("id", flat=True))
    (docs / "prices.md").unlink()
    save("sales/plans.md", PRICES + "\nAsk Bo." * is_edited)

    assert bring(docs) == (int(is_edited), [])
    assert ids <= set(Memory.objects.current().values_list("id", flat=True))
    assert set(Memory.objects.values_list("source", flat=True)) == {"docs/sales/plans.md"}


def test_a_removed_file_becomes_history_unless_only_another_part_is_imported(save, bring, docs, active):
    save("hr/leave.md", "Leave is 30 days.")
    bring(save("prices.md", "Starter costs 9 euros.").parent)
    (docs / "prices.md").unlink()

    bring(docs / "hr")
    bring(docs / "hr/leave.md")
    assert len(active()) == 2

    bring(docs)
    assert (active(), memory("Starter").status) == (["Leave is 30 days."], "superseded")


def test_a_file_that_cannot_be_read_retires_nothing(save, bring, docs, active):
    bring(save("prices.md", PRICES).parent)
    save("prices.md", b"\0\1\0\0")

    assert [len(bring(docs)[1]) for _ in range(2)] == [1, 1]
    assert len(active()) == 2


def test_an_older_file_does_not_replace_a_newer_one_unless_forced(save, bring, docs, owner, active):
    bring(save("prices.md", "Starter costs 12 euros.").parent)
    os.utime(save("prices.md", "Starter costs 9 euros."), (0, 10**9))

    [report] = import_paths(owner, docs)
    assert (active(), report.files.get().state) == (["Starter costs 12 euros."], "left-out")

    bring(docs, force=True)
    assert active() == ["Starter costs 9 euros."]


ACTS = {
    "taken back": lambda actor, id_: revisions.change_scope(actor=actor, memory_id=id_, scope="private"),
    "deleted": lambda actor, id_: revisions.delete_memory(actor=actor, memory_id=id_),
    "faded": lambda actor, id_: revisions.fade_memory(actor=actor, memory_id=id_),
    "corrected": lambda actor, id_: revisions.correct_memory(actor=actor, memory_id=id_, text="He is away."),
}


@pytest.mark.parametrize("act", ACTS)
def test_what_a_person_did_to_a_passage_outlasts_edits_and_renames(save, bring, docs, owner, teammate, active, act):
    bring(save("meeting.md", MEETING).parent)
    ACTS[act](owner, memory("sick").id)

    for name, content in [("meeting.md", f"# May\n{MEETING}"), ("meeting.md", "Nothing."), ("meeting.md", MEETING)]:
        bring(save(name, content).parent, actor=teammate)
        assert "sick" not in str(active(teammate))
    (docs / "meeting.md").unlink()
    bring(save("minutes.md", f"{MEETING}\nBo took notes.").parent)

    assert active(teammate) == ["Bo took notes.", *["He is away."] * (act == "corrected"), "The launch moves to May."]


def test_what_was_taken_back_is_not_shared_through_another_source(save, bring, owner, teammate, active):
    bring(save("a/meeting.md", MEETING))
    ACTS["taken back"](owner, memory("sick").id)

    [report] = import_paths(teammate, save("b/copy.md", f"{MEETING}\nBo took notes."))

    assert "sick" not in str(active(teammate))
    assert "taken back" in report.files.get().notes[0]


@pytest.mark.parametrize("name", ["meeting.md", "minutes.md"])
@pytest.mark.parametrize("by_taker", [True, False])
def test_what_was_taken_back_stays_private_when_it_is_reworded(
    save, bring, docs, owner, teammate, active, by_taker, name
):
    bring(save("meeting.md", MEETING).parent)
    ACTS["taken back"](owner, memory("sick").id)
    (docs / "meeting.md").unlink()

    for wording in ("Kasimir is off sick until June.", "Kasimir is on sick leave until July. Bo stands in for him."):
        save(name, f"{wording}\n\nThe launch moves to June.")
        [report] = import_paths(owner if by_taker else teammate, docs)

        assert active(teammate) == ["The launch moves to June."]
        assert active() == [wording if by_taker else "Kasimir is on sick leave.", "The launch moves to June."]
        assert re.search("taken back", str(report.files.first().notes))


@pytest.mark.parametrize("ids", [("", "", ""), ("1", "2", "3")])
def test_a_row_that_was_taken_back_keeps_only_its_own_edit_private(save, bring, owner, teammate, active, ids):
    def table(*rows):
        return save("leave.csv", "ID,Person,Reason,Status\n" + "".join(map("{},{}\n".format, ids, rows)))

    bring(table("Kasimir,sick,open"))
    ACTS["taken back"](owner, memory("sick").id)

    bring(table("Kasimir,sick,open", "Bo,holiday,open"))
    bring(table("Kasimir,sick,closed", "Bo,holiday,open", "Lin,course,open"))

    assert re.findall("Kasimir|Bo|Lin", str(active(teammate))) == ["Bo", "Lin"]
    assert (memory("closed").private_to, len(active())) == (owner.user, 3)


def lines(*rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def test_an_edited_row_replaces_the_one_with_its_id_and_only_in_its_own_table(save, bring, active):
    bring(save("a.jsonl", lines({"external_id": "1", "text": "Open."}, {"text": "A log keeps this."})))
    bring(save("b.jsonl", lines({"external_id": "1", "text": "Another table's."})))

    bring(save("a.jsonl", lines({"external_id": "1", "text": "Closed."})))

    assert active() == ["A log keeps this.", "Another table's.", "Closed."]
    assert Memory.objects.get(external_id="1").text == "Closed."
    assert Edge.objects.get(type="supersedes").target == memory("Open.")


def test_a_row_that_now_says_private_is_taken_back(save, bring, teammate):
    bring(save("a.json", json.dumps([{"text": "Bo earns 90,000."}])))

    bring(save("a.json", json.dumps([{"text": "Bo earns 90,000.", "scope": "private"}])))

    assert (Memory.objects.count(), Memory.objects.visible_to(teammate).count()) == (1, 0)


def test_a_record_keeps_its_key_and_follows_its_status_and_its_successor(save, bring, docs):
    record = "# 1. Use Solr\n\nDate: 2024-01-01\n\nStatus: {}\n\n## Decision\n\nWe use Solr."
    bring(save("0001-solr.md", record.format("Accepted")).parent)
    lead = memory("We use Solr")

    bring(save("0001-solr.md", record.format("Superseded by ADR 2")).parent)
    bring(save("0002-lucene.md", "# 2. Use Lucene\n\nDate: 2024-06-01\n\n## Decision\n\nWe use Lucene.").parent)

    now, status = Memory.objects.get(id=lead.id), Memory.objects.get(record__part="status")
    assert (now.record["key"], now.status, now.superseded_at) == (lead.record["key"], "superseded", day("2024-06-01"))
    assert (status.text, status.record["successor"]) == ("Superseded by Use Lucene", memory("We use Lu").record["key"])


def test_a_dry_run_counts_what_the_import_then_does(save, bring, docs, owner):
    for name in ("edited", "renamed", "moved", "removed", "same"):
        save(f"{name}.md", f"This file is {name} later.\n\nIt is called {name} for that.")
    bring(docs)
    save("edited.md", "This file is edited now.")
    (docs / "renamed.md").rename(docs / "other.md")
    save("new.md", (docs / "moved.md").read_text() + "\n\nIt has more.")
    (docs / "moved.md").unlink()
    (docs / "removed.md").unlink()
    before = [list(model.objects.order_by("id").values()) for model in (Memory, Document)]

    [dry] = import_paths(owner, docs, dry_run=True)
    assert [list(model.objects.order_by("id").values()) for model in (Memory, Document)] == before
    [real] = import_paths(owner, docs)

    assert [(each.added, each.known, each.replaced, each.retired) for each in (dry, real)] == [(2, 6, 1, 3)] * 2


def test_any_date_in_the_source_settles_the_order_even_one_imported_before(save, bring, docs):
    queues = save("a.md", "Date: 04/07/2019\n\nJobs go through SQS.")
    assert "other dates in its source do not settle" in bring(docs)[1][0]

    queues.unlink()
    bring(save("b.md", "Version 1.13.20 came out on 28/02/2019.").parent)

    assert bring(save("a.md", "Date: 04/07/2019\n\nJobs go through SQS.").parent) == (1, [])
    assert memory("SQS").occurred_at == day("2019-07-04")


def test_a_date_in_a_pdf_settles_the_order_now_and_later(save, bring, docs):
    save("a.md", "Date: 04/07/2019\n\nJobs go through SQS.")
    assert bring(save("b.pdf", pdf("Logs have gone to Loki since 28/02/2019.")).parent) == (2, [])
    bring(save("../other/c.pdf", pdf("The office moved on 02/28/2019.")).parent, source="Other")

    assert bring(save("../later/d.md", "Date: 04/07/2019\n\nMail goes through SES."), source="Other") == (1, [])
    assert (memory("SQS").occurred_at, memory("SES").occurred_at) == (day("2019-07-04"), day("2019-04-07"))


def test_a_date_line_that_is_no_date_stays_as_text(save, bring, active):
    assert bring(save("a.md", "Date: 2023-13-10\n\nJobs go through SQS.")) == (2, [])
    assert active()[0] == "Date: 2023-13-10"


def test_unchanged_files_cost_no_queries(save, bring, docs, django_assert_num_queries):
    bring(save("a.md", "One.").parent)
    with django_assert_num_queries(60, exact=False) as first:
        bring(docs)
    count = len(first)
    bring(*(save(f"{number}.md", f"Note {number}.") for number in range(5)))

    with django_assert_num_queries(count):
        bring(docs)
