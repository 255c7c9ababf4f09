-- Each metric of each paired case in both runs, under the case's later id. `gain` is positive where the case got better.
-- A case that erred in either run is in the error rate alone. Errors, times and tokens do not make a case worse, unless
-- $metric names one of them. $extra lists metrics at other cutoffs.
CREATE TABLE pairs AS
WITH before_served AS (SELECT * REPLACE (coalesce(digest, '') AS digest) FROM before_cases),
a AS (
  FROM score_cases('before_cases', extra := $extra::JSON::VARCHAR[]) UNION ALL BY NAME FROM score_service('before_served')
),
b AS (
  FROM score_cases('after_cases', extra := $extra::JSON::VARCHAR[]) UNION ALL BY NAME FROM score_service('after_cases')
)
SELECT b.suite, b.backend, b.scale, b.case_id, p.tags, b.metric, b.total,
  $metric IS NOT NULL OR NOT regexp_matches(b.metric, '^(error-rate$|latency-p|returned-tokens@)') AS decides,
  CASE
    WHEN b.total LIKE 'p%' AND decides THEN -1
    WHEN decides OR b.metric = 'error-rate' THEN direction(b.measure)
    ELSE 0
  END AS direction,
  a.value AS before, b.value AS after, round(b.value - a.value, 12) AS difference, difference * direction AS gain
FROM case_pairs AS p
JOIN a ON a.suite = p.suite AND a.backend = p.backend AND a.scale IS NOT DISTINCT FROM p.scale AND a.case_id = before_id
JOIN b ON b.suite = p.suite AND b.backend = p.backend AND b.scale IS NOT DISTINCT FROM p.scale AND b.case_id = after_id
  AND a.metric = b.metric
WHERE state = 'paired' AND ($metric IS NULL OR b.metric = $metric)
  AND (coalesce(before_error, after_error) IS NULL OR b.metric = 'error-rate');
