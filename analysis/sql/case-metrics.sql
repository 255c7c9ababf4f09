-- Every metric of every case, from the case records alone: one row per case and metric.
-- `source` names a table or view with the columns of `cases`. Each case is scored within its own row, with no join
-- or grouping, so memory does not grow with the number of cases.

-- A hit matches in the same document. Where both have a byte range it must also hold the evidence: all of it, or
-- 1,024 bytes of evidence that is longer than 2,048. It also matches any evidence in another of its sources.
CREATE OR REPLACE MACRO hit_matches(hit, gold) AS CASE
  WHEN hit.document_id IS DISTINCT FROM gold.document_id THEN coalesce(list_contains(hit.sources, gold.document_id), false)
  WHEN hit.start_byte + hit.end_byte + gold.start_byte + gold.end_byte IS NULL THEN true
  WHEN gold.end_byte - gold.start_byte > 2048
    THEN least(hit.end_byte, gold.end_byte) - greatest(hit.start_byte, gold.start_byte) >= 1024
  ELSE hit.start_byte <= gold.start_byte AND gold.end_byte <= hit.end_byte
END;

CREATE OR REPLACE MACRO share_or_zero(part, whole) AS coalesce(part / nullif(whole, 0), 0)::DOUBLE;

CREATE OR REPLACE MACRO ranks_up_to(ranks, k) AS list_filter(ranks, lambda r: r <= k);

CREATE OR REPLACE MACRO discounted_gain(golds, k) AS
  list_sum([g.grade / log2(g.rank + 1) FOR g IN golds IF g.grade > 0 AND g.rank <= k]);

-- LongMemEval's nDCG has no grades, and does not discount the second rank. `ranks` are those found, of `wanted` items.
CREATE OR REPLACE MACRO ndcg_any(ranks, wanted, k) AS least(1, share_or_zero(
  list_sum([1 / greatest(1, log2(r::DOUBLE)) FOR r IN ranks_up_to(ranks, k)]),
  list_sum([1 / greatest(1, log2(r::DOUBLE)) FOR r IN generate_series(1, least(wanted, k))])
));

CREATE OR REPLACE MACRO one_if(condition) AS if(condition, 1, 0)::DOUBLE;

CREATE OR REPLACE MACRO sessions_of(hit) AS list_filter([hit.session] || coalesce(hit.sessions, []), lambda s: s IS NOT NULL);

-- A hit of no known session, which is NULL here, takes a place of its own.
CREATE OR REPLACE MACRO count_sessions(sessions) AS list_unique(sessions)::BIGINT + len(sessions) - list_count(sessions);

CREATE OR REPLACE MACRO judge_rankings(source, min_relevance) AS TABLE
WITH delivered AS (
  -- A case with an error delivered nothing, and so scores zero.
  SELECT run_id, suite, backend, scale, case_id, tags, expected, expected_sessions, extra_metrics, figures,
    error IS NULL AS answered, if(answered, observed, []) AS hits, digest IS NOT NULL AS has_digest,
    len(expected) > 0 OR digest IS NULL AS has_gold, coalesce(answers, 0) > 0 AS has_answers,
    coalesce(forbidden, []) AS forbidden, coalesce(expects_nothing, false) AS expects_nothing
  FROM query_table(source)
  WHERE kind = 'ranking'
),
ranked AS (
  -- Each gold item has the rank of the first hit that matches it, or NULL.
  SELECT *,
    [{grade: g.relevance, rank: list_position([hit_matches(h, g) FOR h IN hits], true)} FOR g IN expected] AS golds,
    [{grade: grade, rank: i} FOR grade, i IN list_reverse_sort([g.relevance FOR g IN expected])] AS ideal,
    CASE
      WHEN len(expected_sessions) = 0 THEN []
      WHEN list_count([h.sessions FOR h IN hits]) = 0 THEN [h.session FOR h IN hits]
      ELSE flatten([if(len(sessions_of(h)) > 0, sessions_of(h), [NULL]) FOR h IN hits])
    END AS met
  FROM delivered
)
SELECT * EXCLUDE (met),
  len([g FOR g IN golds IF g.grade >= min_relevance]) AS relevant,
  [g.rank FOR g IN golds IF g.grade >= min_relevance AND g.rank IS NOT NULL] AS found,
  list_sort(list_distinct(found)) AS useful_hits,
  len(list_distinct(expected_sessions)) AS gold_sessions,
  list_sort([count_sessions(met[:place]) FOR place IN list_distinct([list_position(met, s) FOR s IN expected_sessions])]) AS found_sessions,
  list_position([h.holds_answer FOR h IN hits], true) AS answer_rank,
  list_position([h.shows_answer FOR h IN hits], true) AS snippet_rank,
  CASE WHEN len(forbidden) > 0
    THEN list_position([list_has_any([h.document_id] || coalesce(h.sources, []), forbidden) FOR h IN hits], true)
  END AS forbidden_rank,
  [h.tokens FOR h IN hits] AS tokens
FROM ranked;

CREATE OR REPLACE MACRO at_usual_cutoffs(families) AS
  flatten([[family || '@' || k FOR k IN [1, 3, 5, 10, 100]] FOR family IN families]);

-- A record without a digest is of a TREC file or of format 1, and has only the first of these unless asked for more.
CREATE OR REPLACE MACRO usual_metrics(has_digest) AS
  at_usual_cutoffs(['recall', 'precision', 'hit', 'ndcg']) || ['mrr', 'map', 'session-hit@1'] || if(
    has_digest,
    at_usual_cutoffs(['answer-hit', 'snippet-hit', 'session-hit', 'session-recall-all', 'forbidden', 'returned-tokens'])
      || ['abstention'],
    []
  );

-- A case's labels decide which metrics it has, so that a backend cannot take it out of one.
CREATE OR REPLACE MACRO score_rankings(source, min_relevance, extra) AS TABLE
WITH asked AS (
  SELECT * EXCLUDE (hits, expected), len(hits) AS hit_count,
    unnest(list_distinct(
      usual_metrics(has_digest) || coalesce(extra_metrics, []) || extra || [f.metric FOR f IN coalesce(figures, [])]
    )) AS metric
  FROM judge_rankings(source, min_relevance)
),
named AS (
  SELECT *, split_part(metric, '@', 1) AS family, try_cast(split_part(metric, '@', 2) AS INTEGER) AS k FROM asked
)
SELECT run_id, suite, backend, scale, case_id, tags, metric,
  CASE
    WHEN contains(family, ':') THEN [f.value FOR f IN figures IF f.metric = family][1]
    WHEN family = 'mrr' AND has_gold THEN share_or_zero(1, useful_hits[1])
    WHEN family = 'map' AND has_gold
      THEN share_or_zero(list_sum([list_position(useful_hits, r) / r FOR r IN found]), relevant)
    WHEN family = 'abstention' AND expects_nothing THEN one_if(answered AND hit_count = 0)
    WHEN k IS NULL OR k NOT BETWEEN 1 AND 100 THEN NULL
    WHEN family = 'recall' AND has_gold THEN share_or_zero(len(ranks_up_to(found, k)), relevant)
    WHEN family = 'precision' AND has_gold THEN len(ranks_up_to(useful_hits, k)) / k
    WHEN family = 'hit' AND has_gold THEN one_if(useful_hits[1] <= k)
    WHEN family = 'ndcg' AND has_gold THEN least(1, share_or_zero(discounted_gain(golds, k), discounted_gain(ideal, k)))
    WHEN family = 'recall-all' AND has_gold THEN one_if(len(found) = relevant AND useful_hits[-1] <= k)
    WHEN family = 'ndcg-any' AND has_gold THEN ndcg_any(found, relevant, k)
    WHEN family = 'answer-hit' AND has_answers THEN one_if(answer_rank <= k)
    WHEN family = 'snippet-hit' AND has_answers THEN one_if(snippet_rank <= k)
    WHEN family = 'session-hit' AND gold_sessions > 0 THEN one_if(found_sessions[1] <= k)
    WHEN family = 'session-recall-all' AND gold_sessions > 0 THEN one_if(found_sessions[gold_sessions] <= k)
    WHEN family = 'session-ndcg-any' AND gold_sessions > 0 THEN ndcg_any(found_sessions, gold_sessions, k)
    -- A backend that is down must not pass for one that returns nothing stale.
    WHEN family = 'forbidden' AND len(forbidden) > 0 THEN one_if(NOT answered OR forbidden_rank <= k)
    WHEN family = 'returned-tokens' AND has_digest AND answered AND scale IS NULL THEN coalesce(list_sum(tokens[:k]), 0)
  END::DOUBLE AS value,
  CASE WHEN family IN ('forbidden', 'returned-tokens') THEN 'cost' WHEN family LIKE 'reported:%' THEN 'value' END AS measure
FROM named;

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
-- `extra` names metrics at other cutoffs, such as ['recall@7'].
CREATE OR REPLACE MACRO score_cases(source, min_relevance := 1, extra := []::VARCHAR[]) AS TABLE
SELECT * EXCLUDE (measure), 'mean' AS total, measure FROM score_rankings(source, min_relevance, extra) WHERE value IS NOT NULL
UNION ALL BY NAME
FROM score_checks(source);

-- How a backend served the cases of suites and data sets, in the columns of `score_cases`. An error's time is no latency.
CREATE OR REPLACE MACRO score_service(source) AS TABLE
SELECT * FROM (
  SELECT run_id, suite, backend, scale, case_id, tags, unnest([
    {metric: 'error-rate', value: one_if(error IS NOT NULL), total: 'mean', measure: 'cost'},
    {metric: 'latency-p50-ms', value: if(error IS NULL, latency_ms, NULL), total: 'p50', measure: 'latency'},
    {metric: 'latency-p95-ms', value: if(error IS NULL, latency_ms, NULL), total: 'p95', measure: 'latency'}
  ], recursive := true)
  FROM query_table(source)
  WHERE digest IS NOT NULL
)
WHERE value IS NOT NULL;

-- An aggregate for any `total`, which must be among the grouped columns. Percentiles are by nearest rank.
CREATE OR REPLACE MACRO total_of(total, value) AS CASE total
  WHEN 'sum' THEN fsum(value)
  WHEN 'max' THEN max(value)
  WHEN 'mean' THEN favg(value)
  ELSE list_sort(list(value) FILTER (total LIKE 'p%'))[ceil(count(*) * total[2:]::INTEGER / 100)::BIGINT]
END;

-- 1 where more is better, -1 where less is, and 0 for times and sizes. Most metrics of a ranking have no measure.
CREATE OR REPLACE MACRO direction(measure) AS CASE
  WHEN measure IN ('value', 'latency') THEN 0
  WHEN measure IN ('unequal', 'over', 'missing', 'extra', 'cost') THEN -1
  ELSE 1
END;

-- One row per case. A ranking passes if its first hit is relevant and its first three hold all the evidence, or three
-- items of it. Without gold, its first hit must hold an answer, or else be of a gold session, or else be none at all.
-- None of its first three may be forbidden. A check passes if it has no error and is flawless by each rule that has a flawless value.
CREATE OR REPLACE MACRO judge_cases(source) AS TABLE
SELECT run_id, suite, backend, scale, case_id, tags, 'ranking' AS kind,
  CASE WHEN has_gold THEN useful_hits[1] WHEN has_answers THEN answer_rank ELSE found_sessions[1] END AS first_rank,
  coalesce(if(
    expects_nothing, answered AND len(hits) = 0, first_rank = 1 AND len(ranks_up_to(found, 3)) >= least(relevant, 3)
  ), false) AND coalesce(forbidden_rank > 3, true) AS passed,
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
