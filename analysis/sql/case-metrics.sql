-- Every metric of every case, from the case records alone: one row per case and metric.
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

CREATE OR REPLACE MACRO judge_rankings(source, min_relevance) AS TABLE
WITH delivered AS (
  -- A case with an error delivered nothing, and so scores zero.
  SELECT run_id, suite, backend, scale, case_id, tags, expected, expected_sessions,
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
)
SELECT *,
  len([g FOR g IN golds IF g.grade >= min_relevance]) AS relevant,
  [g.rank FOR g IN golds IF g.grade >= min_relevance AND g.rank IS NOT NULL] AS found,
  list_sort(list_distinct(found)) AS useful_hits
FROM ranked;

CREATE OR REPLACE MACRO score_rankings(source, min_relevance) AS TABLE
WITH scored AS (
  SELECT run_id, suite, backend, scale, case_id, tags, unnest(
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
  FROM judge_rankings(source, min_relevance)
)
FROM scored WHERE value IS NOT NULL;

CREATE OR REPLACE MACRO fact_named(facts, name) AS
  json_extract(facts, '/' || replace(replace(name, '~', '~0'), '/', '~1'));

CREATE OR REPLACE MACRO as_number(fact) AS
  CASE WHEN json_type(fact) IN ('BIGINT', 'UBIGINT', 'DOUBLE') THEN fact::DOUBLE END;

CREATE OR REPLACE MACRO as_list(fact) AS
  CASE WHEN json_type(fact) = 'ARRAY' THEN [coalesce(item::VARCHAR, 'null') FOR item IN json_extract(fact, '$[*]')] END;

-- A check carries its rules. One applies by the case's tags and expected facts, never by what was observed.
CREATE OR REPLACE MACRO score_checks(source) AS TABLE
WITH ruled AS (
  SELECT run_id, suite, backend, scale, case_id, tags, expected_facts, observed_facts, latency_ms, error,
    unnest(rules, recursive := true)
  FROM query_table(source)
  WHERE kind = 'check'
),
compared AS (
  SELECT *,
    fact_named(expected_facts, fact) AS wanted,
    fact_named(observed_facts, fact) AS seen,
    list_bool_and([
      fact_named(expected_facts, name)::VARCHAR IS NOT DISTINCT FROM fact_named(observed_facts, name)::VARCHAR
        AND list_contains(json_keys(observed_facts), name)
      FOR name IN if(fact IS NULL, json_keys(expected_facts), [fact])
    ]) IS TRUE AS same,
    list_distinct(as_list(wanted)) AS gold,
    as_list(seen)[1:coalesce(k, -1)] AS given,
    CASE WHEN gold IS NOT NULL AND given IS NOT NULL THEN len(list_intersect(gold, given)) END AS found
  FROM ruled
  WHERE (tag IS NULL OR list_contains(tags, tag))
    AND (fact IS NULL OR measure = 'value' OR list_contains(json_keys(expected_facts), fact))
)
SELECT run_id, suite, backend, scale, case_id, tags, metric, coalesce(CASE WHEN error IS NULL THEN CASE measure
    WHEN 'equal' THEN same::DOUBLE
    WHEN 'unequal' THEN (NOT same)::DOUBLE
    WHEN 'within' THEN (as_number(seen) <= as_number(wanted))::DOUBLE
    WHEN 'over' THEN (as_number(seen) > as_number(wanted))::DOUBLE
    WHEN 'saved' THEN CASE WHEN as_number(wanted) > 0 THEN 1 - as_number(seen) / as_number(wanted) END
    WHEN 'recall' THEN share_or_zero(found, len(gold))
    WHEN 'precision' THEN share_or_zero(found, coalesce(k, len(given)))
    WHEN 'missing' THEN len(gold) - found
    WHEN 'extra' THEN CASE WHEN found IS NOT NULL THEN len([item FOR item IN given IF NOT list_contains(gold, item)]) END
    WHEN 'value' THEN if(json_type(seen) = 'BOOLEAN', (seen::VARCHAR = 'true')::DOUBLE, as_number(seen))
    WHEN 'latency' THEN latency_ms
  END END, if_failed) AS value, total, measure
FROM compared;

-- `total` says how the values of a suite's cases become its metric: 'mean', 'sum' or 'max'.
CREATE OR REPLACE MACRO score_cases(source, min_relevance := 1) AS TABLE
SELECT *, 'mean' AS total FROM score_rankings(source, min_relevance)
UNION ALL BY NAME
FROM score_checks(source);

-- 1 where more is better, -1 where less is, and 0 for times and sizes. A ranking's metrics have no measure.
CREATE OR REPLACE MACRO direction(measure) AS CASE
  WHEN measure IN ('value', 'latency') THEN 0
  WHEN measure IN ('unequal', 'over', 'missing', 'extra') THEN -1
  ELSE 1
END;

-- One row per case. A ranking passes if its first hit is relevant and its first three hold all the evidence, or three
-- items of it. A check passes if it has no error and is flawless by each rule that has a flawless value.
CREATE OR REPLACE MACRO judge_cases(source) AS TABLE
SELECT run_id, suite, backend, scale, case_id, tags, 'ranking' AS kind, useful_hits[1] AS first_rank,
  coalesce(first_rank = 1 AND len(ranks_up_to(found, 3)) >= least(relevant, 3), false) AS passed,
  NULL::VARCHAR[] AS missed
FROM judge_rankings(source, 1)
UNION ALL
SELECT run_id, suite, backend, scale, case_id, any_value(tags), 'check', NULL, NOT bool_or(flawed),
  list(metric ORDER BY metric) FILTER (flawed AND metric IS NOT NULL)
FROM (
  SELECT run_id, suite, backend, scale, case_id, tags, NULL AS metric, error IS NOT NULL AS flawed
  FROM query_table(source) WHERE kind = 'check'
  UNION ALL
  SELECT run_id, suite, backend, scale, case_id, tags, metric, true
  FROM score_checks(source)
  WHERE if(direction(measure) < 0, value > 0, measure IN ('equal', 'within', 'recall') AND value < 1)
)
GROUP BY run_id, suite, backend, scale, case_id;
