-- The cases that pass every filter but that on their change, with the key of the chosen order. A case without one comes last.
-- The queries below read it.
SELECT n, change, coalesce($sign * CASE $sort
    WHEN 'case' THEN n
    WHEN 'tags' THEN by_tags
    WHEN 'change' THEN by_change
    WHEN 'error' THEN by_error
    WHEN 'before' THEN by_before
    WHEN 'after' THEN by_after
    WHEN 'time' THEN after."latencyMs"
  END::DOUBLE, 'infinity') AS key
FROM listed
WHERE NOT list_contains($hidden::JSON::VARCHAR[], suite)
  AND ($suite::VARCHAR IS NULL OR suite = $suite)
  AND ($backend::VARCHAR IS NULL OR backend = $backend)
  AND ($scale::VARCHAR IS NULL OR scale = $scale)
  AND ($tag::VARCHAR IS NULL OR list_contains(tags, $tag))
  AND ($id::VARCHAR IS NULL OR contains(lower(case_id), lower($id)))
  AND ($outcome::VARCHAR IS NULL OR coalesce(after.passed, before.passed) = ($outcome = 'passed'))
  AND CASE coalesce($error::VARCHAR, '')
    WHEN '' THEN true
    WHEN 'any' THEN error IS NOT NULL
    WHEN 'none' THEN error IS NULL
    ELSE error = $error
  END
