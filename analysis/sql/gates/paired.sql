-- Each gate's metric in a reference run and in this one, over the cases that both answered.
SELECT gate, run_id AS "runId", count(*) AS cases,
  total_of(total, was.value) AS before, total_of(total, now.value) AS after,
  [{value: entry.key, cases: entry.value} FOR entry IN map_entries(histogram(tested_difference(now.value - was.value)))]
    AS differences
FROM reference_values AS was JOIN now_values AS now USING (gate, case_id)
WHERE NOT erred
GROUP BY gate, run_id, total;
