-- How many of the matching cases changed in each way.
SELECT change AS name, count(*) AS cases FROM matching GROUP BY change;
