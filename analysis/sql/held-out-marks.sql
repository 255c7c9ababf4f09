-- The values by which a query's result gives away a case of the runs and suites in `hidden`. A value that an open case
-- has too is not `telling`. A whole column of hits or facts stands as its JSON.
WITH held AS (FROM cases SEMI JOIN hidden USING (run_id, suite)),
others AS (FROM cases WHERE NOT ends_with(suite, ':held-out')),
words AS (
  SELECT run_id, suite, unnest([case_id, query] || coalesce([g.document_id FOR g IN expected], [])) AS mark FROM held
),
-- A run from before a share was made has the very same cases, under the data set's own name.
open_cases AS (
  FROM others
  WHERE NOT EXISTS (FROM held WHERE held.case_id = others.case_id AND held.suite = others.suite || ':held-out')
),
open_words AS (
  SELECT DISTINCT unnest([case_id, query] || coalesce([g.document_id FOR g IN expected], [])) AS mark FROM open_cases
),
wholes AS (
  SELECT run_id, suite,
    unnest([to_json(observed), to_json(expected), expected_facts, observed_facts]::VARCHAR[]) AS mark
  FROM cases WHERE run_id IN (SELECT run_id FROM hidden)
)
SELECT DISTINCT run_id AS "runId", suite, mark, false AS "isJson",
  NOT EXISTS (FROM open_words WHERE open_words.mark = words.mark) AS telling
FROM words WHERE mark <> ''
UNION ALL
SELECT DISTINCT run_id, suite, mark, true, true
FROM wholes SEMI JOIN hidden USING (run_id, suite)
WHERE mark NOT IN ('[]', '{}', 'null')
  AND NOT EXISTS (FROM wholes AS other WHERE other.mark = wholes.mark AND NOT ends_with(other.suite, ':held-out'));
