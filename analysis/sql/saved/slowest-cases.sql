-- Which searches were slowest?
-- $run: the run (default: the latest)
-- $top = 20: how many to list
SELECT suite, backend, scale, case_id, round(latency_ms, 2) AS latency_ms, tags, error
FROM cases
WHERE run_id = coalesce($run, latest_run()) AND kind = 'ranking'
ORDER BY cases.latency_ms DESC, case_id
LIMIT $top::INTEGER;
