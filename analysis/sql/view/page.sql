-- One page of the matching cases. Only their numbers are sorted.
SELECT n, suite, backend, scale, case_id AS "caseId", tags, digest, haystack, change, before, after
FROM listed JOIN (
  SELECT n, key FROM matching WHERE $change::VARCHAR IS NULL OR change = $change ORDER BY key, n LIMIT $rows OFFSET $skipped
) USING (n)
ORDER BY key, n;
