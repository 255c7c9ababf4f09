-- One row for each case of either run, with all that the viewer filters and sorts by, so that a page reads no record.
-- It follows moved.sql and compare/pairs.sql, and so calls worse and better what `compare` does.
CREATE TABLE listed AS
WITH a AS (FROM before_outcomes),
b AS (FROM after_outcomes),
states AS (
  SELECT suite, backend, scale, before_id, after_id, state FROM case_pairs
  UNION ALL
  SELECT suite, backend, scale, NULL, case_id, 'added' FROM b
  ANTI JOIN wanted AS w ON w.suite = b.suite AND w.backend = b.backend AND w.scale IS NOT DISTINCT FROM b.scale
  UNION ALL
  SELECT suite, backend, scale, case_id, NULL, 'removed' FROM a
  ANTI JOIN wanted AS w ON w.suite = a.suite AND w.backend = a.backend AND w.scale IS NOT DISTINCT FROM a.scale
),
gains AS (SELECT suite, backend, scale, case_id, min(gain) AS least, max(gain) AS most, sum(gain) AS gain FROM pairs WHERE decides GROUP BY ALL),
joined AS (
  SELECT s.suite, s.backend, s.scale, coalesce(after_id, before_id) AS case_id, coalesce(b.tags, a.tags) AS tags,
    if(after_id IS NULL, a.digest, b.digest) AS digest, if(after_id IS NULL, a.haystack, b.haystack) AS haystack,
    a.outcome AS before, b.outcome AS after, gain,
    -- With --keep-text an error's message follows its kind.
    split_part(coalesce(b.error, a.error), ':', 1) AS error,
    CASE
      WHEN state = 'changed' THEN 'edited'
      WHEN state <> 'paired' THEN state
      WHEN coalesce(a.error, b.error) IS NOT NULL THEN 'error'
      WHEN least < 0 THEN 'worse'
      WHEN most > 0 THEN 'better'
      ELSE 'same'
    END AS change
  FROM states AS s
  LEFT JOIN a ON a.suite = s.suite AND a.backend = s.backend AND a.scale IS NOT DISTINCT FROM s.scale AND a.case_id = before_id
  LEFT JOIN b ON b.suite = s.suite AND b.backend = s.backend AND b.scale IS NOT DISTINCT FROM s.scale AND b.case_id = after_id
  LEFT JOIN gains AS g ON g.suite = s.suite AND g.backend = s.backend AND g.scale IS NOT DISTINCT FROM s.scale AND g.case_id = after_id
)
SELECT *,
  -- Numbers in ids sort as numbers.
  row_number() OVER (
    ORDER BY suite, regexp_replace(case_id, '\d+', '0', 'g'), regexp_extract_all(case_id, '\d{1,18}')::BIGINT[], case_id, backend, scale, change
  ) AS n,
  dense_rank() OVER (ORDER BY nullif(tags, []) NULLS LAST) AS by_tags,
  dense_rank() OVER (ORDER BY error NULLS LAST) AS by_error,
  dense_rank() OVER (
    ORDER BY list_position(['worse', 'error', 'edited', 'added', 'removed', 'same', 'better'], change), round(gain, 9)
  ) AS by_change,
  -- The worst outcome is the greatest.
  CASE WHEN before.error IS NOT NULL THEN 1e7 WHEN before IS NOT NULL THEN coalesce(before."firstRank", if(before.passed, 0, 1e6)) END AS by_before,
  CASE WHEN after.error IS NOT NULL THEN 1e7 WHEN after IS NOT NULL THEN coalesce(after."firstRank", if(after.passed, 0, 1e6)) END AS by_after
FROM joined;
