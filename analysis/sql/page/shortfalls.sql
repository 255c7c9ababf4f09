-- The worst $most cases of each suite, backend and scale among those that did not pass, with the first few hits of each.
WITH worst AS (
  SELECT suite, backend, scale, case_id, first_rank, missed,
    count(*) OVER result AS among,
    row_number() OVER (result ORDER BY first_rank DESC NULLS FIRST, len(missed) DESC NULLS FIRST, case_id) AS place
  FROM judge_cases('cases')
  WHERE NOT passed
  WINDOW result AS (PARTITION BY suite, backend, scale)
  QUALIFY place <= $most
)
SELECT w.suite, w.backend, w.scale, w.case_id AS "caseId", among, first_rank AS "firstRank",
  c.kind = 'ranking' AS "isRanking", expects_nothing IS true AS "expectsNothing",
  coalesce(missed, []) AS missed, tags[:8] AS tags, left(query, 500) AS query,
  left(if(contains(error, ': '), error, error || coalesce(': ' || error_message, '')), 500) AS error,
  coalesce([{
    id: g.document_id, start: g.start_byte, "end": g.end_byte,
    rank: list_position([hit_matches(h, g) FOR h IN observed], true)
  } FOR g IN expected[:5]], []) AS evidence,
  coalesce([{
    id: coalesce(h.document_id, 'text from ' || nullif(array_to_string(h.sources[:5], ', '), ''), 'text'),
    start: h.start_byte, "end": h.end_byte,
    relevant: list_contains([g.relevance > 0 AND hit_matches(h, g) FOR g IN expected], true)
      OR h.holds_answer IS true,
    forbidden: list_has_any([h.document_id] || coalesce(h.sources, []), forbidden) IS true
  } FOR h IN observed[:5]], []) AS hits,
  coalesce([{
    name: name,
    expected: left(fact_named(expected_facts, name)::VARCHAR, 200),
    observed: left(fact_named(observed_facts, name)::VARCHAR, 200),
    same: fact_named(expected_facts, name)::VARCHAR IS NOT DISTINCT FROM fact_named(observed_facts, name)::VARCHAR
  } FOR name IN json_keys(expected_facts)], []) AS facts
FROM worst AS w
JOIN cases AS c
  ON c.suite = w.suite AND c.backend = w.backend AND c.scale IS NOT DISTINCT FROM w.scale AND c.case_id = w.case_id
ORDER BY w.suite, w.backend, w.scale, place;
