-- On which cases does the baseline do better than a backend under test?
-- $run: the run (default: the latest)
-- $metric = mrr: the metric
-- $baseline = sqlite: the backend to measure against
SELECT suite, backend, scale, case_id, value,
  max(value) FILTER (backend = $baseline) OVER (PARTITION BY suite, scale, case_id) AS baseline, tags
FROM case_metrics
WHERE run_id = coalesce($run, latest_run()) AND metric = $metric
QUALIFY baseline > value + 1e-9
ORDER BY value - baseline, suite, backend, scale, case_id;
