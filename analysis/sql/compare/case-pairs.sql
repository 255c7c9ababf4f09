-- One row for each case of `before_cases` and `after_cases`, within the results that `wanted` lists.
-- `state` is 'paired' where both runs have the case unchanged, whatever its id; 'changed' where its id now stands for
-- other content; and otherwise 'added' or 'removed'.
CREATE OR REPLACE TABLE case_pairs AS
WITH a AS MATERIALIZED (
  SELECT wanted.n, same_suite, case_id, digest, haystack, tags, error, query,
    hash(expected, expected_sessions, expected_facts) AS labels
  FROM before_cases AS c
  JOIN wanted ON wanted.suite = c.suite AND wanted.backend = c.backend AND wanted.scale IS NOT DISTINCT FROM c.scale
),
b AS MATERIALIZED (
  SELECT wanted.n, case_id, digest, haystack, tags, error, query,
    hash(expected, expected_sessions, expected_facts) AS labels
  FROM after_cases AS c
  JOIN wanted ON wanted.suite = c.suite AND wanted.backend = c.backend AND wanted.scale IS NOT DISTINCT FROM c.scale
),
-- Records of version 1 have no digest. Where their suite has changed, all that can be compared is their labels.
by_id AS MATERIALIZED (
  SELECT n, case_id AS before_id, case_id AS after_id
  FROM a JOIN b USING (n, case_id)
  WHERE coalesce(a.digest = b.digest, same_suite OR (a.labels = b.labels AND (a.query = b.query) IS NOT false))
),
-- Ids that are row numbers shift when a row is inserted. Cases with equal content are matched in the order of their ids.
renamed AS (
  SELECT n, before_id, after_id
  FROM (
    SELECT n, digest, case_id AS before_id, row_number() OVER (PARTITION BY n, digest ORDER BY case_id) AS copy
    FROM a ANTI JOIN by_id ON by_id.n = a.n AND by_id.before_id = a.case_id
  )
  JOIN (
    SELECT n, digest, case_id AS after_id, row_number() OVER (PARTITION BY n, digest ORDER BY case_id) AS copy
    FROM b ANTI JOIN by_id ON by_id.n = b.n AND by_id.after_id = b.case_id
  ) USING (n, digest, copy)
),
paired AS MATERIALIZED (FROM by_id UNION ALL FROM renamed),
states AS (
  SELECT *, 'paired' AS state FROM paired
  UNION ALL
  SELECT n, before_id, after_id,
    CASE WHEN before_id IS NULL THEN 'added' WHEN after_id IS NULL THEN 'removed' ELSE 'changed' END
  FROM (SELECT n, case_id, case_id AS before_id FROM a ANTI JOIN paired ON paired.n = a.n AND paired.before_id = a.case_id)
  FULL JOIN (SELECT n, case_id, case_id AS after_id FROM b ANTI JOIN paired ON paired.n = b.n AND paired.after_id = b.case_id)
  USING (n, case_id)
)
SELECT suite, backend, scale, before_id, after_id, state, coalesce(b.tags, a.tags) AS tags,
  a.error AS before_error, b.error AS after_error,
  state = 'paired' AND (a.haystack <> b.haystack) IS true AS other_documents,
  state = 'paired' AND NOT wanted.same_suite AND (a.digest IS NULL OR b.digest IS NULL) AS by_labels
FROM states
JOIN wanted USING (n)
LEFT JOIN a ON a.n = states.n AND a.case_id = before_id
LEFT JOIN b ON b.n = states.n AND b.case_id = after_id;
