from django.contrib.postgres.indexes import OpClass
from django.db import migrations, models
from django.db.models.functions import Cast
from pgvector.django import HalfVectorField, HnswIndex

# `brain reembed` makes an index for each further model. The build is many times slower once it outgrows its memory.
REBUILD = """
SET LOCAL maintenance_work_mem = '512MB'; SET LOCAL max_parallel_maintenance_workers = 0;
DO $$ DECLARE nearest regclass; BEGIN
    FOR nearest IN
        SELECT indexrelid FROM pg_index
        WHERE indrelid = 'memories_embedding'::regclass AND pg_get_indexdef(indexrelid) LIKE '% USING hnsw %'
    LOOP
        EXECUTE format('ALTER INDEX %s SET (ef_construction = 200)', nearest);
        EXECUTE format('REINDEX INDEX %s', nearest);
    END LOOP;
END $$
"""


class Migration(migrations.Migration):
    dependencies = [("memories", "0016_private_passages")]

    operations = [
        migrations.RunSQL(
            [REBUILD],
            migrations.RunSQL.noop,
            state_operations=[
                migrations.RemoveIndex("embedding", "embedding_nearest"),
                migrations.AddIndex(
                    "embedding",
                    HnswIndex(
                        OpClass(Cast("vector", HalfVectorField(dimensions=384)), "halfvec_ip_ops"),
                        name="embedding_nearest",
                        condition=models.Q(model="e5-small-v2", private_to=None),
                        ef_construction=200,
                    ),
                ),
            ],
        )
    ]
