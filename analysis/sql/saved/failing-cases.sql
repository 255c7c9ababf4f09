-- Which cases fell short, worst first?
-- $run: the run (default: the latest)
-- $suite: one suite (default: all)
SELECT o.suite, o.backend, o.scale, o.case_id, first_rank, missed, o.tags, error
FROM case_outcomes AS o
LEFT JOIN (FROM cases WHERE error IS NOT NULL) AS e ON e.run_id = o.run_id AND e.suite = o.suite AND e.backend = o.backend
  AND e.scale IS NOT DISTINCT FROM o.scale AND e.case_id = o.case_id
WHERE o.run_id = coalesce($run, latest_run()) AND o.suite = coalesce($suite, o.suite) AND NOT passed
ORDER BY o.suite, o.backend, o.scale, first_rank DESC NULLS FIRST, o.case_id;
