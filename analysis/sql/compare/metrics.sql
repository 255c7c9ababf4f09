-- Each metric before and after, with how many cases had each difference. Those in $tag_metrics are also given for each
-- of a suite's $most_tags most frequent tags. `tag` is NULL for the suite as a whole.
WITH tagged AS (
  SELECT *, unnest(list_distinct(tags)) AS tag FROM pairs WHERE list_contains($tag_metrics::JSON::VARCHAR[], metric)
),
totals AS (
  SELECT suite, backend, scale, tag, metric, total, direction, count(*) AS cases,
    total_of(total, before) AS before, total_of(total, after) AS after,
    count(*) FILTER (gain < 0) AS worse, count(*) FILTER (gain > 0) AS better,
    [{value: entry.key, cases: entry.value} FOR entry IN map_entries(histogram(tested_difference(difference)))]
      AS differences
  FROM (FROM pairs UNION ALL BY NAME FROM tagged)
  GROUP BY suite, backend, scale, tag, metric, total, direction
)
FROM totals
QUALIFY row_number() OVER (PARTITION BY suite, backend, scale, metric ORDER BY tag IS NOT NULL, cases DESC, tag) <= 1 + $most_tags;
