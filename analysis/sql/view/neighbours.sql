-- The case $n, its place among the matching cases, and those before and after it. It has no place if it does not match.
SELECT n, suite, backend, scale, case_id AS "caseId", tags, digest, haystack, change, before, after, place, among, previous, next
FROM listed LEFT JOIN (
  SELECT n, row_number() OVER ordered AS place, count(*) OVER () AS among, lag(n) OVER ordered AS previous, lead(n) OVER ordered AS next
  FROM matching WHERE $change::VARCHAR IS NULL OR change = $change
  WINDOW ordered AS (ORDER BY key NULLS LAST, n)
) USING (n)
WHERE n = $n;
