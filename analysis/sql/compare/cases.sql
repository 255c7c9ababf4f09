-- The cases that got worse ($sign is -1) or better (1), the largest change first. Held-out ones only with $held_out.
-- Of a case's metrics, those that moved that way come first, and of those the reciprocal rank, which is easiest to read.
SELECT suite, backend, scale, case_id AS "caseId",
  list({metric: metric, before: before, after: after} ORDER BY gain * $sign < 0, metric <> 'mrr', abs(gain) DESC, metric) AS metrics
FROM pairs
WHERE decides AND gain <> 0 AND ($held_out OR NOT ends_with(suite, ':held-out'))
GROUP BY suite, backend, scale, case_id
HAVING sign(min(gain)) = $sign
ORDER BY round(sum(gain), 9) * $sign DESC, suite, backend, scale, case_id
LIMIT $most;
