"""Which files a path stands for, and which source they belong to."""

import shutil
from dataclasses import replace

import pytest

from brain.transfer.importers.options import Options
from brain.transfer.sources import git as work_tree
from brain.transfer.sources.folders import find_folders
from brain.transfer.sources.local import import_listing
from memories.models import Memory
from memories.sources.models import Source
from tests.support.importing import import_paths

RECORD = "# 1. Choose a database\n\nStatus: Accepted\n\n## Context\n\nWe need one.\n\n## Decision\n\nWe will use {}.\n"


def listed(*paths):
    return sorted(name for folder in find_folders(paths) for name in folder.files)


def test_what_git_ignores_is_left_out_unless_it_is_asked_for(save, docs):
    for name in ("a.md", "a.tmp.md", "build/b.md", "sub/keep.tmp.md", "sub/c.md", "sub/build.md", "sub/mine.md"):
        save(name, "Text.")
    save(".gitignore", "*.tmp.md\nbuild/\n!\n")
    save("sub/.gitignore", "!keep.tmp.md\n/c.md\n")
    save(".git/info/exclude", "mine.md\n")

    assert listed(docs) == ["a.md", "sub/build.md", "sub/keep.tmp.md"]
    assert listed(docs / "sub") == ["sub/build.md", "sub/keep.tmp.md"]
    assert listed(docs / "build", docs / "a.tmp.md") == ["a.tmp.md", "b.md"]


def test_a_link_does_not_lead_out_of_a_repository(save, docs):
    save("shop/.git/HEAD", "")
    (docs / "shop/notes.md").symlink_to(save("diary.md", "Not for the team."))

    assert listed(docs / "shop") == []


def test_two_folders_of_one_name_stay_apart(save, bring, active):
    for project, choice in (("shop", "PostgreSQL"), ("bank", "MongoDB")):
        bring(save(f"{project}/adr/0001-db.md", RECORD.format(choice)).parent)

    assert len(active()) == 4
    assert sorted(Source.objects.values_list("name", flat=True)) == ["adr", "bank/adr"]


def test_a_folder_takes_in_the_parts_that_were_imported_before(save, bring, docs, active):
    bring(save("hr/leave.md", "Leave is 30 days.").parent)
    bring(save("prices.md", "Starter costs 9 euros."))
    save("hr/leave.md", "Leave is 32 days.")

    assert bring(docs) == (1, [])
    assert (active(), Source.objects.count()) == (["Leave is 32 days.", "Starter costs 9 euros."], 1)


def test_a_moved_folder_is_the_same_source_and_an_old_copy_changes_nothing(save, bring, docs, tmp_path, active):
    bring(save("prices.md", "Starter costs 9 euros.").parent)
    shutil.copytree(docs, tmp_path / "backup", copy_function=shutil.copy)
    moved = docs.rename(tmp_path / "moved")
    bring(moved)
    (moved / "prices.md").write_text("Starter costs 12 euros.")
    bring(moved)

    (tmp_path / "backup/prices.md").touch()
    bring(tmp_path / "backup")

    assert (active(), Source.objects.count()) == (["Starter costs 12 euros."], 1)


@pytest.mark.parametrize("part", ["", "sales"])
def test_a_folder_that_is_moved_and_edited_is_the_same_source(save, bring, docs, tmp_path, active, part):
    save("sales/prices.md", "Starter costs 9 euros.")
    bring(docs)
    if not any(find_folders([docs])[0].listing().marks):
        pytest.skip("This file system keeps no time of creation.")
    moved = docs.rename(tmp_path / "moved")
    (moved / "sales/prices.md").write_text("Starter costs 12 euros.")

    bring(moved / part)

    assert (active(), Source.objects.count()) == (["Starter costs 12 euros."], 1)


@pytest.mark.parametrize(("is_deleted", "prices"), [(True, [12]), (False, [12, 9])])
def test_an_edited_copy_takes_over_only_if_the_old_folder_is_gone(save, bring, docs, active, is_deleted, prices):
    save("old/trials.md", "Trials last 30 days.")
    bring(save("old/prices.md", "Starter costs 9 euros.").parent)
    shutil.copytree(docs / "old", docs / "new")
    if is_deleted:
        shutil.rmtree(docs / "old")

    bring(save("new/prices.md", "Starter costs 12 euros.").parent)

    assert [text for text in active() if "Starter" in text] == [f"Starter costs {price} euros." for price in prices]


def test_a_moved_parent_takes_in_the_folders_that_were_imported_before(save, bring, docs, tmp_path, active):
    bring(save("hr/leave.md", "Leave is 30 days.").parent)
    save("sales/eu/trials.md", "Trials last 30 days.")
    bring(save("sales/eu/prices.md", "Starter costs 9 euros.").parent)
    moved = docs.rename(tmp_path / "moved")
    (moved / "sales/eu/prices.md").write_text("Starter costs 12 euros.")

    assert bring(moved) == (1, [])
    assert (len(active()), Source.objects.count()) == (3, 1)


def test_two_peoples_folders_from_one_template_stay_apart(save, docs, owner, active):
    for name in "abc":
        save(f"{name}.md", f"File {name} is from the template.")

    for person in ("ada", "bo"):
        [found] = find_folders([save("notes.md", f"These notes are by {person}.").parent])
        listing = replace(found.listing(), folder=f"{person}:/home/wiki", marks=[])
        import_listing(actor=owner, listing=listing, files=found.files, options=Options())

    assert active()[-2:] == ["These notes are by ada.", "These notes are by bo."]


def test_a_new_folder_is_not_taken_for_a_deleted_one(save, bring, docs, active):
    bring(save("shop/notes.md", "The shop uses PostgreSQL.").parent)
    shutil.rmtree(docs / "shop")

    bring(save("bank/notes.md", "The bank uses MongoDB.").parent)

    assert len(active()) == 2


def test_a_named_source_is_the_same_from_any_folder(save, bring, active):
    bring(save("march/prices.md", "Starter costs 9 euros.").parent, source="Wiki")

    bring(save("april/plans.md", "Starter costs 12 euros.").parent, source="Wiki")

    assert (active(), Memory.objects.current().get().source) == (["Starter costs 12 euros."], "Wiki/plans.md")


def test_a_repository_gives_dates_and_links(save, bring, docs, git, commit):
    save("adr/old é.md", "This one is committed.")
    save("edited.md", "This one was committed.")
    commit(docs, on="2021-05-06")
    git(docs, "remote", "add", "origin", "https://ada:hunter2@github.com/acme/shop.git")
    save("edited.md", "This one is edited.")

    bring(docs)

    old, edited = Memory.objects.order_by("occurred_at")
    assert (f"{old.occurred_at:%F}", edited.occurred_at.year > 2021) == ("2021-05-06", True)
    assert (old.source, old.document.url) == (
        "shop/adr/old é.md",
        "https://github.com/acme/shop/blob/HEAD/adr/old%20%C3%A9.md",
    )


@pytest.mark.parametrize(
    ("url", "remote"),
    [
        ("git@GitHub.com:acme/shop.git", "github.com/acme/shop"),
        ("ssh://git@git.example.org:2222/a/b/shop/", "git.example.org/a/b/shop"),
        ("/srv/git/shop.git", ""),
        ("../shop", ""),
    ],
)
def test_a_remote_is_known_however_it_is_written(docs, git, url, remote):
    git(docs, "init")
    git(docs, "remote", "add", "origin", url)

    assert work_tree.remote(docs) == remote


def test_two_clones_are_one_source_and_the_older_changes_nothing(save, bring, docs, git, commit, owner, active):
    save("shop/prices.md", "Starter costs 9 euros.")
    shop = save("shop/fax.md", "Orders come by fax.").parent
    commit(shop)
    git(docs, "clone", shop, "clone")
    bring(docs / "clone")
    (shop / "fax.md").unlink()
    save("shop/prices.md", "Starter costs 12 euros.")
    save("shop/new.md", "Trials last 30 days.")
    commit(shop, on="2024-04-01")
    bring(shop)

    [report] = import_paths(owner, docs / "clone")

    assert (active(), Source.objects.count()) == (["Starter costs 12 euros.", "Trials last 30 days."], 1)
    assert {file.state for file in report.files.all()} == {"left-out"}


def test_two_repositories_from_one_template_stay_apart(save, bring, docs, git, commit, active):
    commit(save("template/README.md", "Fill this in.").parent)
    for name in ("shop", "bank"):
        git(docs, "clone", "template", name)
        git(docs / name, "remote", "set-url", "origin", f"git@example.org:acme/{name}.git")
        bring(save(f"{name}/README.md", f"This is the {name}.").parent)

    assert active() == ["This is the bank.", "This is the shop."]
