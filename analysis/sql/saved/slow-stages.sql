-- Where did a run spend its time, and is that usual?
-- $run: the run (default: the latest)
WITH stages AS (
  SELECT run_id, stage, backend, scale, sum(milliseconds) / 1000 AS took FROM timings WHERE operation IS NULL GROUP BY ALL
)
SELECT stage, backend, scale, round(took, 1) AS seconds,
  round(median(took) OVER (PARTITION BY stage, backend, scale), 1) AS usual_seconds,
  round(100 * took / sum(took) OVER (PARTITION BY run_id), 1) AS percent_of_run
FROM stages
QUALIFY run_id = coalesce($run, latest_run())
ORDER BY took DESC;
