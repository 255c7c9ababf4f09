-- Notes how every case of both runs fared, and then narrows `before_cases` and `after_cases` to those that may have
-- moved, since scoring each metric of each case is most of the work. It follows compare/case-pairs.sql.
CREATE MACRO outcomes_of(source) AS TABLE
SELECT c.suite, c.backend, c.scale, c.case_id, c.tags, c.digest, c.haystack, c.error,
  {id: c.case_id, kind: c.kind, passed: passed, "firstRank": first_rank, error: c.error, "latencyMs": c.latency_ms} AS outcome,
  -- All that a metric reads of a case, but for scores and sizes, which make no case worse or better.
  hash(
    c.expected, c.expected_facts, c.observed_facts, c.rules, c.figures,
    [hash(h.document_id, h.start_byte, h.end_byte, h.session, h.sources, h.sessions, h.holds_answer, h.shows_answer) FOR h IN c.observed]
  ) AS content
FROM query_table(source) AS c
JOIN judge_cases(source) AS j
  ON j.suite = c.suite AND j.backend = c.backend AND j.scale IS NOT DISTINCT FROM c.scale AND j.case_id = c.case_id;

CREATE TABLE before_outcomes AS FROM outcomes_of('before_cases');
CREATE TABLE after_outcomes AS FROM outcomes_of('after_cases');

CREATE TABLE moved AS
SELECT p.suite, p.backend, p.scale, before_id, after_id
FROM case_pairs AS p
JOIN before_outcomes AS a ON a.suite = p.suite AND a.backend = p.backend AND a.scale IS NOT DISTINCT FROM p.scale AND a.case_id = before_id
JOIN after_outcomes AS b ON b.suite = p.suite AND b.backend = p.backend AND b.scale IS NOT DISTINCT FROM p.scale AND b.case_id = after_id
WHERE state = 'paired' AND a.content <> b.content;

ALTER VIEW before_cases RENAME TO before_all;
CREATE VIEW before_cases AS FROM before_all AS c
SEMI JOIN moved AS m ON m.suite = c.suite AND m.backend = c.backend AND m.scale IS NOT DISTINCT FROM c.scale AND before_id = case_id;

ALTER VIEW after_cases RENAME TO after_all;
CREATE VIEW after_cases AS FROM after_all AS c
SEMI JOIN moved AS m ON m.suite = c.suite AND m.backend = c.backend AND m.scale IS NOT DISTINCT FROM c.scale AND after_id = case_id;
