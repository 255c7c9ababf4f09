-- How many cases were paired, and how many of them got worse and better. One that erred did neither.
SELECT count(*) AS paired, count(*) FILTER (least < 0) AS worse, count(*) FILTER (least >= 0 AND most > 0) AS better
FROM (
  SELECT min(gain) AS least, max(gain) AS most
  FROM (
    SELECT suite, backend, scale, case_id, gain FROM pairs WHERE decides
    UNION ALL
    SELECT suite, backend, scale, after_id, 0 FROM case_pairs
    WHERE state = 'paired' AND coalesce(before_error, after_error) IS NOT NULL
  )
  GROUP BY suite, backend, scale, case_id
);
