-- BM25 over windows, then each document's best window, with ties newest first.
-- The weights are those of the columns: text, parts, author and date.
-- bm25() cannot be called in an aggregate, hence MATERIALIZED. CROSS JOIN keeps the matches as the outer loop.
WITH matches AS MATERIALIZED (
  SELECT rowid AS number, -bm25(windows_fts, 1.0, 0.5, 3.0, 3.0) AS score
  FROM windows_fts
  WHERE windows_fts MATCH :match
    AND rowid
      BETWEEN (SELECT coalesce(min(first_window), 0) FROM projects WHERE project = :project)
      AND (SELECT coalesce(max(last_window), 9223372036854775807) FROM projects WHERE project = :project)
)
SELECT project, id AS documentId, session, max(score) AS score, start, stop AS "end"
FROM matches
CROSS JOIN windows USING (number)
CROSS JOIN documents ON documents.sequence = windows.document
WHERE (:project IS NULL OR documents.project = :project)
  AND (:before IS NULL OR documents.created_at < :before)
GROUP BY documents.sequence
ORDER BY score DESC, documents.created_at DESC, documents.sequence DESC
LIMIT :limit;
