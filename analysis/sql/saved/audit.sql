-- Do the stored metrics of every run still follow from its case records?
WITH recomputed AS (
  SELECT run_id, suite, backend, scale, metric, count(*) AS cases, total_of(total, value) AS value
  FROM (FROM case_metrics UNION ALL BY NAME FROM score_service('cases'))
  GROUP BY run_id, suite, backend, scale, metric, total
)
SELECT again.run_id, count(*) AS metrics,
  count(*) FILTER (
    stored.cases IS DISTINCT FROM again.cases OR abs(stored.value - again.value) > 1e-9 * greatest(1, abs(stored.value))
  ) AS disagreeing
FROM recomputed AS again
LEFT JOIN metrics AS stored
  ON stored.run_id = again.run_id AND stored.suite = again.suite AND stored.backend = again.backend
  AND stored.scale IS NOT DISTINCT FROM again.scale AND stored.metric = again.metric
GROUP BY ALL
ORDER BY disagreeing DESC, again.run_id;
