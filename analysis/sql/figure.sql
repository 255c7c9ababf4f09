-- One figure of a benchmark, from the samples in `timings`. It is NULL where they do not define it.
-- Without $over_operation it is a statistic of one series. With it, it is a ratio over the rounds that both series
-- have: the median of the rounds' ratios or, if $summed, the ratio of their sums. If $pooled, it is the ratio of the two
-- series' statistics over all their samples.
WITH statistics AS (
  SELECT operation, backend, round,
    CASE $statistic
      WHEN 'p95-ms' THEN list_sort(list(milliseconds))[(95 * count(*) + 99) // 100]
      WHEN 'total-ms' THEN fsum(milliseconds)
      WHEN 'bytes-per-ms' THEN sum(bytes) / nullif(fsum(milliseconds), 0)
      WHEN 'most-bytes' THEN max(bytes)
      WHEN 'pass-rate' THEN avg(correct::INTEGER)
    END AS value
  FROM timings
  WHERE operation IN ($operation, $over_operation)
  GROUP BY GROUPING SETS ((operation, backend), (operation, backend, round))
),
own AS (FROM statistics WHERE operation = $operation AND backend = $backend),
pairs AS (
  SELECT own.value AS dividend, other.value AS divisor
  FROM own JOIN statistics AS other USING (round)
  WHERE other.operation = $over_operation AND other.backend = $over_backend
)
SELECT CASE
  WHEN $over_operation IS NULL THEN (SELECT value FROM own WHERE round IS NULL)
  WHEN $pooled THEN (SELECT value FROM own WHERE round IS NULL) / nullif(
    (SELECT value FROM statistics WHERE operation = $over_operation AND backend = $over_backend AND round IS NULL), 0)
  WHEN $summed THEN (SELECT fsum(dividend) / nullif(fsum(divisor), 0) FROM pairs)
  ELSE (SELECT median(dividend / divisor) FROM pairs HAVING count(dividend / nullif(divisor, 0)) = count(*))
END AS value;
