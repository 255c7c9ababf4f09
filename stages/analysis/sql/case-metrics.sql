-- Every retrieval metric of every case, from the case records alone: one row per case and metric.
-- `source` names a table or view with the columns of `cases`. Each case is scored within its own row, with no join
-- or grouping, so memory does not grow with the number of cases.

-- A hit matches in the same document. Where both have a byte range it must also hold the evidence: all of it, or
-- 1,024 bytes of evidence that is longer than 2,048.
CREATE OR REPLACE MACRO hit_matches(hit, gold) AS
  hit.document_id = gold.document_id AND CASE
    WHEN hit.start_byte + hit.end_byte + gold.start_byte + gold.end_byte IS NULL THEN true
    WHEN gold.end_byte - gold.start_byte > 2048
      THEN least(hit.end_byte, gold.end_byte) - greatest(hit.start_byte, gold.start_byte) >= 1024
    ELSE hit.start_byte <= gold.start_byte AND gold.end_byte <= hit.end_byte
  END;

CREATE OR REPLACE MACRO share_or_zero(part, whole) AS coalesce(part / nullif(whole, 0), 0)::DOUBLE;

CREATE OR REPLACE MACRO ranks_up_to(ranks, k) AS list_filter(ranks, lambda r: r <= k);

CREATE OR REPLACE MACRO discounted_gain(golds, k) AS
  list_sum([g.grade / log2(g.rank + 1) FOR g IN golds IF g.grade > 0 AND g.rank <= k]);

CREATE OR REPLACE MACRO score_cases(source, min_relevance := 1) AS TABLE
WITH delivered AS (
  -- A case with an error delivered nothing, and so scores zero.
  SELECT run_id, suite, backend, case_id, tags, expected, expected_sessions,
    CASE WHEN error IS NULL THEN observed ELSE [] END AS hits
  FROM query_table(source)
  WHERE kind = 'ranking'
),
ranked AS (
  -- Each gold item has the rank of the first hit that matches it, or NULL.
  SELECT *,
    [{grade: g.relevance, rank: list_position([hit_matches(h, g) FOR h IN hits], true)} FOR g IN expected] AS golds,
    [{grade: grade, rank: i} FOR grade, i IN list_reverse_sort([g.relevance FOR g IN expected])] AS ideal
  FROM delivered
),
judged AS (
  SELECT *,
    len([g FOR g IN golds IF g.grade >= min_relevance]) AS relevant,
    [g.rank FOR g IN golds IF g.grade >= min_relevance AND g.rank IS NOT NULL] AS found,
    list_sort(list_distinct(found)) AS useful_hits
  FROM ranked
),
scored AS (
  SELECT run_id, suite, backend, case_id, tags, unnest(
    flatten([[
      {metric: 'recall@' || k, value: share_or_zero(len(ranks_up_to(found, k)), relevant)},
      {metric: 'precision@' || k, value: len(ranks_up_to(useful_hits, k)) / k},
      {metric: 'hit@' || k, value: if(useful_hits[1] <= k, 1, 0)},
      {metric: 'ndcg@' || k, value: least(1, share_or_zero(discounted_gain(golds, k), discounted_gain(ideal, k)))}
    ] FOR k IN [1, 3, 5, 10, 100]]) || [
      {metric: 'mrr', value: share_or_zero(1, useful_hits[1])},
      {metric: 'map', value: share_or_zero(list_sum([list_position(useful_hits, r) / r FOR r IN found]), relevant)},
      {metric: 'session-hit@1', value: CASE
        WHEN len(expected_sessions) > 0 THEN if(list_contains(expected_sessions, hits[1].session), 1, 0)
      END}
    ], recursive := true)
  FROM judged
)
FROM scored WHERE value IS NOT NULL;
