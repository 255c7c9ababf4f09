-- When did a metric move, and by how much?
-- $metric = recall@3: the metric
-- $by = 0.000001: the least change to list
SELECT started_at, run_id, suite, backend, scale, lag(value) OVER nights AS before, value AS after, after - before AS change
FROM metrics JOIN runs USING (run_id)
WHERE metric = $metric
WINDOW nights AS (PARTITION BY suite, backend, scale ORDER BY started_at)
QUALIFY abs(change) >= $by::DOUBLE
ORDER BY started_at DESC, suite, backend, scale;
