-- Each metric before and after, with how many cases had each difference.
SELECT suite, backend, scale, metric, total, direction, count(*) AS cases,
  CASE total WHEN 'sum' THEN fsum(before) WHEN 'max' THEN max(before) ELSE favg(before) END AS before,
  CASE total WHEN 'sum' THEN fsum(after) WHEN 'max' THEN max(after) ELSE favg(after) END AS after,
  count(*) FILTER (gain < 0) AS worse, count(*) FILTER (gain > 0) AS better,
  [{value: entry.key, cases: entry.value} FOR entry IN map_entries(histogram(difference))] AS differences
FROM pairs
GROUP BY suite, backend, scale, metric, total, direction;
