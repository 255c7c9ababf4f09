-- For each suite, backend and scale, how many cases only one of `before_cases` and `after_cases` has.
SELECT suite, backend, scale, count(*) AS cases
FROM (
  (SELECT suite, backend, scale, case_id FROM before_cases EXCEPT SELECT suite, backend, scale, case_id FROM after_cases)
  UNION ALL
  (SELECT suite, backend, scale, case_id FROM after_cases EXCEPT SELECT suite, backend, scale, case_id FROM before_cases)
)
GROUP BY ALL;
