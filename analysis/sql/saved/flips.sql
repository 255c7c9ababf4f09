-- Which cases flip between passing and failing from one night to the next?
-- $runs = 30: how many of the latest runs to look at
WITH recent AS (SELECT run_id, started_at FROM runs ORDER BY started_at DESC LIMIT $runs::INTEGER),
steps AS (
  SELECT suite, backend, scale, case_id, run_id, started_at, passed,
    passed <> lag(passed) OVER (PARTITION BY suite, backend, scale, case_id ORDER BY started_at) AS flipped
  FROM case_outcomes JOIN recent USING (run_id)
)
SELECT suite, backend, scale, case_id, count(*) FILTER (flipped) AS flips, count(*) AS runs,
  arg_max(run_id, started_at) FILTER (flipped) AS last_flip, arg_max(passed, started_at) AS passes_now
FROM steps
GROUP BY ALL
HAVING flips > 0
ORDER BY flips DESC, suite, backend, scale, case_id;
