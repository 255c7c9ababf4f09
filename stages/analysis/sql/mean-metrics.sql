-- The mean of each metric over the cases that have it. `score_cases` is defined in case-metrics.sql.
SELECT suite, backend, metric, favg(value) AS value, count(*)::DOUBLE AS cases
FROM score_cases('cases', min_relevance := $min_relevance)
GROUP BY suite, backend, metric
ORDER BY suite, backend, metric;
