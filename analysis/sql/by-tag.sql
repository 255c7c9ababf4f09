-- The results of a run for each tag, with the metrics in $metrics. Of each suite, the $most tags with the most cases.
WITH tagged_cases AS NOT MATERIALIZED (FROM cases WHERE len(tags) > 0),
tagged AS (
  SELECT suite, backend, scale, tag, count(*) AS cases, count(error) AS errors
  FROM (SELECT suite, backend, scale, error, unnest(list_distinct(tags)) AS tag FROM cases)
  GROUP BY suite, backend, scale, tag
  QUALIFY row_number() OVER (PARTITION BY suite, backend, scale ORDER BY count(*) DESC, tag) <= $most
),
totals AS (
  SELECT suite, backend, scale, tag, metric, total_of(total, value) AS value
  FROM (
    SELECT *, unnest(list_distinct(tags)) AS tag
    FROM (FROM score_cases('tagged_cases') UNION ALL BY NAME FROM score_service('tagged_cases'))
    WHERE list_contains($metrics::JSON::VARCHAR[], metric)
  )
  GROUP BY suite, backend, scale, tag, metric, total
)
SELECT t.suite, t.backend, t.scale, t.tag, cases, errors,
  map_from_entries(coalesce(list((metric, value) ORDER BY metric) FILTER (metric IS NOT NULL), [])) AS metrics
FROM tagged AS t
LEFT JOIN totals AS m
  ON m.suite = t.suite AND m.backend = t.backend AND m.scale IS NOT DISTINCT FROM t.scale AND m.tag = t.tag
GROUP BY ALL
ORDER BY t.suite, t.scale, t.tag, t.backend;
