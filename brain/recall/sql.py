"""The statements of `Store`. Their tables without a prefix are the querysets of `store.tables`.

`LIMIT` inside `LATERAL` bounds the work. It also makes the planner look rows up one by one, even when a fresh import
has left its statistics far from the truth.
"""

# Each statement is planned once, for index look-ups.
PLANNER_OPTIONS = """
SET LOCAL plan_cache_mode = force_generic_plan;
SET LOCAL enable_seqscan = off; SET LOCAL jit = off; SET LOCAL max_parallel_workers_per_gather = 0;
"""

# The wordings, with the keys that find one layer's words: see `memories.models.WORD_KEYS`.
KEYED = "SELECT memory_id, words, word_keys(workspace_id, private_to_id, words) AS keys FROM memories_wording"

STATS = """
SELECT CASE WHEN %(is_large)s THEN %(large)s::bigint
            ELSE (SELECT count(*) FROM (SELECT FROM layer_wordings LIMIT %(large)s) w) END,
       (SELECT occurred_at FROM layer_memories ORDER BY occurred_at DESC LIMIT 1),
       ARRAY(SELECT (SELECT count(*) FROM (SELECT FROM keyed WHERE keys @> ARRAY[key] LIMIT %(common)s) w)
             FROM unnest(word_keys(%(workspace)s, %(user)s, %(words)s::text[])) key),
       CASE WHEN %(is_large)s OR NOT %(has_index)s THEN %(is_large)s
            ELSE (SELECT count(*) > most FROM (SELECT FROM layer_memories LIMIT most + 1) m) END,
       EXISTS (SELECT FROM memories_wording WHERE workspace_id = %(workspace)s AND private_to_id = %(reader)s)
FROM scan_limit s(most)
"""

# For a long list of words of which few exist.
COUNT_AMONG = """
SELECT word, count(*)
FROM (
    SELECT words FROM keyed WHERE keys && word_keys(%(workspace)s, %(user)s, %(words)s::text[]) LIMIT %(common)s
) w, unnest(words) word
WHERE word = ANY(%(words)s::text[]) GROUP BY word
"""

# All of a layer's vectors are measured, and only the nearest are checked. `OFFSET 0` keeps the planner to that order.
SCANNED = """
SELECT * FROM (SELECT * FROM measured OFFSET 0) e WHERE (SELECT true FROM layer_memories WHERE id = memory_id)
LIMIT %(count)s
"""

# The nearest by meaning, those with the most of the rare words, and the nearest in each stretch of time. Matches of
# words are sorted before their memories are looked up, so that only the best are.
SEEDS = """
SELECT memory_id AS id FROM nearest WHERE %(vector)s::halfvec IS NOT NULL AND distance <= -(%(least_cosine)s::float8)
UNION (
    SELECT memory_id FROM (
        SELECT memory_id, sum(rarity) AS rarity
        FROM unnest(%(rare)s::text[], %(rarities)s::float8[]) term(word, rarity), LATERAL (
            SELECT memory_id FROM keyed
            WHERE keys @> word_keys(%(workspace)s, %(user)s, ARRAY[word])
              AND (NOT %(is_filtered)s OR (SELECT true FROM eligible WHERE id = memory_id))
            LIMIT %(common)s
        ) having_it
        GROUP BY memory_id HAVING sum(rarity) >= %(least_rarity)s ORDER BY rarity DESC OFFSET 0
    ) weighed, LATERAL (SELECT occurred_at FROM eligible WHERE id = memory_id LIMIT 1) m
    ORDER BY rarity DESC, occurred_at DESC, memory_id LIMIT %(by_words)s
) UNION (
    SELECT id FROM unnest(%(since)s::float8[], %(until)s::float8[]) stretch(since, until), LATERAL (
        SELECT id FROM (
            SELECT id FROM layer_memories WHERE occurred_at BETWEEN to_timestamp(since) AND to_timestamp(until)
            ORDER BY occurred_at DESC LIMIT 600
        ) m, LATERAL (SELECT vector FROM memories_embedding WHERE memory_id = m.id AND model = %(model)s LIMIT 1) e
        ORDER BY vector <#> %(vector)s::halfvec, id LIMIT %(by_time)s
    ) in_time
)
"""

GIVEN = "SELECT unnest(%(ids)s::uuid[]) AS id"

# The fields of `Candidate`, for the ids in `found`. Rows that belong to a visible memory are as visible as it is.
DESCRIBE = """
SELECT m.id::text, date_part('epoch', m.occurred_at), m.episode,
       ARRAY(SELECT id::text FROM eligible
             WHERE m.episode <> '' AND NOT episode = '' AND episode = m.episode AND created_at < m.created_at
             ORDER BY created_at DESC LIMIT 2),
       m.heading, substr(m.text, 1, 1500), CASE WHEN octet_length(m.text) > 1500 THEN md5(m.text) END,
       CASE WHEN m.passage_id IS NULL AND m.original_author = '' THEN m.author_id END,
       ARRAY(SELECT target_id::text FROM edges WHERE source_id = m.id AND type = 'corroborates' LIMIT 12),
       m.importance, m.confidence, m.basis, m.authority,
       (SELECT value FROM memories_strength WHERE memory_id = m.id), m.status = 'superseded',
       -(vector <#> %(vector)s::halfvec), substr(halfvec_send(vector), 5), e.word_bits,
       ARRAY(SELECT word FROM unnest(%(words)s::text[]) word WHERE word = ANY(w.words)), cardinality(w.words),
       w.speaker, w.names, w.asks, nullif(w.periods, '[]'),
       (SELECT array_agg(ARRAY[entity_id, type, surface]) FROM (
            SELECT (SELECT entity_id::text FROM graph_name WHERE id = name_id), type, surface
            FROM graph_mention WHERE memory_id = m.id ORDER BY start LIMIT 24
        ) mention WHERE entity_id IS NOT NULL),
       (SELECT array_agg(ARRAY[
            (SELECT entity_id::text FROM graph_name WHERE id = s.source_name_id), type,
            (SELECT entity_id::text FROM graph_name WHERE id = s.target_name_id),
            (valid_to IS NOT NULL)::text
        ]) FROM (SELECT * FROM graph_statement WHERE memory_id = m.id ORDER BY id LIMIT 24) s)
FROM found
CROSS JOIN LATERAL (SELECT * FROM eligible WHERE id = found.id LIMIT 1) m
CROSS JOIN LATERAL (SELECT * FROM memories_wording WHERE memory_id = m.id LIMIT 1) w
LEFT JOIN LATERAL (
    SELECT vector, word_bits FROM memories_embedding WHERE memory_id = m.id AND model = %(model)s LIMIT 1
) e ON true
ORDER BY m.occurred_at DESC, m.created_at DESC
"""

# The entities that too many memories mention for them to connect any. Filters may leave few of those memories.
HUBS = """
SELECT entity FROM unnest(%(entities)s::uuid[]) entity
WHERE NOT %(is_filtered)s AND (SELECT evidence_count FROM entities WHERE id = entity LIMIT 1) > %(hub)s
"""

# The hubs; the two memories after each that is `followed`; those that mention another entity, or have a word of its
# name, up to a few more than a hub has; and those that an edge joins to an anchor.
AROUND = """
SELECT 'hub', entity::text, '{}'::text[] FROM hubs
UNION ALL
SELECT 'episode', m.id::text, ARRAY(
    SELECT id::text FROM eligible
    WHERE NOT episode = '' AND episode = m.episode AND created_at > m.created_at ORDER BY created_at LIMIT 2
) FROM memories_memory m WHERE id = ANY(%(followed)s::uuid[])
UNION ALL
SELECT way, start, CASE WHEN cardinality(ids) > %(hub)s AND NOT %(is_filtered)s THEN ids::text[] ELSE ARRAY(
    SELECT memory_id::text FROM unnest(ids) memory_id,
    LATERAL (SELECT occurred_at FROM eligible WHERE id = memory_id LIMIT 1) m
    ORDER BY occurred_at DESC, memory_id
) END FROM (
    SELECT 'entity', entity::text, ARRAY(
        SELECT DISTINCT memory_id FROM (
            SELECT memory_id FROM graph_name name, LATERAL (
                SELECT memory_id FROM mentions WHERE name_id = name.id LIMIT 2 * %(hub)s
            ) mention WHERE entity_id = entity LIMIT 2 * %(hub)s
        ) mention
    ) FROM unnest(%(entities)s::uuid[]) entity WHERE entity NOT IN (TABLE hubs)
    UNION ALL
    SELECT 'word', word, ARRAY(
        SELECT memory_id FROM keyed
        WHERE keys && (word_keys(%(workspace)s, NULL, ARRAY[word]) || word_keys(%(workspace)s, %(user)s, ARRAY[word]))
        LIMIT %(hub)s + 1
    ) FROM unnest(%(words)s::text[], %(named_by_words)s::uuid[]) name(word, entity) WHERE entity NOT IN (TABLE hubs)
    OFFSET 0
) having_it(way, start, ids)
UNION ALL
SELECT type, anchor::text, ARRAY[other::text] FROM unnest(%(anchors)s::uuid[]) anchor, LATERAL (
    SELECT type, CASE source_id WHEN anchor THEN target_id ELSE source_id END AS other FROM edges
    WHERE anchor IN (source_id, target_id) AND type = ANY(%(edges)s) ORDER BY weight DESC, other LIMIT 6
) edge
"""

ENDED = """
SELECT source_id::text, target_id::text, type, coalesce(date_part('epoch', since), 0), date_part('epoch', valid_to),
       ARRAY(SELECT id::text FROM unnest(memories) id WHERE id = ANY(%(ids)s::uuid[]))
FROM relations WHERE valid_to <= %(now)s AND row = ANY(ARRAY(
    SELECT row FROM graph_relation WHERE memories && %(ids)s::uuid[] AND valid_to IS NOT NULL
)) ORDER BY valid_to DESC, id
"""

HELD = "SELECT * FROM in_time r WHERE NOT %(is_filtered)s OR EXISTS (SELECT FROM filtered WHERE id = ANY(r.memories))"

RELATIONS_OF = """
SELECT * FROM relations WHERE row = ANY(ARRAY(
    SELECT row FROM unnest(%(sources)s::uuid[]) entity, LATERAL (
        SELECT row FROM held WHERE source_id = entity AND type = ANY(%(types)s)
        ORDER BY since DESC NULLS LAST, id LIMIT %(most)s
    ) newest
    UNION ALL
    SELECT row FROM unnest(%(targets)s::uuid[]) entity, LATERAL (
        SELECT row FROM held WHERE target_id = entity AND type = ANY(%(types)s)
        ORDER BY since DESC NULLS LAST, id LIMIT %(most)s
    ) newest
))
ORDER BY since DESC NULLS LAST, id LIMIT %(most)s
"""

RELATIONS_STATED_BY = """
SELECT * FROM held WHERE row = ANY(ARRAY(SELECT row FROM graph_relation WHERE memories && %(memories)s::uuid[]))
ORDER BY since DESC NULLS LAST, id LIMIT %(most)s
"""
