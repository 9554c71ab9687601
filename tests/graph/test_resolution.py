import pytest

from accounts.errors import NotFoundError
from brain import pipeline
from graph.fixes.schema import name_rule
from graph.fixes.services import add_fix, make_fix
from graph.queries.lookup import find_entities, get_entity
from memories.readings.content import Reading
from memories.revisions import delete_memory
from tests.support.labelled import claims, names


def mention(state, actor, *things, **fields):
    """Each thing is "surface|Type", in a memory of its own."""
    return state(actor, *(f"About [{thing}:x] again." for thing in things), **fields)


@pytest.mark.parametrize(
    "things",
    [
        ["Billing Service|Component", "billing service|Component", "billing-service|Component"],
        ["Zoë|Person", "Zoe|Person"],
        ["agency|Segment", "agencies|Segment"],
        ["ELB|Technology", "ELBs|Technology", "Elastic Load Balancer|Technology"],
        ["Postgres|Technology", "PostgreSQL|Technology"],
        ["S3|Technology", "Amazon S3|Technology", "AWS S3|Technology"],
        ["RDS|Technology", "managed RDS service|Technology"],
        ["Mapbox|Integration", "Mapbox API|Component"],
        ["ECS|Technology", "Elastic Container Service|Technology", "Amazon ECS|Technology", "AWS ECS|Technology"],
        ["SSO|Feature", "single sign-on|Feature"],
        ["Checkout|Feature", "checkout flow|Feature"],
        ["Pro|Plan", "Pro plan|Plan", "Pro tier|Plan"],
        ["Acme|Organization", "Acme Corp.|Organization"],
        ["Ines|Person", "Ines Duarte|Person", "Dr Duarte|Person"],
        ["planner|Component", "route planner|Component"],
        ["churn|Metric", "churn rate|Metric"],
        ["a launch discount lifts sign-ups|Hypothesis", "discount theory|Hypothesis"],
    ],
    ids=lambda things: things[-1],
)
def test_names_of_one_thing_are_one_entity(state, owner, things):
    mention(state, owner, *things)

    assert [entity.evidence_count for entity in find_entities(actor=owner)] == [len(things)]


@pytest.mark.parametrize(
    "things",
    [
        ["React|Technology", "Preact|Technology", "React Native|Technology"],
        ["C|Technology", "C++|Technology", "C#|Technology"],
        ["orders API v1|Component", "orders API v2|Component"],
        ["Rails|Technology", "Rails API|Component"],
        ["Python 3.11|Technology", "Python 31.1|Technology"],
        ["Sam Ito|Person", "Sam Okoye|Person", "Sam|Person"],
        ["Pro plan|Plan", "Pro Plus plan|Plan"],
        ["Enterprise|Plan", "enterprises|Segment"],
        ["billing|Feature", "billing service|Component", "billing team|Organization"],
        ["CSV import|Feature", "CSV export|Feature"],
        ["use Redis for sessions|Decision", "stop using Redis for sessions|Decision"],
        ["move to Heroku|Decision", "move from Heroku|Decision"],
        ["use Redis|Decision", "Redis risk|Risk"],
        ["Acme|Organization", "Acme support team|Organization"],
        ["move from Heroku to Render|Decision", "move from Render to Heroku|Decision"],
    ],
    ids=lambda things: things[-1],
)
def test_look_alikes_stay_apart(state, owner, things):
    mention(state, owner, *things)

    assert find_entities(actor=owner).count() == len(things)


def test_a_supplier_in_front_of_a_feature_is_that_feature(state, owner):
    mention(state, owner, "Stripe Checkout|Integration", "checkout flow|Feature")
    state(owner, "[Checkout|Feature:c] calls [Stripe|Integration:s]. > c integrates_with s")

    checkout = get_entity(actor=owner, entity="stripe checkout")
    assert (checkout.type, checkout.evidence_count) == ("Feature", 3)
    assert get_entity(actor=owner, entity="stripe").id != checkout.id


def test_a_first_name_means_the_person_named_earlier_in_its_memory(state, owner):
    mention(state, owner, "Sam Okoye|Person")
    state(owner, "[Sam Ito|Person:i] is back. [Sam|Person:s] runs [search|Feature:f]. > s owns f")

    assert claims(owner) == {("Sam Ito", "owns", "search")}


def test_a_second_candidate_splits_a_merge_and_its_deletion_mends_it(state, owner):
    mention(state, owner, "Sam Ito|Person", "Sam Ito|Person", "Sam|Person")
    sam = get_entity(actor=owner, entity="Sam")

    other = mention(state, owner, "Sam Okoye|Person")
    assert names(owner) == {"Sam", "Sam Ito", "Sam Okoye"}
    assert get_entity(actor=owner, entity="Sam Ito").id == sam.id
    loose = get_entity(actor=owner, entity="Sam")

    delete_memory(actor=owner, memory_id=other.id)
    assert names(owner) == {"Sam Ito"}
    assert get_entity(actor=owner, entity=loose.id).id == sam.id


def test_the_name_is_the_commonest_form_without_article_or_possessive(state, owner):
    mention(state, owner, "PostgreSQL|Technology", "our Postgres|Technology", "Postgres's|Technology")

    entity = get_entity(actor=owner, entity="POSTGRESQL")
    assert (entity.name, entity.aliases) == ("Postgres", ["PostgreSQL"])


@pytest.mark.parametrize("step", [1, -1])
def test_integration_wins_over_technology_and_its_relations_follow(state, owner, step):
    notes = [f"[{name}|Feature:f] runs on [Algolia|Technology:a]. > f built_with a" for name in ("Search", "Browse")]
    state(owner, *[*notes, "We call [Algolia|Integration:a]."][::step])

    assert claims(owner) == {("Search", "integrates_with", "Algolia"), ("Browse", "integrates_with", "Algolia")}


@pytest.mark.parametrize(("later", "kind"), [("offer annual billing", "Decision"), ("annual billing hurts", "Risk")])
def test_a_hypothesis_stays_the_same_entity_and_keeps_its_relations(state, owner, later, kind):
    state(
        owner, "Maybe [annual billing cuts [churn|Metric:m]|Hypothesis:h]. > h affects m; m measures h", on="2026-01-01"
    )
    hypothesis = find_entities(actor=owner, types=["Hypothesis"]).get()

    mention(state, owner, f"{later}|{kind}", on="2026-02-01")

    settled = get_entity(actor=owner, entity=hypothesis.id)
    assert (settled.id, settled.type, settled.evidence_count) == (hypothesis.id, kind, 2)
    assert {kind for _, kind, _ in claims(owner)} == {"affects", "measures"}


def test_a_doubtful_mention_counts_only_once_another_is_sure(state, owner):
    state(owner, "The [compactor|Component:c-] needs [Redis|Technology:r]. > c- built_with r")
    assert (names(owner), claims(owner)) == ({"Redis"}, set())

    mention(state, owner, "compactor|Component")
    assert claims(owner) == {("compactor", "built_with", "Redis")}


def test_the_description_is_a_defining_sentence_and_goes_with_its_memory(state, owner):
    state(owner, "We restarted [Tiller|Component:t] twice during the night.")
    defining = state(owner, "Hello. [Tiller|Component:t] is the service that plans routes.", on="2020-01-01")
    assert get_entity(actor=owner, entity="tiller").description == "Tiller is the service that plans routes."

    delete_memory(actor=owner, memory_id=defining.id)
    assert get_entity(actor=owner, entity="tiller").description == "We restarted Tiller twice during the night."


def test_a_sentence_that_has_the_name_describes_it_before_one_that_stands_under_it(state, tell, owner):
    state(owner, "Last year we moved billing to [PostgreSQL|Technology:p].", on="2020-01-01")
    reading = Reading(entities=[["PostgreSQL", "Technology"]])
    tell(owner, "Double bookings are our biggest risk.", heading="Use PostgreSQL > Context", reading=reading)

    entity = get_entity(actor=owner, entity="PostgreSQL")
    assert (entity.evidence_count, entity.description) == (2, "Last year we moved billing to PostgreSQL.")


def test_fixes_and_ids_outlive_a_rebuild(state, owner):
    mention(state, owner, "Tiller|Component", "route planner|Component", "Postgres|Technology", "PostgreSQL|Technology")
    make_fix(actor=owner, entity="tiller", same_as="The Route Planner")
    make_fix(actor=owner, entity="Postgres", different_from="PostgreSQL")
    before = {entity.name: entity.id for entity in find_entities(actor=owner)}
    assert before.keys() == {"route planner", "Postgres", "PostgreSQL"}

    assert pipeline.rebuild(owner.workspace.id) == 6
    assert names(owner) == before.keys(), "the old graph keeps serving"
    pipeline.work_until_idle(owner.workspace.id)

    assert {entity.name: entity.id for entity in find_entities(actor=owner)} == before


def test_a_rule_holds_for_every_spelling_of_its_names(state, owner):
    mention(state, owner, "PostgreSQL|Technology", "main stores|Component")

    add_fix(actor=owner, fix=name_rule("main store", "Postgres", same=True)[0])

    assert find_entities(actor=owner).count() == 1


def test_a_doubtful_mention_does_not_settle_a_hypothesis(state, owner):
    mention(state, owner, "ads pay off|Hypothesis", "ads pay off|Hypothesis")
    state(owner, "Perhaps [ads pay off|Decision:d-].")

    assert find_entities(actor=owner).get().type == "Hypothesis"


def test_two_letters_are_not_taken_for_a_component_with_those_initials(state, owner):
    state(owner, "The [logging cluster|Component:l] is slow.", "Each [LC|Component:c] has a size.")

    assert names(owner) == {"logging cluster", "LC"}


def test_an_acronym_joins_its_long_form_whatever_was_read_between_them(state, owner):
    state(
        owner,
        "Use [Elastic File System|Technology:l] ([EFS|Technology:s]). > l depends_on s",
    )

    assert names(owner) == {"Elastic File System"}


def test_another_workspace_finds_nothing_by_name_or_id(state, owner, outsider):
    mention(state, owner, "Tiller|Component")

    for reference in ("Tiller", get_entity(actor=owner, entity="Tiller").id):
        with pytest.raises(NotFoundError):
            get_entity(actor=outsider, entity=reference)
