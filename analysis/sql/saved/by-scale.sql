-- How do quality and cost change as the store grows?
-- $run: the run (default: the latest)
SELECT suite, backend, metric,
  max(value) FILTER (scale = '10k') AS "10k",
  max(value) FILTER (scale = '100k') AS "100k",
  max(value) FILTER (scale = '1m') AS "1m"
FROM metrics
WHERE run_id = coalesce($run, latest_run()) AND scale IS NOT NULL
  AND (metric = 'recall@3' OR NOT (contains(metric, '@') OR metric = 'map'))
GROUP BY ALL
ORDER BY suite, metric, backend;
