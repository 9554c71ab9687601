from importlib import import_module

from brain.ops.database import run

REBUILD = import_module("memories.migrations.0017_rebuild_vector_indexes").REBUILD


def test_an_upgrade_rebuilds_the_index_of_every_embedding_model(db):
    run("CREATE INDEX embedding_nearest_7 ON memories_embedding USING hnsw ((vector::halfvec(3)) halfvec_ip_ops)")
    files = "SELECT relname, relfilenode FROM pg_class WHERE relname LIKE 'embedding_nearest%'"
    before = run(files)

    run(REBUILD)

    assert set(before).isdisjoint(run(files))
    options = run("SELECT reloptions FROM pg_class WHERE relname LIKE 'embedding_nearest%'")
    assert options == [(["ef_construction=200"],)] * 2
