-- When did a metric move, and by how much?
-- $metric = recall@3: the metric
-- $by = 0.000001: the least change to list
-- A case that erred scores zero, so a move may be an outage or the end of one: see the two error rates.
WITH nightly AS (
  SELECT run_id, suite, backend, scale, any_value(value) FILTER (metric = $metric) AS value,
    any_value(value) FILTER (metric = 'error-rate') AS error_rate
  FROM metrics
  GROUP BY ALL
)
SELECT started_at, run_id, suite, backend, scale, lag(value) OVER nights AS before, value AS after, after - before AS change,
  lag(nightly.error_rate) OVER nights AS error_rate_before, error_rate, revision
FROM nightly JOIN runs USING (run_id)
WHERE value IS NOT NULL
WINDOW nights AS (PARTITION BY suite, backend, scale ORDER BY started_at)
QUALIFY abs(change) >= $by::DOUBLE
ORDER BY started_at DESC, suite, backend, scale;
