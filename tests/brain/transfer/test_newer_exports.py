import json

import pytest

from accounts.errors import ConflictError
from brain.transfer.exporters.services import export
from brain.transfer.sources.undo import undo_import
from memories import revisions
from memories.areas.models import Area
from memories.areas.services import describe_area
from memories.drafts import Draft
from memories.edges.authored import relate
from memories.models import Memory
from memories.services import add_memory
from tests.support.importing import import_paths


@pytest.fixture
def exported(tmp_path):
    def run(actor, name):
        (path := tmp_path / name).write_bytes(b"".join(export(actor=actor, format="brain").chunks))
        return path

    return run


def write(actor, *texts):
    return [add_memory(actor=actor, draft=Draft(text=text)).memory for text in texts]


def seen_by(actor):
    return {memory.text: (memory.status, memory.scope) for memory in Memory.objects.visible_to(actor)}


def test_a_newer_export_carries_what_was_done_and_an_older_one_undoes_nothing(owner, outsider, exported, bring):
    texts = ("Corrected.", "Faded.", "Taken back.", "Superseded.", "Restored.", "Rewritten.", "Faded there.")
    corrected, faded, taken, superseded, restored, rewritten, _ = write(owner, *texts)
    revisions.fade_memory(actor=owner, memory_id=restored.id)
    bring(older := exported(owner, "older.jsonl"), actor=outsider)
    revisions.fade_memory(actor=outsider, memory_id=Memory.objects.visible_to(outsider).get(text="Faded there.").id)
    new = revisions.correct_memory(actor=owner, memory_id=corrected.id, text="Right.")
    revisions.fade_memory(actor=owner, memory_id=faded.id)
    revisions.change_scope(actor=owner, memory_id=taken.id, scope="private")
    relate(actor=owner, memory_id=new.id, type="supersedes", target=superseded.id)
    revisions.restore_memory(actor=owner, memory_id=restored.id)
    revisions.update_memory(actor=owner, memory_id=rewritten.id, text="Anew.")

    assert bring(exported(owner, "newer.jsonl"), actor=outsider) == (1, [])
    assert bring(older, actor=outsider) == (0, [])

    assert seen_by(outsider) == seen_by(owner) | {"Faded there.": ("faded", "shared")}
    assert Memory.objects.visible_to(outsider).get(text="Right.").previous.text == "Corrected."


def test_undoing_deletes_only_what_an_export_added(owner, outsider, exported, bring):
    [known] = write(owner, "Known.")
    bring(exported(owner, "older.jsonl"), actor=outsider)
    write(outsider, "Their own.")
    new, _ = write(owner, "New.", "Taken back there.")
    relate(actor=owner, memory_id=new.id, type="refines", target=known.id)
    describe_area(actor=owner, key="billing", purpose="Invoices.")
    before = seen_by(outsider)
    [report] = import_paths(outsider, exported(owner, "newer.jsonl"))
    revisions.take_back(actor=outsider, memory_id=Memory.objects.visible_to(outsider).get(text__contains="back").id)

    undo_import(actor=outsider, import_id=report.id)

    assert seen_by(outsider) == before | {"Taken back there.": ("active", "private")}
    assert not Area.objects.visible_to(outsider).exists()


def test_undoing_keeps_what_was_corrected_since_but_not_an_exports_own_corrections(owner, outsider, exported, bring):
    wrong, _ = write(owner, "Wrong.", "Corrected there.")
    revisions.correct_memory(actor=owner, memory_id=wrong.id, text="Right.")
    [report] = import_paths(outsider, exported(owner, "all.jsonl"))
    theirs = Memory.objects.visible_to(outsider).get(text="Corrected there.")
    revisions.correct_memory(actor=outsider, memory_id=theirs.id, text="Their wording.")

    undo_import(actor=outsider, import_id=report.id)

    assert seen_by(outsider).keys() == {"Corrected there.", "Their wording."}


def test_an_import_that_carried_a_correction_over_is_not_half_undone(owner, outsider, exported, bring):
    [old] = write(owner, "Wrong.")
    bring(exported(owner, "older.jsonl"), actor=outsider)
    revisions.correct_memory(actor=owner, memory_id=old.id, text="Right.")
    [report] = import_paths(outsider, exported(owner, "newer.jsonl"))

    with pytest.raises(ConflictError, match="corrections"):
        undo_import(actor=outsider, import_id=report.id)


@pytest.mark.parametrize("order", [1, -1])
def test_what_a_teammate_took_back_is_no_longer_shared(owner, teammate, outsider, exported, bring, order):
    _, taken = write(teammate, "Kept.", "Taken back.")
    older = exported(owner, "older.jsonl")
    revisions.change_scope(actor=teammate, memory_id=taken.id, scope="private")

    for path in [older, exported(owner, "newer.jsonl")][::order]:
        bring(path, actor=outsider)

    assert [text for text, state in seen_by(outsider).items() if "shared" in state or "active" in state] == ["Kept."]


def test_an_export_that_was_cut_short_withdraws_nothing(owner, outsider, exported, bring):
    write(owner, "One.", "Two.")
    bring(exported(owner, "older.jsonl"), actor=outsider)
    path = exported(owner, "newer.jsonl")
    path.write_text(
        "".join(line for line in path.read_text().splitlines(keepends=True) if "format" in json.loads(line))
    )

    assert "cut short" in bring(path, actor=outsider)[1][0]
    assert seen_by(outsider) == seen_by(owner)
