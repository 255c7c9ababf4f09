-- How many cases were paired, and how many of them got worse and better.
SELECT count(*) AS paired, count(*) FILTER (least < 0) AS worse, count(*) FILTER (least >= 0 AND most > 0) AS better
FROM (SELECT min(gain) AS least, max(gain) AS most FROM pairs GROUP BY suite, backend, scale, case_id);
