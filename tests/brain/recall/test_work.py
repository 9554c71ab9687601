"""How many rows a recall reads, before the planner's statistics have caught up with an import."""

from itertools import combinations

from django.db import connection

from memories.models import Edge, EdgeType


def edges_read():
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'memories_edge'"
        )
        return cursor.fetchone()[0]


def test_a_candidate_does_not_read_all_the_edges_of_a_fresh_workspace(write, ask, owner):
    memories = write(owner, *(f"Invoice {number} was paid late." for number in range(40)))
    edges = Edge.objects.bulk_create(
        Edge(source=source, target=target, type=EdgeType.TOPICAL, workspace=owner.workspace)
        for source, target in combinations(memories, 2)
    )
    before = edges_read()
    assert len(ask(owner, "Which invoice was late?")) == 10
    assert 0 < edges_read() - before < 2 * len(edges)
