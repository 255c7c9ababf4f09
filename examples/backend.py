"""A recallgate backend on Python's standard library: SQLite FTS5, kept on disk.

recallgate conform --backend "cmd:python3 examples/backend.py"
"""
import json
import os
import re
import sqlite3
import sys

db = None


def capabilities(folder, **_):
    global db
    db = sqlite3.connect(os.path.join(folder, "memory.db"))
    db.executescript("""
        CREATE TABLE IF NOT EXISTS documents (n INTEGER PRIMARY KEY, project, id, created, UNIQUE (project, id));
        CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5(author, text, tokenize='porter unicode61')""")
    version = f"1.0 on SQLite {sqlite3.sqlite_version}"
    return {"protocol": 2, "operations": ["put", "search"], "persistent": True, "version": version}


def put(documents, **_):
    with db:
        for d in documents:
            key = (d["project"], d["id"])
            db.execute("DELETE FROM texts WHERE rowid = (SELECT n FROM documents WHERE project = ? AND id = ?)", key)
            n = db.execute("REPLACE INTO documents VALUES (NULL, ?, ?, ?)", (*key, d["createdAt"])).lastrowid
            db.execute("INSERT INTO texts (rowid, author, text) VALUES (?, ?, ?)", (n, d.get("author"), d["text"]))


def search(query, project, before, limit, **_):
    words = dict.fromkeys(re.findall(r"\w+", query.lower()))
    match = " OR ".join(f'"{word}"' for word in words) or '""'
    rows = db.execute(
        """SELECT id, -bm25(texts) AS score FROM texts CROSS JOIN documents ON n = texts.rowid
           WHERE texts MATCH :match AND project = :project AND (:before IS NULL OR created < :before)
           ORDER BY score DESC, n LIMIT :limit""",
        {"match": match, "project": project, "before": before, "limit": limit},
    )
    return {"hits": [{"documentId": document, "score": score} for document, score in rows]}


OPERATIONS = {"capabilities": capabilities, "put": put, "search": search}

for line in sys.stdin:
    request = json.loads(line)
    try:
        reply = {"result": OPERATIONS[request["op"]](**request)}
    except Exception as error:
        reply = {"error": repr(error)}
    print(json.dumps({"id": request["id"], **reply}), flush=True)
