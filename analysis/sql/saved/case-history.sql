-- What did one case expect and get, run by run?
-- $case!: the id of the case
SELECT started_at, run_id, suite, backend, scale,
  coalesce(expected_facts, to_json([gold.document_id FOR gold IN expected])) AS wanted,
  coalesce(observed_facts, to_json([hit.document_id FOR hit IN observed[:5]])) AS got,
  round(latency_ms, 2) AS latency_ms, error
FROM cases JOIN runs USING (run_id)
WHERE case_id = $case
ORDER BY suite, backend, scale, started_at;
