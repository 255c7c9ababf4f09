-- The cases that made the gate $gate fail, worst first. $sign is 1 for a floor and -1 for a ceiling. With a reference
-- $run, they are those that moved the wrong way. Otherwise they lie beyond the threshold, or add to a count.
WITH judged AS (
  SELECT now.gate, now.case_id, was.value AS before, now.value,
    $sign * (CASE WHEN $run IS NOT NULL THEN was.value WHEN total = 'sum' THEN 0 ELSE $threshold END - now.value) AS harm
  FROM now_values AS now
  LEFT JOIN reference_values AS was ON was.gate = now.gate AND was.case_id = now.case_id AND was.run_id = $run
  WHERE now.gate = $gate AND NOT (erred AND starts_with(now.gate, 'own.'))
),
worst AS (
  SELECT *, count(*) OVER () AS total FROM judged WHERE harm > 1e-9 ORDER BY harm DESC, case_id LIMIT $most
)
SELECT r.suite, r.backend, r.scale, w.case_id AS "caseId", tags[:8] AS tags, before, value, total,
  left(coalesce(error_message, error), 500) AS error
FROM worst AS w
JOIN readings AS r USING (gate)
JOIN cases AS c
  ON c.suite = r.suite AND c.backend = r.backend AND c.scale IS NOT DISTINCT FROM r.scale AND c.case_id = w.case_id
ORDER BY harm DESC, w.case_id;
