-- How each record of one case fared.
SELECT suite, backend, scale, passed, first_rank AS "firstRank" FROM judge_cases('cases') ORDER BY suite, backend, scale;
