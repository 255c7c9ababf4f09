-- The distribution of each search suite and of each operation that a benchmark repeated, at its largest scale.
-- A bin is the logarithm of a time, in steps of 1/$steps of a decade.
WITH samples AS (
  SELECT suite AS name, backend, scale, latency_ms AS ms, false AS benchmark FROM cases
  WHERE kind = 'ranking' OR list_contains([rule.measure FOR rule IN rules], 'latency')
  UNION ALL
  SELECT operation, backend, scale, milliseconds, true FROM timings WHERE operation NOT LIKE '%scoped-%'
)
SELECT name, backend, scale, count(*) AS samples, quantile_disc(ms, [0.5, 0.95, 0.99]) AS quantiles,
  map_entries(histogram(floor(log10(least(greatest(ms, 0.001), 1e6)) * $steps)::INTEGER)) AS bins
FROM samples
WHERE ms > 0
GROUP BY benchmark, name, backend, scale
HAVING NOT benchmark OR count(*) >= 50
QUALIFY rank() OVER (PARTITION BY name ORDER BY list_position(['10k', '100k', '1m'], scale) DESC) = 1
ORDER BY benchmark, name, backend;
