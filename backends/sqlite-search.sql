-- The legacy ranking: BM25 over whole documents, with term statistics of the whole file, and ties newest first.
-- CROSS JOIN keeps the full-text index as the outer loop.
-- The range of a project's rows changes no answer, and lets FTS5 skip the postings before and after it.
SELECT documents.id AS documentId, documents.session_id AS session, -bm25(documents_fts) AS score
FROM documents_fts
CROSS JOIN documents ON documents.sequence = documents_fts.rowid
WHERE documents_fts MATCH :match
  AND documents_fts.rowid
    BETWEEN (SELECT coalesce(min(+sequence), 0) FROM documents WHERE project = :project)
    AND (SELECT coalesce(max(+sequence), 9223372036854775807) FROM documents WHERE project = :project)
  AND (:project IS NULL OR documents.project = :project)
  AND (:before IS NULL OR documents.created_at < :before)
ORDER BY score DESC, documents.created_at DESC, documents.sequence DESC
LIMIT :limit;
