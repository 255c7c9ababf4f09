-- Which gates failed when they were last decided, and since when?
WITH decided AS (
  SELECT id, backend, scale, run_id, started_at, gates.status, value, threshold, reason,
    max(started_at) FILTER (gates.status = 'pass') OVER (PARTITION BY id, backend, scale) AS last_passed
  FROM gates JOIN runs USING (run_id)
  WHERE gates.status <> 'not-measured'
)
SELECT id, backend, scale, arg_min(run_id, started_at) AS failing_since, count(*) AS runs,
  arg_max(value, started_at) AS value, arg_max(threshold, started_at) AS threshold, last_passed,
  arg_max_null(reason, started_at) AS reason
FROM decided
WHERE last_passed IS NULL OR started_at > last_passed
GROUP BY ALL
ORDER BY id, backend, scale;
