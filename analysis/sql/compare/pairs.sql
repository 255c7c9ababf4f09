-- Each metric of each case in both runs. `gain` is positive where the case got better.
CREATE TABLE pairs AS
SELECT b.suite, b.backend, b.scale, b.case_id, b.metric, b.total, direction(b.measure) AS direction,
  a.value AS before, b.value AS after, round(b.value - a.value, 12) AS difference, difference * direction AS gain
FROM score_cases('before_cases') AS a
JOIN score_cases('after_cases') AS b
  ON a.suite = b.suite AND a.backend = b.backend AND a.scale IS NOT DISTINCT FROM b.scale
  AND a.case_id = b.case_id AND a.metric = b.metric
SEMI JOIN wanted ON wanted.suite = b.suite AND wanted.backend = b.backend AND wanted.scale IS NOT DISTINCT FROM b.scale
WHERE $metric IS NULL OR b.metric = $metric;
