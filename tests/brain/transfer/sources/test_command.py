import shutil
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from accounts.services import create_token
from brain.cli import main
from brain.transfer.importers.tasks import read_upload
from memories.imports.models import Import, ImportChunk
from memories.models import Memory


@pytest.fixture
def brain(db, monkeypatch):
    """The real command, on the test's database."""
    monkeypatch.setattr("brain.cli.imports.django_ready", nullcontext)
    return lambda *words: CliRunner().invoke(main, ["import", *map(str, words), "--workspace=w", "--user=ada"])


def test_a_folder_is_imported_without_its_hidden_and_foreign_files(brain, save):
    for name in ("a.md", "deep/B.TXT", ".git/c.md", "d.png"):
        folder = save(name, f"This is {name}.").parent

    first, second = brain(folder, "--private", "--project=shop"), brain(folder, "--private")

    assert first.exit_code == second.exit_code == 0
    assert "[2/2] deep/B.TXT: 1 new" in first.stderr
    assert first.stdout.startswith("Read 2 files into docs: 2 new memories, 0 already there.\nLeft out: 1 of other")
    assert "0 new memories, 2 already there" in second.stdout
    assert set(Memory.objects.values_list("private_to__username", "project")) == {("ada", "shop")}


def test_a_failure_is_named_and_sets_the_exit_status_while_the_rest_goes_on(brain, save, tmp_path):
    (tmp_path / "empty").mkdir()

    result = brain(tmp_path / "gone.md", tmp_path / "empty", save("bad.md", b"\0\0\0\0"), save("good.md", "One."))

    assert (result.exit_code, Memory.objects.count()) == (1, 1)
    for words in ("gone.md: No such file", "empty: It holds no file", "bad.md: It is not a text file", "3 files"):
        assert words in result.stderr


def test_a_dry_run_counts_and_stores_nothing(brain, save):
    result = brain(save("a.csv", "text\nOne\nTwo"), "--dry-run")

    assert result.stdout == "Read 1 file: 2 new memories, 0 already there.\nThis was a dry run: nothing was changed.\n"
    assert not Memory.objects.exists()


def test_data_that_is_not_memories_fails_only_when_it_is_asked_for(brain, save):
    path = save("package.json", '{"name": "shop"}')

    assert (brain(path.parent).exit_code, brain(path).exit_code) == (0, 1)


def test_the_product_is_named_before_anything_is_read(brain, save):
    assert brain(save("a.md", "One."), "--product", "Fernway").exit_code == 0
    assert Memory.objects.get().workspace.product == "Fernway"


def test_watching_imports_a_change_once_it_holds_still(brain, save, docs, monkeypatch):
    def looks():
        yield save("a.md", "Half")
        yield save("a.md", "Half a sentence.")
        yield
        yield (docs / "b.md").unlink()
        yield
        raise KeyboardInterrupt

    steps = looks()
    monkeypatch.setattr("brain.cli.imports.time", SimpleNamespace(sleep=lambda _: next(steps)))
    save("a.md", "One.")

    result = brain(save("b.md", "Two.").parent, "--watch")

    assert (result.exit_code, result.stdout.count("Read ")) == (0, 3)
    assert dict(Memory.objects.values_list("text", "status")) == {
        "One.": "superseded",
        "Two.": "superseded",
        "Half a sentence.": "active",
    }


def test_a_remote_brain_is_sent_only_what_changed(live_server, owner, save, docs, active, monkeypatch):
    sent = []

    def work(_):
        sent.append(list(ImportChunk.objects.values_list("file__name", flat=True)))
        read_upload(Import.objects.latest("created_at").id)

    def remote(*words, folder=docs):
        env = {"BRAIN_URL": live_server.url, "BRAIN_TOKEN": create_token(actor=owner)[1]}
        return CliRunner().invoke(main, ["import", str(folder), *words], env=env)

    monkeypatch.setattr("brain.cli.import_targets.time", SimpleNamespace(sleep=work))
    for name in ("a", "b", "c"):
        save(f"{name}.md", f"File {name} is here.")
    assert remote("--product", "Fernway").exit_code == 0
    save("a.md", "File a is edited.")
    save("bad.md", b"\0\0\0\0")
    (docs / "c.md").unlink()

    result = remote()

    assert (result.exit_code, sorted(sent[1])) == (1, ["a.md", "bad.md"])
    assert "Read 2 files into docs: 1 new memory, 1 already there, 1 replaced, 1 retired." in result.stdout
    assert active() == ["File a is edited.", "File b is here."]
    assert Memory.objects.current().first().workspace.product == "Fernway"

    copy = shutil.copytree(docs, docs.with_name("other disk"))
    shutil.rmtree(docs)
    (copy / "a.md").write_text("File a has moved.")
    remote(folder=copy)
    assert active() == ["File a has moved.", "File b is here."]


def test_commit_messages_come_when_asked_for_and_then_stay(brain, save, docs, commit):
    save("a.md", "One.")
    commit(docs, message="Move the queue to SQS, because RabbitMQ lost jobs")

    results = [brain(docs), brain(docs, "--commits"), brain(docs)]

    assert [": 1 new memory" in result.stdout for result in results] == [True, True, False]
    assert Memory.objects.current().filter(text__contains="RabbitMQ lost jobs").exists()
