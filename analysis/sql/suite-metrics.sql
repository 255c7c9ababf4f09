-- Each metric over the cases that have it. The macros are defined in case-metrics.sql.
SELECT suite, backend, scale, metric, total_of(total, value) AS value, count(*)::DOUBLE AS cases
FROM (FROM score_cases('cases', min_relevance := $min_relevance) UNION ALL BY NAME FROM score_service('cases'))
GROUP BY suite, backend, scale, metric, total
ORDER BY suite, backend, scale, metric;
