-- The case $n, its place among the matching cases, and those before and after it. It has no place if it does not match.
-- Counting what comes before it costs less than sorting them all.
SELECT n, suite, backend, scale, case_id AS "caseId", tags, digest, haystack, change, before, after, around.*
FROM listed, (
  WITH shown AS (SELECT n, key FROM matching WHERE $change::VARCHAR IS NULL OR change = $change),
  others AS (
    SELECT shown.n, shown.key, shown.key < own.key OR (shown.key = own.key AND shown.n < own.n) AS is_earlier
    FROM shown, (FROM shown WHERE n = $n) AS own
  )
  SELECT nullif(count(*) FILTER (is_earlier OR n = $n), 0) AS place, nullif(count(*), 0) AS among,
    (SELECT n FROM others WHERE is_earlier ORDER BY key DESC, n DESC LIMIT 1) AS previous,
    (SELECT n FROM others WHERE NOT is_earlier AND n <> $n ORDER BY key, n LIMIT 1) AS next
  FROM others
) AS around
WHERE n = $n;
