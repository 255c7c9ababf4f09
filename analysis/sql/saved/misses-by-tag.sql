-- Which kinds of anchor, question or wording are missed?
-- $run: the run (default: the latest)
-- $metric = recall@3: the metric; a case below 1 is a miss
SELECT suite, backend, scale, tag, count(*) AS cases, count(*) FILTER (value < 1) AS misses, round(avg(value), 4) AS mean,
  count(error) AS errors
FROM (
  SELECT m.*, error, unnest(m.tags) AS tag
  FROM case_metrics AS m
  LEFT JOIN (FROM cases WHERE error IS NOT NULL) AS e ON e.run_id = m.run_id AND e.suite = m.suite AND e.backend = m.backend
    AND e.scale IS NOT DISTINCT FROM m.scale AND e.case_id = m.case_id
  WHERE m.run_id = coalesce($run, latest_run()) AND metric = $metric
)
GROUP BY ALL
HAVING misses > 0
ORDER BY mean, suite, backend, scale, tag;
