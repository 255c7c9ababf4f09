-- Which gates pass by less than they vary, and so may fail by chance?
-- $runs = 30: how many of the latest runs to look at
WITH recent AS (SELECT run_id, started_at FROM runs ORDER BY started_at DESC LIMIT $runs::INTEGER)
SELECT id, backend, scale, count(*) AS runs, count(*) FILTER (gates.status = 'fail') AS failures,
  arg_max(abs(value - threshold), started_at) AS margin, stddev_samp(value) AS deviation,
  round(margin / deviation, 2) AS margin_in_deviations
FROM gates JOIN recent USING (run_id)
WHERE gates.status <> 'not-measured'
GROUP BY id, backend, scale
HAVING arg_max(gates.status, started_at) = 'pass' AND deviation > 1e-9 AND margin < 3 * deviation
ORDER BY margin_in_deviations, id, backend, scale;
