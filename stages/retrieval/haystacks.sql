-- For each project and time, the digest of the documents that were created up to then.
CREATE TABLE haystacks (project TEXT, created_at REAL, digest TEXT NOT NULL, PRIMARY KEY (project, created_at)) WITHOUT ROWID;

INSERT INTO haystacks
SELECT project, created_at, printf('%x-%x', sum(sum(high)) OVER so_far, sum(sum(low)) OVER so_far)
FROM shares
GROUP BY project, created_at
WINDOW so_far AS (PARTITION BY project ORDER BY created_at);

DROP TABLE shares;
