-- How the cases of each suite, backend and scale were paired.
SELECT suite, backend, scale,
  count(*) FILTER (state = 'paired') AS paired,
  count(*) FILTER (state = 'added') AS added,
  count(*) FILTER (state = 'removed') AS removed,
  count(*) FILTER (state = 'changed') AS changed,
  count(*) FILTER (state = 'paired' AND coalesce(before_error, after_error) IS NOT NULL) AS erred,
  count(*) FILTER (other_documents) AS "otherDocuments",
  count(*) FILTER (by_labels) AS "byLabels"
FROM case_pairs
GROUP BY ALL
ORDER BY suite, backend, scale;
