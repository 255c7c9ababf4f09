-- Which cases fell short, worst first?
-- $run: the run (default: the latest)
-- $suite: one suite (default: all)
SELECT suite, backend, scale, case_id, first_rank, missed, tags
FROM case_outcomes
WHERE run_id = coalesce($run, latest_run()) AND suite = coalesce($suite, suite) AND NOT passed
ORDER BY suite, backend, scale, first_rank DESC NULLS FIRST, case_id;
