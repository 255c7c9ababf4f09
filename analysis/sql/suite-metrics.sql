-- Each metric over the cases that have it. The macros are defined in case-metrics.sql.
SELECT suite, backend, scale, metric,
  CASE total WHEN 'sum' THEN fsum(value) WHEN 'max' THEN max(value) ELSE favg(value) END AS value,
  count(*)::DOUBLE AS cases
FROM score_cases('cases', min_relevance := $min_relevance)
GROUP BY suite, backend, scale, metric, total
UNION ALL
SELECT suite, backend, scale, metric, total_of(total, value), count(*)::DOUBLE
FROM score_service('cases')
GROUP BY suite, backend, scale, metric, total
ORDER BY suite, backend, scale, metric;
