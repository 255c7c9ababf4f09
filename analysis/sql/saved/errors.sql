-- Where did cases crash or time out?
SELECT run_id, suite, backend, scale, error, count(*) AS cases, min(case_id) AS example, error_message AS message
FROM cases
WHERE error IS NOT NULL
GROUP BY ALL
ORDER BY run_id DESC, cases DESC, suite, backend, scale, error, message;
