-- How has a gate fared, run by run?
-- $gate: the start of its id (default: every gate)
SELECT id, backend, scale, started_at, run_id, gates.status, value, threshold, cases
FROM gates JOIN runs USING (run_id)
WHERE starts_with(id, coalesce($gate, '')) AND gates.status <> 'not-measured'
ORDER BY id, backend, scale, started_at;
