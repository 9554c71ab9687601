import os

import pytest

from brain import pipeline
from brain.recall import recall
from brain.transfer.importers.decisions.statuses import standing_of
from graph.models import Entity, Relation
from memories.models import Memory
from tests.support.times import day


def record(title, status="Accepted", date="2024-01-10", decision="We will use it."):
    return f"# {title}\nDate: {date}\n## Status\n{status}\n## Context\nIt is slow.\n## Decision\n{decision}\n"


def stored(part, title=""):
    return Memory.objects.get(record__part=part, heading__startswith=title)


LAYOUTS = {
    "nygard": record("7. Use Kafka", "Rejected", "2024-03-05", "We will\nuse Kafka."),
    "madr 2": """
        # Use Kafka

        * Status: rejected
        * Date: 2024-03-05 <!-- optional -->

        ## Context and Problem Statement
        It is slow.
        ## Decision Outcome
        We will use Kafka.
        """,
    "madr 4": "---\nstatus: 'rejected'\ndate: 2024-03-05\n---\n# Use Kafka\nIt is slow.\n## Decision Outcome\n"
    "We will use Kafka.",
    "front matter title": "---\nTitle: ADR007: Use Kafka\nState: Declined\nCreated: 5 March 2024\n---\n## Context\n"
    "It is slow.\n## Decision\nWe will use Kafka.",
    "bold": "# ADR-007: Use Kafka\n**Status:** :x: Rejected\n**Date**: 5 Mar 2024\n\n**Context**\n\nIt is slow.\n\n"
    "**Decision**\n\nWe will use Kafka.",
    "table down": "# ADR 7 - Use Kafka\n| Status | Withdrawn |\n|-|-|\n| Date | 2024-03-05 |\n\n## 1. Context\n"
    "It is slow.\n## 2. Decision\nWe will use Kafka.",
    "table with header": "# [ADR-7] Use Kafka\n| Field | Value |\n|-|-|\n| **Date** | 2024-03-05 |\n"
    "| **Status** | ❌ |\n## Background\nIt is slow.\n## Decision\nWe will use Kafka.",
    "table across": "# 0007 Use Kafka\n| Date | Status |\n|-|-|\n| 2024-03-05 | Rejected |\n## Context\nIt is slow.\n"
    "## Decision\nWe will use Kafka.",
    "setext": "7. Use Kafka\n===\nDate: 2024-03-05\n\nSTATUS\n---\n~~Accepted~~ Rejected\n\nContext\n---\n"
    "It is slow.\n\nDecision\n---\nWe will use Kafka.",
    "one level": "# Use Kafka\n# Status\n- [ ] Accepted\n- [x] Rejected\n# Date\n2024-03-05\n# Context\nIt is slow.\n"
    "# Decision\nWe will use Kafka.",
    "large status": "# Use Kafka\n## Status: Rejected\n## Date: 2024-03-05\n## Context\nIt is slow.\n## Decision\n"
    "We will use Kafka.",
    "labels": "# Use Kafka\nDate: 2024-03-05 | Status: Rejected\n\nContext: It is slow.\n\n"
    "Decision: We will use\nKafka.",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_memories(read, layout):
    context, lead = read(LAYOUTS[layout], "kafka.md")

    assert (context.text, context.record.part) == ("It is slow.", "context")
    assert (lead.text, lead.kind, lead.record.part) == ("Use Kafka\n\nWe will use Kafka.", "decision", "lead")
    assert (lead.record.standing, lead.occurred_at) == ("rejected", day("2024-03-05"))


SPELLINGS = {
    "accepted": "Approved|ADOPTED|done|✅|🟢 Accepted (2024-01-02)|Partly superseded|Accepted, pending review"
    "|Superseded in part by 7|Proposed → Accepted|Accepted; partially superseded by 7|Accepted by the new board"
    "|Accepted. Supersedes 3",
    "proposed": "Pending|draft|In review|Under discussion|Not yet accepted|Awaiting approval|🚧 WIP",
    "rejected": "Declined|Withdrawn|Not accepted|Won't do|2024-03-01: rejected",
    "superseded": "Deprecated|Obsolete|Superceded by 9|Accepted, then superseded by Draft mode, new style"
    "|This ADR has been replaced by ADR 9|Accepted by Ada, superseded by 9|Proposed → Accepted → Deprecated",
    None: "Amended by 17. New structure|Supersedes 4|Amends 10. Draft mode|One of: Proposed, Accepted, Rejected",
}


@pytest.mark.parametrize(("standing", "text"), [(k, text) for k, v in SPELLINGS.items() for text in v.split("|")])
def test_a_status_is_understood_however_it_is_spelt(standing, text):
    assert standing_of(text) == standing


@pytest.mark.parametrize(
    ("status", "standing"),
    [
        ("Proposed 2024-01-01\n\nAccepted 2024-02-01\n\nAmended by [9](0009-x.md)", "accepted"),
        ("| Date | Status |\n|-|-|\n| 2024-01-01 | Accepted |\n| 2024-02-01 | Deprecated |", "superseded"),
        ("", "accepted"),
        ("Simmering", "proposed"),
    ],
)
def test_the_last_status_counts_none_is_accepted_and_an_unknown_one_is_not(read, status, standing):
    assert {draft.record.standing for draft in read(record("1. Use X", status))} == {standing}


def test_the_sections_of_a_madr_become_parts_and_the_lead_keeps_its_list(read):
    drafts = read("""
        # Queue
        ## Considered Options
        * Kafka
        * SQS
        ## Decision Outcome
        Chosen option: "SQS", because

        * it is managed.

        We start in May.
        ### Consequences
        * Good, because it is cheap.
        ## Pros and Cons of the Options
        ### Kafka
        #### Consequences
        * Bad, because it is heavy.
        """)

    assert [draft.record.part for draft in drafts] == ["options", "lead", "decision", "consequences", "options"]
    assert drafts[1].text == 'Queue\n\nChosen option: "SQS", because\n\n- it is managed.'


def test_a_record_that_has_decided_nothing_yet_still_has_one_lead(read):
    assert [d.text for d in read(record("1. Use X", "Draft", decision="TBD")) if d.record.part == "lead"] == ["Use X"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("sync.md", "# Weekly sync\n## Context\nBusy week.\n## Decisions\n- Ship it."),
        ("plan.md", "# Plan\nStatus: draft\n## Goals\nGrow."),
        ("adr-template.md", record("NUMBER. TITLE")),
    ],
)
def test_other_documents_are_not_records(read, name, content):
    assert {draft.record for draft in read(content, name)} == {None}


def test_a_log_holds_several_records(save, bring):
    log = """
        # Decisions
        ## ADR 1: Use Solr
        Date: 2024-01-01

        Status: Superseded by ADR 2
        ### Decision
        We use Solr.
        ## ADR 2: Use Lucene
        Date: 2024-06-01
        ### Decision
        We use Lucene.
        """

    bring(save("decisions.md", log))

    assert stored("lead", "Use Solr").superseded_at == day("2024-06-01")
    assert stored("status").record["successor"] == stored("lead", "Use Lucene").record["key"]


OLD = record("4. Use Solr", "Superseded by [Lucene](./0015-use-lucene.md)", decision="We will use Solr for search.")
NEW = record("15. Use Lucene", date="2024-06-01", decision="We will use Lucene for search.")


def test_a_superseded_record_ends_when_its_successor_begins(save, bring):
    bring(save("0004-use-solr.md", OLD), save("0015-use-lucene.md", NEW))

    old, status = stored("lead", "Use Solr"), stored("status")
    assert (old.status, old.superseded_at) == ("superseded", day("2024-06-01"))
    assert (status.text, status.status, status.occurred_at) == ("Superseded by Use Lucene", "active", old.superseded_at)


def test_a_record_never_ends_before_it_began(save, bring):
    path = save("0004-use-solr.md", OLD)
    os.utime(path, (0, 0))

    bring(path, save("0015-use-lucene.md", NEW.replace("2024", "2020")))

    assert stored("lead", "Use Solr").superseded_at == day("2024-01-10")


@pytest.mark.parametrize("order", ["together", "old first", "new first"])
@pytest.mark.parametrize(
    "reference",
    ["[15](../adr/0015-Use-Lucene.md#top)", "ADR-0015", "\n[[0015-use-lucene]]", "0015-use-lucene.md", "Use Lucene"],
)
def test_the_successor_is_found_in_whichever_run_it_comes(save, bring, reference, order):
    old = save("0004-use-solr.md", record("4. Use Solr", f"Superseded by {reference}"))
    new = save("0015-use-lucene.md", NEW)

    for paths in {"together": [[old, new]], "old first": [[old], [new]], "new first": [[new], [old]]}[order]:
        bring(*paths)

    assert stored("status").record["successor"] == stored("lead", "Use Lucene").record["key"]


def test_two_projects_records_of_one_name_stay_apart(save, bring):
    for project in ("shop", "bank"):
        save(
            f"{project}/0001-db.md", record("1. Database", "Superseded by ADR 2", decision=f"Files for the {project}.")
        )
        root = save(f"{project}/0002-sql.md", record(f"2. SQL for the {project}")).parents[1]

    bring(root)

    assert len({lead.record["key"] for lead in Memory.objects.filter(record__part="lead")}) == 4
    for status in Memory.objects.filter(record__part="status"):
        assert status.record["successor"] == stored("lead", status.text.removeprefix("Superseded by ")).record["key"]


def test_a_private_record_does_not_show_in_a_shared_one(save, bring):
    bring(save("0015-secret-plan.md", record("15. Secret plan")), private=True)

    bring(save("0004-use-solr.md", record("4. Use Solr", "Superseded by ADR 15")))

    assert "secret" not in str(list(Memory.objects.filter(private_to=None).values())).lower()


def test_records_reach_the_graph_and_can_be_asked_about(save, bring, owner):
    save("0004-use-solr.md", OLD)
    save("0015-use-lucene.md", NEW)
    save("0016-use-redis.md", record("16. Use Redis", "Proposed"))
    bring(save("0017-use-cobol.md", record("17. Use COBOL", "Rejected")).parent)

    pipeline.work_until_idle(owner.workspace.id)

    choices = Entity.objects.filter(type__in=["Decision", "Hypothesis"]).values_list("name", "type")
    assert sorted(choices) == [("Use Lucene", "Decision"), ("Use Redis", "Hypothesis"), ("Use Solr", "Decision")]
    assert Relation.objects.filter(type="supersedes").count() == 1
    assert "0015" in recall(actor=owner, query="why did we pick Lucene?").memories[0].memory.source


@pytest.mark.parametrize(
    ("status", "decision", "standing"),
    [
        ("Draft", "We decided to use it.", "accepted"),
        ("Draft", "We have not decided on it.", "proposed"),
        ("Draft", "We will use it.", "proposed"),
        ("Proposed", "We decided to use it.", "proposed"),
    ],
)
def test_a_draft_that_reports_a_choice_is_accepted(read, status, decision, standing):
    *_, lead = read(record("1. Use Kafka", status, decision=decision), "kafka.md")

    assert lead.record.standing == standing
