-- Which cases flip between passing and failing from one night to the next?
-- $runs = 30: how many of the latest runs to look at
WITH recent AS (SELECT run_id, started_at FROM runs ORDER BY started_at DESC LIMIT $runs::INTEGER),
steps AS (
  SELECT suite, backend, scale, case_id, run_id, started_at, passed,
    passed <> lag(passed) OVER (PARTITION BY suite, backend, scale, case_id ORDER BY started_at) AS flipped
  FROM case_outcomes JOIN recent USING (run_id)
),
-- A case that erred did not pass, though its ranking may be as good as ever.
erred AS (SELECT suite, backend, scale, case_id, count(error) AS errors FROM cases JOIN recent USING (run_id) GROUP BY ALL)
SELECT s.suite, s.backend, s.scale, s.case_id, count(*) FILTER (flipped) AS flips, count(*) AS runs,
  arg_max(run_id, started_at) FILTER (flipped) AS last_flip, arg_max(passed, started_at) AS passes_now, errors
FROM steps AS s
JOIN erred AS e ON e.suite = s.suite AND e.backend = s.backend AND e.scale IS NOT DISTINCT FROM s.scale AND e.case_id = s.case_id
GROUP BY ALL
HAVING flips > 0
ORDER BY flips DESC, s.suite, s.backend, s.scale, s.case_id;
