import json
import subprocess

import pytest

from accounts.errors import InvalidError
from brain.transfer.sources.git import log_file
from tests.support.times import day

MARCH_2, MARCH_3 = "1772409600.000000", "1772496000.000000"
SLACK = {
    "users.json": [{"id": "U1", "name": "ada", "profile": {"real_name": "Ada Lin"}}, {"id": "U2", "name": "bob"}],
    "channels.json": [{"id": "C1", "name": "ops"}],
    "groups.json": [{"id": "G1", "name": "pay"}],
}


def said(text, ts=MARCH_2, **more):
    return {"type": "message", "user": "U1", "text": text, "ts": ts, **more}


def test_slack_gives_speakers_dates_and_threads(parse):
    opening = [said("<@U1> has joined", subtype="channel_join"), said(":+1:"), said("SQS or Kafka?")]
    days = {"ops/2026-03-02.json": [*opening, said("SQS.", MARCH_3, user="U2", thread_ts=MARCH_2)]}

    result = parse(SLACK | days)

    assert result.headed == [("#ops", "Ada Lin: SQS or Kafka?"), ("#ops > SQS or Kafka?", "bob: SQS.")]
    assert [passage.occurred_at for passage in result.passages] == [day("2026-03-02"), day("2026-03-03")]
    assert result.notes == []


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("<!here> <@U2> see <#C1> and <https://example.com|the doc> :tada:", "@here @bob see #ops and the doc"),
        ("*Never* run `a *b*` if x &lt; 3 ~or not~", "Never run `a *b*` if x < 3"),
        ("Fix __init__.py at 10:30:00", "Fix __init__.py at 10:30:00"),
        ("Run this:```ls :a: *```", "Run this:\n\n```\nls :a: *\n```"),
    ],
)
def test_slacks_markup_becomes_plain_text(parse, text, plain):
    assert parse(SLACK | {"ops/2026-03-02.json": [said(text)]}).texts == [f"Ada Lin: {plain}"]


def test_slacks_private_channels_and_direct_messages_are_personal(parse):
    days = {f"{folder}/2026-03-02.json": [said("Hello.")] for folder in ("ops", "pay", "D0123456789")}

    assert [document.is_personal for document in parse(SLACK | days).documents] == [False, True, True]


@pytest.mark.parametrize("cue", ["{}: {}", "<v {}>{}</v>"])
def test_a_transcript_gives_a_memory_for_each_turn(parse, cue):
    turns = [("Ada Lin", "We chose SQS"), ("Ada Lin", "over Kafka &amp; NATS."), ("Bob", "One reason: cost.")]
    cues = [f"{n}\n00:00:0{n}.000 --> 00:00:0{n}.900\n{cue.format(*turn)}" for n, turn in enumerate(turns)]

    result = parse({"GMT20260302-100000.vtt": "\n\n".join(["WEBVTT", "NOTE by a machine", *cues])})

    assert result.texts == ["Ada Lin: We chose SQS over Kafka & NATS.", "Bob: One reason: cost."]
    assert (result.documents[0].date, result.passages[1].metadata) == (day("2026-03-02"), {"start": "00:00:02"})


def test_a_cue_that_cannot_be_read_is_counted(parse):
    result = parse({"a.vtt": "WEBVTT\n\nsoon --> later\nLost.\n\n00:01.000 --> 00:02.000\nKept."})

    assert (result.texts, len(result.problems)) == (["Kept."], 1)


def node(parent, role, text, **more):
    content = {"content_type": "text", "parts": [text]}
    return {
        "message": {"author": {"role": role}, "content": content, "create_time": 1772409600.0, **more},
        "parent": parent,
    }


CHATGPT = {
    "id": "c1",
    "title": "Queues",
    "current_node": "f",
    "mapping": {
        "root": {"message": None, "parent": None},
        "a": node("root", "system", "You are helpful."),
        "b": node("a", "user", "Which queue?"),
        "retried": node("b", "assistant", "Kafka."),
        "c": node("b", "assistant", "search('queue')", recipient="web"),
        "d": node("c", "tool", "Ten results."),
        "f": node("d", "assistant", "Use **SQS**.\ue200cite\ue202turn0search1\ue201"),
    },
}


def test_chatgpt_gives_the_branch_that_was_shown_and_is_personal(parse):
    result = parse({"conversations.json": [CHATGPT]})

    assert result.headed == [("Queues", "User: Which queue?"), ("Queues", "ChatGPT: Use SQS.")]
    assert (result.documents[0].is_personal, result.passages[0].occurred_at) == (True, day("2026-03-02"))


def test_the_rest_of_an_assistants_export_is_never_shared(parse):
    files = {"cv.md": "I want a raise.", "user.json": {"text": "ada@example.com"}, "conversations.json": [CHATGPT]}

    result = parse(files)

    assert [document.is_personal for document in result.documents] == [True, True]
    assert "account's details" in result.notes[0]


def test_a_long_list_is_read_an_item_at_a_time(parse, settings, monkeypatch):
    monkeypatch.setattr("brain.transfer.importers.readers.json_items._STEP", 100)
    settings.MAX_JSON_BYTES = 5000
    text = json.dumps([CHATGPT | {"id": number} for number in range(20)])

    assert len(parse({"a.json": text}).documents) == 20
    with pytest.raises(InvalidError, match="Item 20 is not JSON, or is cut short"):
        parse({"a.json": text[:-20]})


def test_claudes_export_leaves_out_thinking_and_tools(parse):
    blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "tool_use"}, {"type": "text", "text": "Use SQS."}]
    turns = [{"sender": "human", "text": "Which queue?"}, {"sender": "assistant", "text": "Hm.", "content": blocks}]

    result = parse({"conversations.json": [{"uuid": "c", "name": "Queues", "chat_messages": turns}]})

    assert result.headed == [("Queues", "User: Which queue?"), ("Queues", "Claude: Use SQS.")]
    assert result.documents[0].is_personal


def test_claude_codes_transcript_keeps_only_what_was_said(parse):
    def entry(kind, content, **more):
        return {
            "parentUuid": None,
            "type": kind,
            "timestamp": "2026-03-02T00:00:00Z",
            "message": {"content": content},
            **more,
        }

    entries = [
        {"type": "summary", "summary": "Queues", "leafUuid": "x"},
        entry("user", "Caveat: commands follow.", isMeta=True),
        entry("user", "<command-name>/clear</command-name>"),
        entry("user", "Use SQS.<system-reminder>Be brief.</system-reminder>"),
        entry("assistant", [{"type": "tool_use", "input": {"text": "ls"}}]),
        entry("user", [{"type": "tool_result", "content": "a.py"}]),
        entry("assistant", "A side task is done.", isSidechain=True),
        entry("assistant", [{"type": "text", "text": "Jobs now use SQS."}]),
    ]

    result = parse({"s.jsonl": "\n".join(map(json.dumps, entries))})

    assert (result.texts, result.problems) == (["User: Use SQS.", "Claude: Jobs now use SQS."], [])
    assert result.documents[0].is_personal


def test_commits_have_their_author_date_and_hash_without_noise(parse, tmp_path):
    def git(*arguments):
        command = ["git", "-C", tmp_path, "-c", "user.name=Zoë Lin", "-c", "user.email=z@example.com", *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    git("init")
    assert log_file(tmp_path) is None
    for message in ("wip", "Fix typo", "Bump six from 1 to 2", "Use SQS\n\nIt is\ncheaper.\n\nSigned-off-by: Z <z@z>"):
        (tmp_path / "a").write_text(message)
        git("add", "a")
        git("commit", "--no-gpg-sign", "-m", message, "--date=2026-03-02T00:00:00Z")
    file = log_file(tmp_path)

    result = parse({str(file.path): file.open().read()})

    [commit] = result.passages
    assert (commit.text, commit.occurred_at) == ("Zoë Lin: Use SQS\n\nIt is cheaper.", day("2026-03-02"))
    assert (commit.metadata["commit"], result.notes[0][-2:]) == (git("rev-parse", "HEAD"), "3.")


def test_a_transcript_whose_start_is_cut_off_is_not_shared(parse):
    queued = {"type": "queue-operation", "sessionId": "s", "content": "Draft my resignation."}

    with pytest.raises(InvalidError, match="Item 1 is not JSON"):
        parse({"a.jsonl": f'cut off"}}\n{json.dumps(queued)}\n'})
