-- What each gate reads: a metric of one suite on one backend, and perhaps only the cases with one tag.
CREATE TABLE readings (gate VARCHAR, suite VARCHAR, backend VARCHAR, scale VARCHAR, metric VARCHAR, tag VARCHAR);

-- For each gate on a drop or a rise, the value that each case had in a reference run. `case_id` is the case's id now.
CREATE TABLE reference_values (gate VARCHAR, run_id VARCHAR, case_id VARCHAR, value DOUBLE);

-- Each case's value for each gate that reads it. `erred` marks a value that stands in for an answer which never came.
CREATE MACRO gate_values(source) AS TABLE
WITH gated AS NOT MATERIALIZED (
  FROM query_table(source) AS c
  SEMI JOIN readings AS r ON r.suite = c.suite AND r.backend = c.backend AND r.scale IS NOT DISTINCT FROM c.scale
),
-- Records of version 1 have errors and times too, though no digest.
served AS NOT MATERIALIZED (SELECT * REPLACE (coalesce(digest, '') AS digest) FROM gated),
scored AS (FROM score_cases('gated', extra := getvariable('gated_metrics')) UNION ALL BY NAME FROM score_service('served'))
SELECT gate, s.case_id, value, total, error IS NOT NULL AND s.metric <> 'error-rate' AS erred
FROM scored AS s
JOIN readings AS r ON r.suite = s.suite AND r.backend = s.backend AND r.scale IS NOT DISTINCT FROM s.scale
  AND r.metric = s.metric AND (tag IS NULL OR list_contains(s.tags, tag))
JOIN gated AS c ON c.suite = s.suite AND c.backend = s.backend AND c.scale IS NOT DISTINCT FROM s.scale
  AND c.case_id = s.case_id;
