-- How fast were the searches, run by run?
-- $runs = 30: how many of the latest runs to look at
WITH recent AS (SELECT run_id, started_at FROM runs ORDER BY started_at DESC LIMIT $runs::INTEGER)
SELECT suite, backend, scale, started_at, run_id, count(*) AS cases,
  round(quantile_disc(latency_ms, 0.5), 2) AS p50_ms, round(quantile_disc(latency_ms, 0.95), 2) AS p95_ms,
  round(max(latency_ms), 2) AS max_ms
FROM cases JOIN recent USING (run_id)
WHERE kind = 'ranking'
GROUP BY ALL
ORDER BY suite, backend, scale, started_at;
