-- Each gate's value over the cases that were answered, and how many of its cases erred.
WITH selected AS (
  SELECT gate, count(*) FILTER (chosen) AS selected, count(error) FILTER (chosen) AS erred,
    list_sort(list_distinct(flatten(list(DISTINCT tags) FILTER (NOT chosen))))[:1000] AS other_tags
  FROM (
    SELECT gate, tags, error, tag IS NULL OR list_contains(tags, tag) AS chosen
    FROM readings JOIN cases USING (suite, backend)
  )
  GROUP BY gate
),
totals AS (
  SELECT gate, count(*) AS cases, total_of(total, value) AS value FROM now_values WHERE NOT erred GROUP BY gate, total
)
SELECT gate, coalesce(selected, 0) AS selected, coalesce(erred, 0) AS erred, coalesce(cases, 0) AS cases, value,
  coalesce(other_tags, []) AS "otherTags"
FROM readings LEFT JOIN selected USING (gate) LEFT JOIN totals USING (gate);
