-- The rows of `cases` as the records that they were written from, in their order. A merge patch drops absent fields.
SELECT json_merge_patch(json_object(
  'suite', suite, 'backend', backend, 'scale', scale, 'caseId', case_id, 'tags', tags,
  'latencyMs', latency_ms, 'error', error, 'query', query,
  'expected', [
    json_merge_patch('{}', json_object(
      'documentId', gold.document_id, 'start', gold.start_byte, 'end', gold.end_byte, 'relevance', gold.relevance
    )) FOR gold IN expected
  ],
  'expectedSessions', expected_sessions,
  'observed', [
    json_merge_patch('{}', json_object(
      'documentId', hit.document_id, 'session', hit.session, 'score', hit.score, 'start', hit.start_byte, 'end', hit.end_byte,
      'sources', hit.sources, 'sessions', hit.sessions, 'tokens', hit.tokens, 'holdsAnswer', hit.holds_answer,
      'showsAnswer', hit.shows_answer, 'unknownId', hit.unknown_id, 'text', hit.text
    )) FOR hit IN observed
  ],
  'expectedFacts', expected_facts,
  'observedFacts', observed_facts,
  'rules', [
    json_merge_patch('{}', json_object(
      'metric', rule.metric, 'total', rule.total, 'measure', rule.measure, 'fact', rule.fact, 'k', rule.k,
      'tag', rule.tag, 'ifFailed', rule.if_failed
    )) FOR rule IN rules
  ]
), json_object(
  'digest', digest, 'haystack', haystack, 'errorMessage', error_message, 'retries', retries, 'keptFrom', kept_from,
  'answers', answers, 'forbidden', forbidden, 'expectsNothing', expects_nothing, 'extraMetrics', extra_metrics,
  'figures', map_from_entries(figures)
))::VARCHAR
FROM cases
WHERE $suite::VARCHAR IS NULL OR (suite = $suite AND backend = $backend);
