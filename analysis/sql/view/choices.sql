-- The values that each filter offers, with their numbers of cases. Of a great many tags, the most frequent.
SELECT filter, name, count(*) AS cases
FROM (
  SELECT 'suite' AS filter, suite AS name FROM listed
  UNION ALL SELECT 'backend', backend FROM listed
  UNION ALL SELECT 'scale', scale FROM listed
  UNION ALL SELECT 'error', error FROM listed
  UNION ALL SELECT 'tag', unnest(list_distinct(tags)) FROM listed
)
WHERE name IS NOT NULL
GROUP BY filter, name
QUALIFY row_number() OVER (PARTITION BY filter ORDER BY count(*) DESC, name) <= 500
ORDER BY filter, name;
