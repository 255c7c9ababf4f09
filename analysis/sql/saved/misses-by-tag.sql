-- Which kinds of anchor, question or wording are missed?
-- $run: the run (default: the latest)
-- $metric = recall@3: the metric; a case below 1 is a miss
SELECT suite, backend, scale, tag, count(*) AS cases, count(*) FILTER (value < 1) AS misses, round(avg(value), 4) AS mean
FROM (
  SELECT *, unnest(tags) AS tag FROM case_metrics
  WHERE run_id = coalesce($run, latest_run()) AND metric = $metric
)
GROUP BY ALL
HAVING misses > 0
ORDER BY mean, suite, backend, scale, tag;
