"""Review lists the graph's likely mistakes, and a fix settles each."""

import pytest

from graph import evidence
from graph.fixes.services import make_fix
from graph.models import Statement
from memories import revisions
from tests.support.labelled import names
from themes.review import worklist_sync
from themes.review.services import worklist

USES = "The [{}|Component:c] runs on [{}:t]. > c built_with t"


@pytest.fixture
def muddle(owner, state):
    """A hub of doubtful type, a smaller one, two nodes for RDS, a guessed merge and a doubtful relation."""
    state(owner, *(USES.format(part, "Lumen|Technology") for part in ("indexer", "mailer", "gateway")))
    state(owner, *(f"[Lumen|Competitor:l] {what}." for what in ("raised money", "cut prices")))
    state(owner, USES.format("mailer", "Vega|Technology"), "[Vega|Feature:v] shipped.")
    state(owner, USES.format("indexer", "RDS|Technology"), USES.format("gateway", "primary RDS|Technology"))
    state(owner, "[Sarah Chen|Person:p] joined.", "[Sarah|Person:p] called.")
    Statement.objects.filter(source_name__key="gateway", target_name__key="lumen").update(confidence=0.5)
    evidence.resolve_again(owner.workspace.id)
    worklist_sync.refresh_now(actor=owner)


def test_each_mistake_is_listed_until_its_fix_is_made_and_again_when_that_is_undone(muddle, teammate, api):
    client = api(teammate)

    def items(kind):
        return client.get(f"/api/v1/review/?kind={kind}").json()["results"]

    assert [item["entities"][0]["name"] for item in items("type")] == ["Lumen", "Vega"]
    assert {entity["name"] for entity in items("same")[0]["entities"]} == {"RDS", "primary RDS"}
    assert items("relation")[0]["relation"]["source"]["name"] == "gateway"
    for kind in ("type", "same", "relation", "merge"):
        first, *rest = items(kind)
        fix = client.post("/api/v1/graph/fixes/", first["actions"][0]["fix"]).json()
        assert [item["id"] for item in items(kind)] == [item["id"] for item in rest]
        client.post(f"/api/v1/memories/{fix['id']}/fade/")
        assert items(kind)[0]["id"] == first["id"]


def test_a_settled_type_is_not_found_again_and_fixes_are_no_duplicates(muddle, owner):
    before = worklist(actor=owner).count()
    for name in ("Lumen", "Lumen", "Vega"):
        make_fix(actor=owner, entity=name, type="Technology")
    worklist_sync.refresh_now(actor=owner)
    assert worklist(actor=owner).count() == before - 2


def test_a_private_mistake_is_its_authors_alone(owner, teammate, state):
    shared = state(owner, USES.format("indexer", "RDS|Technology"))
    state(owner, USES.format("gateway", "primary RDS|Technology"))
    state(owner, USES.format("zibeline", "Vega|Technology"), "[Vega|Feature:v] shipped.", scope="private")
    worklist_sync.refresh_now(actor=owner)
    assert [worklist(actor=each, kind="type").count() for each in (owner, teammate)] == [1, 0]

    assert worklist(actor=teammate, kind="same")
    revisions.change_scope(actor=owner, memory_id=shared.id, scope="private")
    assert not worklist(actor=teammate, kind="same")


def test_a_well_known_tool_is_not_doubted_for_being_named_in_passing(tell, owner):
    remarks = ("Some teams like {}, and say so often.", "There was a talk about {} at the meet-up.", "Ask about {}.")
    remarks += ("{} has a steep learning curve.", "Few schools teach {}.")
    tell(owner, *(remark.format("Terraform") for remark in remarks), heading="Essays > Taste")
    worklist_sync.refresh_now(actor=owner)

    assert names(owner) == {"Terraform"}
    assert not worklist(actor=owner, kind="type")
